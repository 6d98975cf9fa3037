"""Finds, among all the sources, the passages that each sentence of someone's draft rests on."""

import heapq
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from langgraph_app.checks.claims import ClaimCheck, check_claim
from langgraph_app.checks.claims.lexicon import synonyms_of
from langgraph_app.checks.claims.reading import read
from langgraph_app.checks.claims.units import SCALES
from langgraph_app.checks.needs import Need, is_advice, need_of
from langgraph_app.checks.support import statement_of
from langgraph_app.core.document import Document
from langgraph_app.core.evidence import Passage, Research
from langgraph_app.core.shelf import Holding
from langgraph_app.research.index import Index, Key
from langgraph_app.research.selection import research_of

_NUMBER = re.compile(r"(\d[\d,]{0,24}(?:\.\d{1,9})?)(?: (\w+llion))?")
_CANDIDATES = 8
_ROWS = 3
"""Of those, the most that one source's tables may supply, or a long one would supply them all."""
_FEW = 3
"""For a sentence that needs no source, and can only be found to contradict one."""
_PLAINLY = 0.9
_SAME_FIGURE = 0.4
_NEARLY_AS_CLOSE = 0.15
_SAME_MATTER = 0.75
"""The overlap at which a sentence that needs no source is plainly about a passage."""


@dataclass(frozen=True)
class _Trial:
    passages: tuple[Passage, ...]
    check: ClaimCheck


def cite(
    document: Document, holdings: Sequence[Holding], language: str
) -> tuple[Document, Research]:
    """The document with its own markers replaced by passage ids, and those passages."""
    finder = _Finder(holdings, language)
    changes, last = {}, ""
    recent: tuple[Passage, ...] = ()
    for place, block, sentence in document.walk():
        statement = statement_of(block, sentence)
        setting = f"{document.title} {document.sections[place.section].heading} {last}"
        found = _rests_on(statement, [*finder.find(statement, setting), *recent], language)
        changes[place] = [sentence.model_copy(update={"passages": tuple(p.id for p in found)})]
        recent, last = found or recent, statement
    return document.with_sentences(changes), finder.research


class _RememberingIndex(Index):
    """A draft's sentences ask for the same terms again and again."""

    def __init__(self, holdings: Sequence[Holding], language: str) -> None:
        super().__init__(holdings, language)
        self._matches = lru_cache(maxsize=2000)(super().matches)

    def matches(self, term: str) -> dict[Key, float]:
        return self._matches(term)


class _Finder:
    def __init__(self, holdings: Sequence[Holding], language: str) -> None:
        self._index = _RememberingIndex(holdings, language)
        keys = [
            (n, at) for n, one in enumerate(holdings) for at in range(len(one.reading.excerpts))
        ]
        self.research = research_of(holdings, keys)
        self._passages = dict(zip(keys, self.research.passages, strict=True))
        self._numbers: dict[str, set[Key]] = {}
        for key, passage in self._passages.items():
            for digits, scale in _NUMBER.findall(passage.text):
                value = float(digits.replace(",", "")) * SCALES.get(scale, 1)
                self._numbers.setdefault(_rounded(value), set()).add(key)

    def find(self, statement: str, setting: str) -> list[Passage]:
        """`setting` is the text round it, which names what a pronoun stands for."""
        own = self._index.terms(statement)
        akin = {synonym for term in own for synonym in synonyms_of(term)} - set(own)
        query = dict.fromkeys(sorted(akin), 0.15) | dict.fromkeys(self._index.terms(setting), 0.3)
        scores = dict(self._index.scores(query | dict.fromkeys(own, 1.0)))
        for figure in (figure for part in read(statement) for figure in part.figures):
            holders = self._numbers.get(_rounded(figure.number * figure.scale), set())
            for key in holders & scores.keys() if not figure.incidental else ():
                scores[key] += _SAME_FIGURE
        found: list[Passage] = []
        for key in heapq.nlargest(30 * _CANDIDATES, scores, key=scores.__getitem__):
            passage = self._passages[key]
            rows = sum(other.tabular and other.source == passage.source for other in found)
            if len(found) < _CANDIDATES and not (passage.tabular and rows >= _ROWS):
                found.append(passage)
        return found


def _rounded(value: float) -> str:
    """A key that "$156 million" shares with 155,718,469."""
    return f"{value:.1e}"


def _rests_on(statement: str, candidates: list[Passage], language: str) -> tuple[Passage, ...]:
    def trial(*passages: Passage) -> _Trial:
        evidence = [passage.as_evidence() for passage in passages]
        return _Trial(passages, check_claim(statement, evidence, language=language))

    need = need_of(statement, language)
    if need == "none" and (is_advice(statement) or statement.endswith("?")):
        return ()
    distinct = list({passage.id: passage for passage in candidates}.values())
    trials = []
    for passage in distinct[: _FEW if need == "none" else None]:
        trials.append(trial(passage))
        if trials[-1].check.verdict == "supported" and trials[-1].check.overlap >= _PLAINLY:
            return (passage,)
    if not trials:
        return ()
    trials.sort(key=lambda tried: -tried.check.overlap)
    if trials[0].check.verdict != "supported" and need != "none":
        # A sentence may join what two passages say.
        trials += [trial(*trials[0].passages, *other.passages) for other in trials[1:]]
    best = _best(trials, need)
    if need == "none" and best.check.overlap < _SAME_MATTER:
        return ()
    return best.passages


def _best(trials: list[_Trial], need: Need) -> _Trial:
    """The kindest verdict among the passages that are about this sentence.

    Some passage or other always fails to contradict it, so a distant one does not clear it.
    """
    closest = trials[0].check
    near = [t for t in trials if t.check.overlap >= closest.overlap - _NEARLY_AS_CLOSE]
    if closest.contradicted:
        # A passage that has the very figure or date may be a little less close and still clear it.
        least = closest.overlap - (_NEARLY_AS_CLOSE if need == "figure" else 0)
        clear = [t for t in near if t.check.verdict == "supported" and t.check.overlap >= least]
        near = [trials[0], *clear, *(tried for tried in near if len(tried.passages) > 1)]
    order = ("supported", "weak", "unsupported")
    return min(near, key=lambda tried: order.index(tried.check.verdict))
