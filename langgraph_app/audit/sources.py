"""The sources of a check, and the search for the passages that a draft's sentence rests on."""

import heapq
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache  # noqa: TID251 (the cache ends with its index)

from langgraph_app.article.brief import Brief
from langgraph_app.article.corpus import Reading, SourceDocument
from langgraph_app.article.evidence import Passage
from langgraph_app.article.findings import NotChecked
from langgraph_app.article.rules import Rules
from langgraph_app.checks.claims import Evidence, compare, covers
from langgraph_app.checks.claims.check_worthiness import is_supposed, makes_no_claim, need_of
from langgraph_app.checks.context import CheckContext
from langgraph_app.checks.text import term_set
from langgraph_app.core.errors import BadInput
from langgraph_app.core.types import Value, one_line
from langgraph_app.research.files import document_of, is_path, read_sources, unread_pages
from langgraph_app.research.readers import content_id, read_bytes
from langgraph_app.research.search import Index, Key, research_of
from langgraph_app.research.settings import ResearchSettings

_NUMBER = re.compile(r"(\d[\d,]{0,24}(?:\.\d{1,9})?)(?: ?(thousand|[mb]illion|trillion))?")
_SCALES = {"": 1, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
_MOST_FOUND = 8
_ROWS = 3
"""The most search results from one source's tables. A long table would fill them all."""
_MOST_CITED = 4
_SAME_FIGURE = 0.4
_FIGURES_CONFIRMED = 0.25
"""Added to a passage's closeness if it has every figure of the sentence."""
_SAME_STATEMENT = 0.7
_TIE_MARGIN = 0.04


class Sources(Value):
    documents: tuple[SourceDocument, ...] = ()
    unread: tuple[str, ...] = ()
    """Why each file that gave nothing could not be read."""

    def without(self, name: str, data: bytes) -> "Sources":
        """A draft that lies in the folder of its sources is no evidence for itself."""
        if not any(document.source.name == name for document in self.documents):
            return self
        own = content_id(name, data)
        others = tuple(document for document in self.documents if document.source.id != own)
        if not others:
            raise BadInput(
                "A draft is no source, and there is no other.", remedy="Name what it rests on."
            )
        return Sources(documents=others, unread=self.unread)

    def not_checked(self) -> Iterator[NotChecked]:
        gaps = (why for one in self.documents for why in unread_pages(one.source.name, one.reading))
        return (NotChecked(check="source", reason=why) for why in (*self.unread, *gaps))


def sources_in_memory(
    files: Mapping[str, bytes], read: Callable[[str, bytes], Reading] = read_bytes
) -> Sources:
    """From file names and contents. Raises `BadInput` for one that cannot be read."""
    return Sources(documents=tuple(document_of(n, read(n, data)) for n, data in files.items()))


def sources_on_disk(paths: Sequence[str], settings: ResearchSettings) -> Sources:
    if remote := next((path for path in paths if not is_path(path)), None):
        raise BadInput(
            f"{one_line(remote)} is not a file, and a check reads only files.",
            remedy="Save the page, and give its path.",
        )
    found = read_sources(Brief(topic="check", sources=tuple(paths)), settings)
    return Sources(
        documents=found.documents, unread=tuple(query.detail for query in found.failures)
    )


class _CachedIndex(Index):
    """Caches each term's matches, since a draft's sentences share many terms."""

    def __init__(self, documents: Sequence[SourceDocument], language: str) -> None:
        super().__init__(documents, language)
        self._matches = lru_cache(maxsize=2000)(super().matches)

    def matches(self, term: str) -> dict[Key, float]:
        return self._matches(term)


@dataclass(frozen=True)
class _Candidate:
    passages: tuple[Passage, ...]
    mismatches: int
    unconfirmed: int
    """What is exact in the sentence, and code did not find in the passages."""
    overlap: float
    closeness: float
    """How much of the sentence is in the passages, and in their one nearest statement."""
    refutes: bool
    """Whether that statement is plainly about the same thing, and says otherwise."""


class EvidenceFinder:
    """The sources, indexed once for any number of drafts."""

    def __init__(self, documents: Sequence[SourceDocument], rules: Rules) -> None:
        self._language = rules.language
        self._index = _CachedIndex(documents, rules.language)
        keys = [
            (n, at) for n, one in enumerate(documents) for at in range(len(one.reading.excerpts))
        ]
        research = research_of(documents, keys)
        self.context = CheckContext(
            rules, research.passages_by_id(), research.sources_by_id(), rules.disclosures
        )
        self._passages = dict(zip(keys, research.passages, strict=True))
        self._figures: dict[str, set[Key]] = {}
        for key, passage in self._passages.items():
            for figure in _figures_in(passage.text):
                self._figures.setdefault(figure, set()).add(key)

    def find(
        self,
        statement: str,
        setting: str = "",
        recent: Sequence[Passage] = (),
        within: Collection[str] = (),
    ) -> tuple[Passage, ...]:
        """The passages to check a sentence against. `setting` is its heading and neighbour.

        `recent` has the passages found for the sentence before.

        `within` has the sources that the draft cites for it. Without any, all are searched.
        """
        if covers(self._language) and (makes_no_claim(statement) or is_supposed(statement)):
            return ()
        found = [*self._search(statement, setting, within), *recent]
        candidates = {p.id: p for p in found if not within or p.source in within}
        trials = [self._try(statement, (passage,)) for passage in candidates.values()]
        if not trials:
            # Uncited, it would be held against what the rest of the draft cites.
            own = (p for p in self._passages.values() if p.source in within)
            return tuple(heapq.nsmallest(1, own, key=lambda passage: passage.id))
        best = self._widened(statement, _closest(trials), trials)
        idle = best.mismatches and not best.refutes and not within
        # A stray "two" or a capital letter is no ground to block what needs no source.
        return () if idle and need_of(statement, self._language) == "none" else best.passages

    def _search(self, statement: str, setting: str, within: Collection[str]) -> list[Passage]:
        query = dict.fromkeys(self._index.terms(setting), 0.3)
        scores = self._index.scores(query | dict.fromkeys(self._index.terms(statement), 1.0))
        if within:
            scores = {k: n for k, n in scores.items() if self._passages[k].source in within}
        for figure in _figures_in(statement):
            for key in self._figures.get(figure, set()) & scores.keys():
                scores[key] += _SAME_FIGURE
        found: list[Passage] = []
        for key in heapq.nlargest(30 * _MOST_FOUND, scores, key=scores.__getitem__):
            passage = self._passages[key]
            rows = sum(other.tabular and other.source == passage.source for other in found)
            if len(found) < _MOST_FOUND and not (passage.tabular and rows >= _ROWS):
                found.append(passage)
        return found

    def _widened(
        self, statement: str, best: _Candidate, trials: Sequence[_Candidate]
    ) -> _Candidate:
        """Adds passages while that helps, since a sentence may combine several."""
        while len(best.passages) < _MOST_CITED and (best.unconfirmed or best.overlap < 1):
            lacking = {t for t in self._terms(statement) if t.isalpha()} - self._held(best)
            # Against a plain contradiction, having the figure is not enough: another year has it.
            partners = [
                tried.passages
                for tried in trials
                if tried.passages[0] not in best.passages
                and (lacking & self._held(tried) or (best.unconfirmed and not best.refutes))
            ]
            wider = [self._try(statement, best.passages + partner) for partner in partners]
            better = min([best, *wider], key=lambda t: (t.mismatches, t.unconfirmed, -t.overlap))
            if better is best:
                break
            best = better
        return best

    def _try(self, statement: str, passages: tuple[Passage, ...]) -> _Candidate:
        found = compare(statement, self._evidence(passages), self._language)
        if found.verbatim:
            return _Candidate(passages, 0, 0, 1, closeness=2, refutes=False)
        wanted, quoted = self._terms(statement), self._terms(found.nearest)
        titled = self._terms(passages[found.nearest_index or 0].context) - quoted
        in_the_quote = (len(wanted & quoted) + 0.7 * len(wanted & titled)) / max(1, len(wanted))
        unconfirmed = sum(o.level != "doubt" or not o.against for o in found.objections)
        credit = _FIGURES_CONFIRMED if _figures_in(statement) and not unconfirmed else 0
        refutes = any(o.against for o in found.mismatches) and in_the_quote >= _SAME_STATEMENT
        closeness = (in_the_quote + found.overlap) / 2 + credit
        return _Candidate(
            passages, len(found.mismatches), unconfirmed, found.overlap, closeness, refutes
        )

    def _evidence(self, passages: Sequence[Passage]) -> list[Evidence]:
        return [self.context.evidence_of(passage) for passage in passages]

    def _held(self, trial: _Candidate) -> frozenset[str]:
        return frozenset().union(*(self._terms(e.whole) for e in self._evidence(trial.passages)))

    def _terms(self, text: str) -> frozenset[str]:
        return term_set(text, self._language)


def _closest(trials: Sequence[_Candidate]) -> _Candidate:
    closest = max(trials, key=lambda tried: tried.closeness)
    # Sources repeat themselves from year to year, and one may have the very figure or date.
    near = (t for t in trials if t.closeness >= closest.closeness - _TIE_MARGIN)
    return min(near, key=lambda tried: (tried.mismatches, -tried.closeness))


def _figures_in(text: str) -> set[str]:
    """Rounded, so that "$156 million" finds 155,718,469. A year is kept whole."""
    return {
        digits
        if re.fullmatch(r"(?:19|20)\d\d", digits)
        else f"{float(digits.replace(',', '')) * _SCALES[scale]:.1e}"
        for digits, scale in _NUMBER.findall(text)
    }
