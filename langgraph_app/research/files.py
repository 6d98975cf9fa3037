"""The files and folders that a brief names."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from langgraph_app.article.brief import Brief
from langgraph_app.article.corpus import Found, Reading, SourceDocument
from langgraph_app.article.evidence import Query, Source
from langgraph_app.core.errors import BadInput
from langgraph_app.core.types import DataScope, one_line
from langgraph_app.research.elements import listed
from langgraph_app.research.readers import UnreadableFile, bytes_of, content_id, read_bytes, recall
from langgraph_app.research.settings import ResearchSettings

STORED = "collection:"
"""Begins a source that is one file of a collection: `collection:NAME/FILE`."""


@dataclass(frozen=True)
class File:
    path: Path
    name: str
    """Its path, starting with the name of the folder that was given."""
    named: bool
    """Given by name, so that failing to read it is an error, not a gap in the research."""


def is_url(source: str) -> bool:
    return bool(re.match(r"\s*[a-z][a-z0-9+.-]+://", source, re.IGNORECASE))


def is_path(source: str) -> bool:
    return not is_url(source) and not source.startswith(STORED)


def unparsed(brief: Brief, settings: ResearchSettings) -> list[str]:
    """The hashes of the local sources that this process holds no reading of. It blocks."""
    keys = []
    for file in files_in(filter(is_path, (*brief.required_sources, *brief.sources)), settings):
        with suppress(UnreadableFile):  # `read_sources` reports it.
            keys.append(content_id(file.name, bytes_of(file.path, settings.max_file_mb, file.name)))
    return [key for key in keys if not recall(key)]


def read_sources(
    brief: Brief, settings: ResearchSettings, known: Mapping[str, Reading] | None = None
) -> Found:
    """Read every local source, but for those `known` by their hash. It blocks."""
    required = list(files_in(filter(is_path, brief.required_sources), settings))
    if folder := next((file for file in required if not file.named), None):
        raise BadInput(
            f"A required source is a folder, the one that holds {folder.name}.",
            remedy="Name each file that the article must cite.",
        )
    documents, unread = [], []
    for at, file in enumerate((*required, *files_in(filter(is_path, brief.sources), settings))):
        try:
            data = bytes_of(file.path, settings.max_file_mb, file.name)
            stored = known.get(content_id(file.name, data)) if known else None
            reading = stored or read_bytes(file.name, data)
        except UnreadableFile as error:
            if file.named:
                raise
            unread.append(failure(file.name, str(error)))
        else:
            documents.append(document_of(file.name, reading, required=at < len(required)))
    if unread and not documents:
        raise BadInput(f"No file could be read. {' '.join(query.detail for query in unread[:5])}")
    return Found(documents=tuple(documents), queries=tuple(unread))


def failure(name: str, why: str) -> Query:
    return Query(text=name, retriever="files", status="failed", detail=why)


def unread_pages(name: str, reading: Reading) -> list[str]:
    """A message for each part of a file that was not read, or was left out as doubtful."""
    gaps = list(reading.gaps)
    if reading.scanned_pages:
        gaps.append(
            f"has pages that look scanned and were not read: {listed(reading.scanned_pages)}."
        )
    return [f"{name} {gap}" for gap in gaps]


def document_of(
    name: str, reading: Reading, *, scope: DataScope = "private", required: bool = False
) -> SourceDocument:
    file = PurePosixPath(name)
    title = " ".join(re.split(r"[_\s]+|(?<!\d)-|-(?!\d)", file.stem)).strip()
    source = Source(
        id=reading.id,
        title=reading.title or title[:1].upper() + title[1:],
        name=file.name,
        folder="/".join(file.parts[:-1]),
        untitled=not reading.title,
        kind=reading.kind,
        publisher=reading.publisher,
        authors=reading.authors,
        published=reading.published,
        scope=scope,
        required=required,
    )
    return SourceDocument(source=source, reading=reading)


def files_in(sources: Iterable[str], settings: ResearchSettings) -> Iterator[File]:
    """Each file, once the count is known to be within the limit."""
    files: list[File] = []
    for source in sources:
        for file in _expand(source):
            files.append(file)
            if len(files) > settings.max_files:
                raise BadInput(
                    f"There are more than {settings.max_files:,} files.",
                    remedy="Name a smaller folder, or raise research.max_files.",
                )
    return iter(files)


def _expand(source: str) -> Iterator[File]:
    path = Path(os.path.expanduser(source))  # noqa: PTH111 - Path's own raises on "~nobody".
    if not source.strip() or not os.path.exists(path):  # noqa: PTH110 - or on too long a name.
        raise BadInput(f'The source "{one_line(source)}" does not exist.', remedy="Check its path.")
    if not path.is_dir():
        yield File(path, one_line(path.name), named=True)
        return
    empty, top = True, path.resolve().name
    for found in walk(path):
        empty = False
        yield File(found, one_line((top / found.relative_to(path)).as_posix()), named=False)
    if empty:
        raise BadInput(f'The folder "{one_line(source)}" holds no files.', remedy="Check its path.")


def walk(folder: Path, skip: Callable[[Path], bool] = lambda _: False) -> Iterator[Path]:
    """Its files in order, without hidden files and Office's lock files.

    A folder that is a link, or cannot be opened, is yielded itself, for the caller to report.
    """
    try:
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$")))
    except OSError:
        yield folder
        return
    for path in (path for path in paths if not skip(path)):
        if os.path.isdir(path) and not path.is_symlink():  # noqa: PTH112
            yield from walk(path, skip)
        else:
            yield path
