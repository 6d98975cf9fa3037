"""Reads the small files that people write by hand, and says where a mistake is."""

import difflib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from langgraph_app.core.errors import BadInput

MAX_BYTES = 2_000_000
_MAX_DEPTH = 20
_NULLS = ("", "~", "null", "Null", "NULL")
_LOADER = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
# Left to choose among all code pages, the library takes short Western texts for others.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
    *("mac-roman", "cp932", "gb18030", "cp949", "big5hkscs"),
)
_LEAST_CONFIDENCE = 0.1
"""Under this, a guess at another script rests on a byte or two, and would turn £3 into Ł3."""
_HASHTAG = re.compile(r"\s+#\w")
_FENCED = re.compile(r"```\w*(\n.*\n)```", re.DOTALL)
_STRUCTURAL_SPACE = re.compile(r"^[ \u00a0-]*(?:[\w-]+[ \u00a0]*[:=][ \u00a0]*)?", re.MULTILINE)

Keys = tuple[str | int, ...]


def key_of(name: str) -> str:
    """`Banned terms` and `banned-terms` are both `banned_terms`."""
    return "_".join(re.split(r"[\s_-]+", name.strip().casefold()))


def nearest(name: str, known: Iterable[str]) -> str:
    """A hint to put after an unknown name, or nothing."""
    close = difflib.get_close_matches(name, list(known), n=1, cutoff=0.7)
    return f" Did you mean {close[0]}?" if close else ""


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from error
    if len(data) > limit:
        raise BadInput(f"{path} is over {limit // 1_000_000} MB, the limit for this kind of file.")
    return data


def decode(data: bytes) -> str:
    """Text with plain line ends, or `UnicodeDecodeError`."""
    import chardet

    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)
    encoding = found["encoding"] or "utf-8"
    text = data.decode(encoding)
    doubtful = found["confidence"] < _LEAST_CONFIDENCE and encoding not in ("utf-8", "MacRoman")
    if doubtful and text != data.decode("cp1252"):
        raise UnicodeDecodeError(encoding, data, 0, len(data), "the encoding is ambiguous")
    return re.sub(r"\r\n?", "\n", text)


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    """A code fence round the whole text, as pasting from a chat leaves, is taken off."""
    try:
        text = decode(read_bytes(path, limit))
    except UnicodeDecodeError as error:
        raise BadInput(
            f"{path} is not readable text, or its encoding is unclear.", remedy="Save it as UTF-8."
        ) from error
    return fenced[1] if (fenced := _FENCED.fullmatch(text.strip())) else text


def with_plain_spaces(text: str) -> str:
    """Text copied from a web page has no-break spaces where the syntax needs plain ones."""
    return _STRUCTURAL_SPACE.sub(lambda match: match[0].replace("\u00a0", " "), text)


@dataclass
class Located:
    """A file's data, and the line on which each part of it stands."""

    path: Path
    data: Any = None
    lines: dict[Keys, int] = field(default_factory=dict)

    def where(self, keys: Keys = ()) -> str:
        wanted = tuple(key_of(key) if isinstance(key, str) else key for key in keys)
        while wanted and wanted not in self.lines:
            wanted = wanted[:-1]
        return f"{self.path}, line {self.lines[wanted]}" if wanted in self.lines else str(self.path)

    def mistake(self, keys: Keys, message: str) -> BadInput:
        return BadInput(f"{self.where(keys)}: {message}")

    def mistakes(self, error: ValidationError, known: Iterable[str]) -> BadInput:
        """One line for each field at fault. Values are left out, since they may be private."""
        found = error.errors()
        names = list(known)
        lines = [
            f"{self.where(item['loc'])}: {describe_error(item, names)}"
            for item in found
            # A list whose items are all refused is also reported as too short.
            if item["type"] != "too_short" or len(found) == 1
        ]
        return BadInput("\n".join(lines[:10]))


def describe_error(item: Any, known: Iterable[str]) -> str:
    name = next((key for key in reversed(item["loc"]) if isinstance(key, str)), "")
    if item["type"] == "extra_forbidden":
        return f"{name} is not a known key.{nearest(name, known)}"
    if item["type"] == "missing":
        return f"{name} is missing."
    if item["type"] == "string_type" and isinstance(item["input"], dict):
        return f"{name} should be text. If it holds a colon, put it in quotation marks."
    message = item["msg"].removeprefix("Value error, ").partition(", unable to ")[0]
    message = message.replace("a valid integer", "a whole number").replace(
        "a valid tuple", "a list"
    )
    message = re.sub(r"a valid dictionary.*", "lines of the form `key: value`", message)
    return f"{name}: {message}." if name else f"{message}."


def parse_yaml(text: str, path: Path) -> Located:
    """Every scalar stays text, so `no`, `1.10` and `12:30` arrive as they were written."""
    located, text = Located(path), with_plain_spaces(text)
    events = (
        event
        for event in yaml.parse(text, Loader=_LOADER)
        if isinstance(event, yaml.NodeEvent | yaml.CollectionEndEvent)
    )
    reader = _YamlReader(located, text.split("\n"), events)
    try:
        for event in events:
            if located.data is None:
                located.lines[()] = _line(event)
                located.data = reader.read(event, ())
            elif reader.read(event, ()) is not None:
                raise reader.mistake(event, "a second document starts here. Keep one to a file.")
    except yaml.MarkedYAMLError as error:
        raise _syntax_mistake(error, text, path) from error
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, max(0, text.find(chr(error.character)))) + 1
        raise BadInput(f"{path}, line {line}: a control character. Remove it.") from error
    return located


def _syntax_mistake(error: yaml.MarkedYAMLError, text: str, path: Path) -> BadInput:
    # An unclosed quotation mark or bracket is noticed far from where it was opened.
    unclosed = re.search("quoted|flow|simple key", error.context or "")
    mark = error.context_mark if unclosed else error.problem_mark
    number = mark.line if mark else 0
    line = "".join(text.split("\n")[number : number + 1])
    if re.match(r" *\t", line):
        remedy = "Indent with spaces, not tabs."
    elif "escape" in (error.problem or "") or "hexdecimal" in (error.problem or ""):
        remedy = "Put text that holds a backslash in 'single' quotation marks."
    else:
        remedy = "Check the indentation, and put text that holds a colon in quotation marks."
    return BadInput(f"{path}, line {number + 1}: not valid YAML ({error.problem}).", remedy=remedy)


def _line(event: yaml.Event) -> int:
    return event.start_mark.line + 1 if event.start_mark else 1


@dataclass
class _YamlReader:
    """Builds data from the parser's events, which carry lines and cannot overflow a stack."""

    located: Located
    lines: list[str]
    events: Iterator[yaml.Event]
    anchors: dict[str | None, Any] = field(default_factory=dict)

    def mistake(self, event: yaml.Event, message: str) -> BadInput:
        return BadInput(f"{self.located.path}, line {_line(event)}: {message}")

    def read(self, event: yaml.Event, keys: Keys) -> Any:
        if len(keys) > _MAX_DEPTH:
            raise self.mistake(event, f"nested more than {_MAX_DEPTH} deep.")
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise self.mistake(event, "put text that starts with * in quotation marks.")
            return self.anchors[event.anchor]
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            value = self._scalar(event)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self._sequence(keys)
        else:
            value = self._mapping(keys)
        if isinstance(event, yaml.NodeEvent) and event.anchor:
            self.anchors[event.anchor] = value
        return value

    def _scalar(self, event: yaml.ScalarEvent) -> str | None:
        if not event.style and not event.value.isdigit() and self._before_hashtag(event):
            raise self.mistake(
                event,
                "YAML drops everything from # on. Put the text in quotation marks or, "
                "if it is a comment, put a space after the #.",
            )
        return None if not event.style and event.value in _NULLS else event.value

    def _before_hashtag(self, event: yaml.Event) -> bool:
        end = event.end_mark
        if end is None or end.line >= len(self.lines):
            return False
        return bool(_HASHTAG.match(self.lines[end.line], end.column))

    def _children(self) -> Iterator[yaml.Event]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield event

    def _sequence(self, keys: Keys) -> list[Any]:
        items: list[Any] = []
        for event in self._children():
            self.located.lines[(*keys, len(items))] = _line(event)
            if (item := self.read(event, (*keys, len(items)))) is not None:
                items.append(item)
        return items

    def _mapping(self, keys: Keys) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for event in self._children():
            if not isinstance(event, yaml.ScalarEvent):
                raise self.mistake(event, "a key must be plain text.")
            if event.value in mapping:
                raise self.mistake(event, f"{event.value} is given twice.")
            inner = (*keys, key_of(event.value))
            self.located.lines[inner] = _line(event)
            mapping[event.value] = self.read(next(self.events), inner)
        return mapping
