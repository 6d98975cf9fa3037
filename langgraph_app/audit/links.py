"""Follows a draft's own links, footnotes and markers to the given sources. It opens no address."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from langgraph_app.article.document import Place, Sentence
from langgraph_app.article.evidence import Source
from langgraph_app.article.findings import Finding, NotChecked
from langgraph_app.audit.drafts import BibliographyEntry, ParsedDraft
from langgraph_app.audit.markup import FIRST_POINTER, Pointer
from langgraph_app.audit.reports import LineFinding
from langgraph_app.checks.context import Result
from langgraph_app.checks.seo import slugify
from langgraph_app.checks.text import link_identity, links_in, locate

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:|//", re.IGNORECASE)
_A_FILE = re.compile(r"\.[a-z][a-z0-9]{1,7}$", re.IGNORECASE)
_COMMON_NAMES = ("index", "default", "readme")


class References:
    """`folder` is the draft's. Without one, nothing is looked for on disk."""

    def __init__(self, draft: ParsedDraft, sources: Sequence[Source], folder: Path | None) -> None:
        self._draft, self._sources, self._folder = draft, sources, folder
        self._linked = cache(self._sources_at)
        self._named = cache(self._sources_in)
        self._anchors = {"", "top", *map(_bare, draft.anchors)}
        self.cited: dict[Place | None, frozenset[str]] = {
            place: self._cited_by(sentence) for place, _, sentence in draft.document.walk()
        }
        """The ids of the sources that each sentence cites. Empty if it also cites anything else."""

    def explained(self, finding: Finding) -> Finding:
        """Adds to the message which sources were searched, if the sentence cites only some."""
        cited = self.cited.get(finding.place) if finding.check in ("claims", "weak") else None
        if not cited or len(cited) == len(self._sources):
            return finding
        names = " and ".join(source.name for source in self._sources if source.id in cited)
        message = f"{finding.message} It cites {names}, so no other source was searched."
        return finding.model_copy(update={"message": message})

    def check(self) -> Iterator[Result]:
        draft = self._draft
        for pointer in draft.pointers.values():
            yield from self._check_pointer(pointer)
        for place, _, sentence in draft.document.walk():
            for n in (n for n in sentence.passages if 0 < n < FIRST_POINTER):
                entry, line = draft.references.get(n), draft.lines[place].start
                # With no list at all, the markers may be meant for one that is kept elsewhere.
                yield from self._check_entry(f"[{n}]", entry, line, bool(draft.references))
        links = {p.target for p in draft.pointers.values() if p.kind == "link"}
        if outside := [to for to in links if _SCHEME.match(to) and not self._linked(to)]:
            reason = f"{len(outside)} link(s) lead outside the sources, and were not opened."
            yield NotChecked(check="outside_links", reason=reason)

    def _cited_by(self, sentence: Sentence) -> frozenset[str]:
        each = [found for n in sentence.passages if (found := self._follow(n)) is not None]
        return frozenset().union(*each) if all(each) else frozenset()

    def _follow(self, number: int) -> frozenset[str] | None:
        """None for a link that is no citation."""
        pointer = self._draft.pointers.get(number)
        if pointer and pointer.kind == "link":
            return self._linked(pointer.target) or None
        draft = self._draft
        entry = draft.footnotes.get(pointer.target) if pointer else draft.references.get(number)
        return self._named(entry) if entry else frozenset()

    def _check_pointer(self, pointer: Pointer) -> Iterator[Result]:
        target, line = pointer.target, pointer.line
        if pointer.kind == "footnote":
            yield from self._check_entry(f"[^{target}]", self._draft.footnotes.get(target), line)
        elif pointer.kind == "undefined":
            message = f"The link [{target}] is not defined. Add a line “[{target}]: ADDRESS”."
            yield LineFinding(check="links", message=message, line=line)
        elif target.startswith("#"):
            if _bare(unquote(target)) not in self._anchors:
                # Site generators differ in how they name headings.
                message = f"The link {unquote(target)} seems to lead to no heading."
                yield LineFinding(check="links", message=message, line=line, blocking=False)
        elif self._is_missing(target):
            message = f"The {pointer.kind} {_path_of(target)} is not among the sources, or on disk."
            # A site's build often puts pictures in place.
            yield LineFinding(
                check="links", message=message, line=line, blocking=pointer.kind == "link"
            )

    def _check_entry(
        self, marker: str, entry: BibliographyEntry | None, line: int, blocking: bool = True
    ) -> Iterator[Result]:
        if entry is None:
            message = f"{marker} leads to no footnote or reference. Add one, or take it out."
            yield LineFinding(check="citations", message=message, line=line, blocking=blocking)
        elif not self._named(entry):
            message = f"{marker} names none of the given sources, so all of them were searched."
            yield LineFinding(
                check="citations", message=message, line=line, text=entry.text, blocking=False
            )

    def _is_missing(self, address: str) -> bool:
        """Only a file's relative path can be judged. The rest are a site's own routes."""
        path = _path_of(address)
        if self._folder is None or _SCHEME.match(address) or path.startswith("/"):
            return False
        if not _A_FILE.search(path) or self._linked(address):
            return False
        built_from = re.sub(r"\.html?$", ".md", path)
        return not any(os.path.exists(self._folder / one) for one in (path, built_from))  # noqa: PTH110

    def _sources_at(self, address: str) -> frozenset[str]:
        """The sources that a link points to, by URL or file name. Folders break a tie."""
        own = link_identity(address.partition("#")[0])
        if found := {s.id for s in self._sources if s.url and link_identity(s.url) == own}:
            return frozenset(found)
        remote, path = _SCHEME.match(address), _path_of(address).casefold()
        if not remote and self._folder and path:
            path = os.path.abspath(self._folder / path).casefold()  # noqa: PTH100
        file = PurePosixPath(path)
        if remote and (file.stem in _COMMON_NAMES or not _A_FILE.search(path)):
            return frozenset()
        named = [s for s in self._sources if s.name.casefold() == file.name]
        placed = [s for s in named if f"/{file.parent}".endswith(f"/{s.folder.casefold()}")]
        return frozenset(source.id for source in placed or named)

    def _sources_in(self, entry: BibliographyEntry) -> frozenset[str]:
        """The sources that a reference names: by link, or else by file name, or else by title."""
        links = (*entry.links, *links_in(entry.text))
        if found := frozenset().union(*map(self._linked, links)):
            return found
        text = entry.text.casefold()
        named = {
            s.id
            for s in self._sources
            if s.name.casefold() in text
            and re.search(rf"(?<![\w.-]){re.escape(s.name.casefold())}(?!\w)", text)
        }
        titled = (s for s in self._sources if " " in s.title and locate(s.title, entry.text))
        return frozenset(named or (source.id for source in titled))


def _path_of(address: str) -> str:
    return unquote(re.split("[?#]", address)[0]).replace("\0", "")


def _bare(anchor: str) -> str:
    """An anchor without what site generators differ in: hyphens and a trailing number."""
    return re.sub(r"-\d+$|-", "", slugify(anchor)) if anchor.strip("#") else ""
