"""Gives the verdict on a claim, from what code found and what the local entailment model read."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple, Protocol

from langgraph_app.article.findings import SettledBy
from langgraph_app.checks.claims.alignment import Case
from langgraph_app.checks.claims.comparison import Comparison, compare
from langgraph_app.checks.claims.premises import hypothesis_for, premises_for, roots
from langgraph_app.checks.claims.statements import Evidence
from langgraph_app.checks.text import terms
from langgraph_app.core.ports import Tool
from langgraph_app.core.types import Verdict

LEAST_ENTAILMENT = -1.0
"""Words in common never make up for less."""
_MARGIN = 0.2
"""In log odds. Passing a false claim costs more than doubting a true one."""
_LEANS = re.compile(r"(?:That|This) (?:is|was|\w+ed)\b")
_NEVER = -10.0
_CONTRADICTED = 2.0
_RELATED = 0.5
"""Below this coverage the model finds a contradiction in whatever is on another subject."""
_ENOUGH = (2.0, 0.0)
"""The entailment at which the second extract, and then the third, is not read."""
UNREAD = "Nothing has read this for its meaning."
OTHER_LANGUAGE = "Only its figures were compared, since the local model reads English alone."


class Entailment(NamedTuple):
    """Natural logarithms of three probabilities that add up to one."""

    entailed: float
    neutral: float
    contradicted: float


class Meaning(Protocol):
    @property
    def name(self) -> str:
        """The model, as a record names it. Asking loads nothing."""

    def read(self, pairs: Sequence[tuple[str, str]]) -> list[Entailment]:
        """Read each (premise, hypothesis), in English. It blocks, and any thread may call it."""


MEANING = Tool[Meaning]("meaning")
"""The local entailment model. It is downloaded and loaded when a sentence first needs it."""


class Signals(NamedTuple):
    """What is known of one sentence."""

    entailment: float
    """The log odds, on the extract that gave the highest."""
    contradiction: float
    """The log odds, averaged over the extracts that were read."""
    coverage: float
    """The share of its content words that the first two extracts hold."""
    figures: float
    """How many of its figures and dates the evidence gives, up to two."""
    doubted: float
    """1 if code has a doubt about the claim."""
    bias: float = 1.0


WEIGHTS = Signals(0.14, -0.18, 1.48, 0.2, -0.59, -1.61)
"""A logistic model, fitted to human labels by `benchmarks/claims.py --fit`."""


class ModelVerdict(NamedTuple):
    verdict: Verdict
    reason: str = ""


def read_meaning(comparisons: Sequence[Comparison], meaning: Meaning) -> list[ModelVerdict]:
    pairs = zip(comparisons, gather_signals(comparisons, meaning), strict=True)
    return [weigh(comparison, signals) for comparison, signals in pairs]


def weigh(
    comparison: Comparison, sentences: Sequence[Signals], weights: Signals = WEIGHTS
) -> ModelVerdict:
    """A claim stands as its worst sentence does."""
    levels = {objection.level for objection in comparison.objections}
    # Where code also sees the evidence say something else, the model need not be as sure.
    seconded = any(objection.against for objection in comparison.objections)
    least = -_CONTRADICTED if seconded else _CONTRADICTED
    # Of "That was twice Alaska's share", it cannot know the subject.
    whole = (s for s, c in zip(sentences, comparison.cases, strict=True) if not _leans(c))
    related = (s for s in whole if seconded or s.coverage >= _RELATED)
    if any(s.contradiction > least and s.entailment < LEAST_ENTAILMENT for s in related):
        return ModelVerdict(
            "unsupported", "The local model finds that the evidence contradicts this."
        )
    borne_out = all(
        s.entailment > LEAST_ENTAILMENT
        and sum(map(math.prod, zip(s, weights, strict=True))) > _MARGIN
        for s in sentences
    )
    if borne_out and "gap" not in levels:
        return ModelVerdict("supported")
    return ModelVerdict("weak", "The local model did not find that the evidence says this.")


def _leans(case: Case) -> bool:
    return bool(_LEANS.match(case.claim.text))


def gather_signals(comparisons: Sequence[Comparison], meaning: Meaning) -> list[list[Signals]]:
    cases = [case for comparison in comparisons for case in comparison.cases]
    premises = {case: premises_for(case) for case in cases}
    scores: dict[Case, list[Entailment]] = {case: [] for case in cases}
    for n, enough in enumerate((math.inf, *_ENOUGH)):
        unsure = [c for c in cases if premises[c][n:] and _entailment(scores[c]) < enough]
        unsure = list(dict.fromkeys(unsure))
        pairs = [(premises[case][n], hypothesis_for(case)) for case in unsure]
        for case, score in zip(unsure, meaning.read(pairs) if pairs else (), strict=True):
            scores[case].append(score)
    return [
        [_signals(case, premises[case], scores[case], bool(one.objections)) for case in one.cases]
        for one in comparisons
    ]


def _signals(
    case: Case, premises: Sequence[str], scores: Sequence[Entailment], doubted: bool
) -> Signals:
    words = roots(terms(case.claim.text))
    held = words & roots(terms(" ".join(premises[:2])))
    given = [*case.matches.values(), *case.date_matches.values()]
    against = [_log_odds(s.contradicted, s.entailed, s.neutral) for s in scores]
    return Signals(
        entailment=_entailment(scores),
        contradiction=fmean(against) if scores else _NEVER,
        coverage=len(held) / max(1, len(words)),
        figures=min(2, sum(map(bool, given))),
        doubted=float(doubted),
    )


def _entailment(scores: Sequence[Entailment]) -> float:
    return max((_log_odds(*score) for score in scores), default=_NEVER)


def _log_odds(chosen: float, second: float, third: float) -> float:
    return chosen - math.log(math.exp(second) + math.exp(third))


@dataclass(frozen=True)
class ClaimCheck:
    verdict: Verdict
    """`unsupported` for a mismatch or a contradiction; `weak` where support was not found."""
    quote: str = ""
    """The sentence or row of the evidence that bears the claim out, or comes nearest to it."""
    reasons: tuple[str, ...] = ()
    evidence_index: int | None = None
    """Which string of the evidence holds the quote."""
    overlap: float = 0.0
    """The share of the claim's content words that the evidence holds, from 0 to 1."""
    contradicted: bool = False
    """Whether the evidence says something else, as against saying nothing of it."""
    settled_by: SettledBy = "code"


def check_claim(
    claim: str,
    evidence: Sequence[str | Evidence],
    *,
    language: str = "en",
    meaning: Meaning | None = None,
) -> ClaimCheck:
    """Check a claim against passages that are read together.

    Without `meaning`, only the evidence's own words are supported.
    """
    passages = (evidence,) if isinstance(evidence, str) else evidence
    given = [Evidence(one) if isinstance(one, str) else one for one in passages]
    return conclude([compare(claim, given, language)], meaning)[0]


def conclude(comparisons: Sequence[Comparison], meaning: Meaning | None) -> list[ClaimCheck]:
    """The verdict on each. Those that code did not settle go to the model in one batch."""
    unsettled = [n for n, c in enumerate(comparisons) if c.cases and not c.mismatches]
    readings = read_meaning([comparisons[n] for n in unsettled], meaning) if meaning else []
    read = dict(zip(unsettled, readings, strict=False))
    return [_check(comparison, read.get(n)) for n, comparison in enumerate(comparisons)]


def _check(comparison: Comparison, reading: ModelVerdict | None) -> ClaimCheck:
    mismatches = comparison.mismatches
    reasons = tuple(dict.fromkeys(o.reason for o in mismatches or comparison.objections))
    contradicted = any(objection.against for objection in mismatches)
    verdict: Verdict = "weak"
    settled_by: SettledBy = "code"
    if mismatches:
        verdict = "unsupported"
    elif comparison.verbatim:
        verdict, settled_by = "supported", "evidence"
    elif reading:
        verdict, settled_by = reading.verdict, "local_model"
        reasons = () if verdict == "supported" else reasons or (reading.reason,)
        contradicted = verdict == "unsupported"
    else:
        reasons = reasons or (UNREAD if comparison.cases else OTHER_LANGUAGE,)
    return ClaimCheck(
        verdict,
        comparison.nearest,
        reasons,
        comparison.nearest_index,
        round(comparison.overlap, 3),
        contradicted,
        settled_by,
    )
