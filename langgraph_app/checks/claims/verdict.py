"""Gives the verdict on a claim, from what code found and what the local model read."""

from collections.abc import Sequence
from dataclasses import dataclass

from langgraph_app.article.findings import SettledBy
from langgraph_app.checks.claims.comparison import Comparison, compare
from langgraph_app.checks.claims.entailment import Reading, read_meaning
from langgraph_app.checks.claims.evidence import Evidence
from langgraph_app.checks.claims.meaning import Meaning
from langgraph_app.core.types import Verdict

UNREAD = "Nothing has read this for its meaning."
OTHER_LANGUAGE = "Only its figures were compared, since the local model reads English alone."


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


def _check(comparison: Comparison, reading: Reading | None) -> ClaimCheck:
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
