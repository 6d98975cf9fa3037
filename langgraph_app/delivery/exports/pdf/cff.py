"""Outlines as a font in the Compact Font Format, keyed by glyph number."""

import struct
from collections.abc import Sequence
from itertools import accumulate
from typing import Literal

Step = tuple[Literal["move", "line", "curve"], Sequence[tuple[int, int]]]

_OPERATORS = {"move": b"\x15", "line": b"\x05", "curve": b"\x08"}
_END = b"\x0e"
_FIRST_OWN_STRING = 391


def charstring(width: int, steps: Sequence[Step]) -> bytes:
    parts = [_short(width)]
    x = y = 0
    for kind, points in steps:
        for to_x, to_y in points:
            parts += [_short(to_x - x), _short(to_y - y)]
            x, y = to_x, to_y
        parts.append(_OPERATORS[kind])
    return b"".join(parts) + _END


def font_program(name: str, charstrings: Sequence[bytes]) -> bytes:
    """The given glyphs are numbered from 1. There must be at least one."""
    count = len(charstrings) + 1
    private = _short(0) + b"\x15"  # Widths are stated in full.
    charset = struct.pack(">BHH", 2, 1, count - 2)
    selector = struct.pack(">BHHBH", 3, 1, 0, 0, count)
    outlines = _index([_END, *charstrings])
    tables = [charset, selector, outlines, private]
    # Offsets have a fixed size, so the head is as long with zeros as with the real ones.
    offsets = list(accumulate(map(len, tables), initial=len(_head(name, count, [0] * 5))))
    only_dictionary = _long(len(private)) + _long(offsets[3]) + b"\x12"
    return b"".join([_head(name, count, offsets), *tables, _index([only_dictionary])])


def _head(name: str, count: int, offsets: Sequence[int]) -> bytes:
    charset, selector, outlines, _, dictionaries = map(_long, offsets)
    system = _short(_FIRST_OWN_STRING) + _short(_FIRST_OWN_STRING + 1) + _short(0)
    top = {
        b"\x0c\x1e": system,
        b"\x0c\x22": _long(count),
        b"\x0f": charset,
        b"\x0c\x25": selector,
        b"\x11": outlines,
        b"\x0c\x24": dictionaries,
    }
    entries = b"".join(operands + operator for operator, operands in top.items())
    indexes = [_index([name.encode()]), _index([entries]), _index([b"Adobe", b"Identity"])]
    no_subroutines = b"\x00\x00"
    return b"".join([b"\x01\x00\x04\x04", *indexes, no_subroutines])


def _index(items: Sequence[bytes]) -> bytes:
    offsets = list(accumulate(map(len, items), initial=1))
    return struct.pack(f">HB{len(offsets)}I", len(items), 4, *offsets) + b"".join(items)


def _short(number: int) -> bytes:
    return bytes([number + 139]) if -107 <= number <= 107 else struct.pack(">Bh", 28, number)


def _long(number: int) -> bytes:
    return struct.pack(">Bi", 29, number)
