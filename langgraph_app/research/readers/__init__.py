"""Reads one file into passages. Each format's library is imported when it is first needed."""

import hashlib
import threading
from importlib import import_module
from pathlib import Path, PurePath

from cachetools import LRUCache

from langgraph_app.core.errors import BadInput
from langgraph_app.core.shelf import Reading
from langgraph_app.core.types import one_line
from langgraph_app.research.elements import Layout, Unreadable
from langgraph_app.research.passages import excerpts_of, title_of

READERS = {
    ".pdf": "pdf.read_pdf",
    ".docx": "word.read_docx",
    ".html": "html.read_html",
    ".htm": "html.read_html",
    ".md": "text.read_markdown",
    ".markdown": "text.read_markdown",
    ".txt": "text.read_text",
    ".csv": "sheets.read_csv",
    ".tsv": "sheets.read_csv",
    ".xlsx": "sheets.read_xlsx",
}
_VERSION = 1
"""Raise it when readers change, so that files stored before are read anew when next added."""

_CACHED_CHARACTERS = 20_000_000
_cache: LRUCache[str, Reading] = LRUCache(
    _CACHED_CHARACTERS, lambda reading: min(size_of(reading), _CACHED_CHARACTERS)
)
_cache_lock = threading.Lock()


class UnreadableFile(BadInput):
    kind = "unreadable_file"

    def __init__(self, name: str, why: str) -> None:
        super().__init__(f"{one_line(name)} {why}")
        self.why = why


def size_of(reading: Reading) -> int:
    return sum(len(excerpt.text) for excerpt in reading.excerpts)


def reader_for(name: str) -> str:
    if reader := READERS.get(PurePath(name).suffix.lower()):
        return reader
    raise UnreadableFile(
        name,
        "is not a kind of file that Copydesk reads. "
        "Save it as PDF, DOCX, HTML, Markdown, TXT, CSV or XLSX.",
    )


def content_id(name: str, data: bytes) -> str:
    """A hash of the content and of the way it is read."""
    digest = hashlib.sha256(f"{reader_for(name)}@{_VERSION}\n".encode())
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


def read_bytes(name: str, data: bytes) -> Reading:
    """Read a file's content, in the format that its name gives. Raises `UnreadableFile`."""
    key = content_id(name, data)
    return recall(key) or remember(_parse(name, data, key))


def recall(key: str) -> Reading | None:
    with _cache_lock:
        return _cache.get(key)


def remember(reading: Reading) -> Reading:
    with _cache_lock:
        _cache[reading.id] = reading
    return reading


def _parse(name: str, data: bytes, key: str) -> Reading:
    if not data:
        raise UnreadableFile(name, "is empty.")
    module, function = reader_for(name).split(".")
    try:
        layout: Layout = getattr(import_module(f"{__name__}.{module}"), function)(data)
    except Unreadable as error:
        raise UnreadableFile(name, str(error)) from error
    except RecursionError as error:
        raise UnreadableFile(name, "is nested too deeply to read. Save it as text.") from error
    if not (excerpts := excerpts_of(layout)):
        raise UnreadableFile(name, "holds no text that could serve as evidence.")
    scanned = tuple(layout.scanned_pages)
    return Reading(id=key, title=title_of(layout), excerpts=tuple(excerpts), scanned_pages=scanned)
