"""Reads one file into passages.

To add a format, write a module with a function from bytes to a `Layout`, and add its suffix to
`READERS`. The module is imported when a file first needs it.
"""

import hashlib
import re
import threading
import unicodedata
from collections.abc import Iterator
from dataclasses import asdict
from importlib import import_module
from itertools import chain, islice
from pathlib import Path, PurePath
from weakref import WeakValueDictionary

from cachetools import LRUCache

from langgraph_app.article.corpus import Reading
from langgraph_app.core.caches import register_cache
from langgraph_app.core.errors import BadInput
from langgraph_app.core.types import one_line
from langgraph_app.research.elements import Element, ItemList, Layout, ListItem, Table, Unreadable
from langgraph_app.research.passages import Passages
from langgraph_app.research.readers.cards import card_of
from langgraph_app.research.readers.transcripts import with_turns

READERS = {
    ".pdf": "pdf.read_pdf",
    ".docx": "word.read_word",
    ".html": "html.read_html",
    ".htm": "html.read_html",
    ".md": "text.read_markdown",
    ".markdown": "text.read_markdown",
    ".txt": "text.read_text",
    ".csv": "sheets.read_csv",
    ".tsv": "sheets.read_csv",
    ".xlsx": "sheets.read_xlsx",
    ".pptx": "slides.read_pptx",
    ".vtt": "transcripts.read_captions",
    ".srt": "transcripts.read_captions",
    ".eml": "mail.read_eml",
}
_VERSION = 4
"""Raise it when readers change, so that files stored before are read anew when next added."""
_CACHED_CHARACTERS = 20_000_000
_in_use: WeakValueDictionary[str, Reading] = WeakValueDictionary()
"""So that runs share a document that is too large to stay in the cache."""
_cache_lock = threading.Lock()
_DIGITS = re.compile(r"[0-9]+")
_FIGURE = re.compile(r"[0-9]+(?:[.,][0-9]+)*")
_MAX_SEARCHES = 2000

_cache: LRUCache[str, Reading] = LRUCache(
    _CACHED_CHARACTERS, lambda reading: min(size_of(reading), _CACHED_CHARACTERS)
)


class UnreadableFile(BadInput):
    kind = "unreadable_file"

    def __init__(self, name: str, why: str) -> None:
        super().__init__(f"{one_line(name)} {why}")
        self.why = why


def size_of(reading: Reading) -> int:
    cells = sum(len(table.rows) * len(table.columns) for table in reading.tables)
    return sum(len(excerpt.text) for excerpt in reading.excerpts) + 20 * cells


def reader_for(name: str) -> str:
    if reader := READERS.get(PurePath(name).suffix.lower()):
        return reader
    kinds = ", ".join(suffix[1:].upper() for suffix in READERS)
    raise UnreadableFile(name, f"is not a kind of file that Copydesk reads. Save it as {kinds}.")


def content_id(name: str, data: bytes, *, web: bool = False) -> str:
    """A hash of the content and of the way it is read."""
    digest = hashlib.sha256(f"{reader_for(name)}@{_VERSION} {web}\n".encode())
    digest.update(data)
    return digest.hexdigest()


def check_size(name: str, size: int, max_mb: float) -> None:
    if size > max_mb * 1e6:
        raise UnreadableFile(
            name, f"is larger than {max_mb:g} MB. Split it, or raise research.max_file_mb."
        )


def bytes_of(path: Path, max_mb: float, name: str) -> bytes:
    reader_for(name)
    try:
        check_size(name, path.stat().st_size, max_mb)
        if not path.is_file():
            raise UnreadableFile(name, "is not an ordinary file.")
        return path.read_bytes()
    except OSError as error:
        raise UnreadableFile(name, f"cannot be opened: {error.strerror}.") from error


def read_bytes(name: str, data: bytes, *, web: bool = False) -> Reading:
    """Read a file's content, in the format that its name gives. Raises `UnreadableFile`.

    What comes from the `web` loses its boilerplate. A user's own file loses nothing.
    """
    key = content_id(name, data, web=web)
    return recall(key) or remember(_parse(name, data, key, web))


def recall(key: str) -> Reading | None:
    with _cache_lock:
        return _cache.get(key) or _in_use.get(key)


def remember(reading: Reading) -> Reading:
    with _cache_lock:
        _cache[reading.id] = _in_use[reading.id] = reading
    return reading


@register_cache
def forget() -> None:
    with _cache_lock:
        _cache.clear()
        _in_use.clear()


def _parse(name: str, data: bytes, key: str, web: bool) -> Reading:
    if not data:
        raise UnreadableFile(name, "is empty.")
    try:
        layout = _layout(reader_for(name), data, web)
        card = card_of(layout)
        passages = Passages.of(layout, card.title)
    except Unreadable as error:
        raise UnreadableFile(name, str(error)) from error
    except RecursionError as error:
        raise UnreadableFile(name, "is nested too deeply to read. Save it as text.") from error
    if not passages.excerpts:
        why = " It ".join(layout.gaps) or "holds no text that could serve as evidence."
        raise UnreadableFile(name, why)
    return Reading(
        id=key,
        **asdict(card),
        excerpts=tuple(passages.excerpts),
        tables=tuple(passages.tables),
        scanned_pages=tuple(layout.scanned_pages),
        gaps=tuple(dict.fromkeys(map(one_line, (*layout.gaps, *passages.gaps)))),
    )


def _layout(reader: str, data: bytes, web: bool) -> Layout:
    if web and reader == READERS[".html"]:
        reader = "html.read_page"
    module, function = reader.split(".")
    layout: Layout = getattr(import_module(f"{__name__}.{module}"), function)(data)
    if web:
        from langgraph_app.research.readers.boilerplate import without_boilerplate

        layout.elements = list(without_boilerplate(layout.elements))
    else:
        layout.gaps += lost_figures(layout)
    return with_turns(layout)


def lost_figures(layout: Layout) -> Iterator[str]:
    """A gap for the figures of `layout.own_text` whose digits are nowhere in the elements."""
    if not layout.own_text:
        return
    texts = chain.from_iterable(map(_texts, layout.elements))
    read = set(_DIGITS.findall(unicodedata.normalize("NFKC", " ".join(texts))))
    joined = " ".join(read)
    suspects = (
        (place, figure)
        for place, text in layout.own_text.items()
        if "☐" not in text  # Unticked options are left out on purpose.
        for figure in dict.fromkeys(_FIGURE.findall(text))
        if not read.issuperset(_DIGITS.findall(figure))
    )
    # A file may hold one number in several pieces.
    lost = {
        place: figure
        for place, figure in islice(suspects, _MAX_SEARCHES)
        if any(digits not in joined for digits in _DIGITS.findall(figure))
    }
    if lost:
        where = f" ({', '.join(lost)})" if all(lost) else ""
        example = next(iter(lost.values()))[:30]
        yield f"has figures that could not be read, such as {example}{where}."


def _texts(part: Element | ListItem) -> Iterator[str]:
    if isinstance(part, Table):
        yield from map(" ".join, ([part.caption], part.header, *part.rows))
    elif isinstance(part, ItemList):
        yield from chain.from_iterable(map(_texts, part.items))
    else:
        yield part.text
        yield from chain.from_iterable(
            map(_texts, part.children if isinstance(part, ListItem) else ())
        )
