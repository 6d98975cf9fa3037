"""Runs every comparison on a claim, and gives the verdict."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from langgraph_app.checks.claims import coverage
from langgraph_app.checks.claims.case import Case, Objection, doubt, mismatch
from langgraph_app.checks.claims.counts import check_counts
from langgraph_app.checks.claims.direction import check_direction
from langgraph_app.checks.claims.edits import check_edit
from langgraph_app.checks.claims.foreign import check_digits
from langgraph_app.checks.claims.negation import check_negation
from langgraph_app.checks.claims.numbers import check_figures
from langgraph_app.checks.claims.quotations import misquoted
from langgraph_app.checks.claims.reading import Statement, read
from langgraph_app.checks.claims.subjects import check_subjects
from langgraph_app.checks.claims.times import check_dates
from langgraph_app.checks.sentences import split_sentences
from langgraph_app.checks.terms import base_language, terms

if TYPE_CHECKING:
    from langgraph_app.core.types import Verdict

MAX_CHARACTERS = 5000
MAX_FIGURES = 60
_TOO_LONG = (
    f"A claim may have {MAX_CHARACTERS:,} characters, and {MAX_FIGURES} figures in a sentence. "
    "Split this one."
)
_LIST_NUMBER = re.compile(r"^\d{1,2}[.)] ")
_COMPARISONS = (
    check_figures,
    check_counts,
    check_dates,
    check_subjects,
    check_negation,
    check_direction,
    coverage.check_coverage,
)


@dataclass(frozen=True)
class ClaimCheck:
    verdict: "Verdict"
    """`unsupported` for a concrete mismatch; `weak` for none, but too little in common to tell."""
    quote: str = ""
    """The sentence or row of the evidence that bears the claim out, or comes nearest to it."""
    reasons: tuple[str, ...] = ()
    evidence_index: int | None = None
    """Which string of the evidence holds the quote."""
    overlap: float = 0.0
    """The share of the claim that the evidence holds, from 0 to 1."""
    baseless: bool = False
    """Whether it shares next to nothing with the evidence."""
    contradicted: bool = False
    """Whether the evidence says something else, as against saying nothing of it."""


def covers(language: str) -> bool:
    """Whether the word-based checks hold in a language. In any other, only digits are compared."""
    return base_language(language) == "en"


def check_claim(claim: str, evidence: Sequence[str], *, language: str = "en") -> ClaimCheck:
    """Compare a claim with passages that are read together. No model is called."""
    passages = (evidence,) if isinstance(evidence, str) else tuple(evidence)
    if len(claim) > MAX_CHARACTERS:
        return ClaimCheck("unsupported", reasons=(_TOO_LONG,))
    if covers(language):
        return _check_english(claim, passages)
    return _check_other(claim, passages, language)


# The editor and the gate ask about the same sentences.
@lru_cache(maxsize=4096)
def _check_english(claim: str, evidence: tuple[str, ...]) -> ClaimCheck:
    origins = {statement: n for n, text in enumerate(evidence) for statement in read(text)}
    # A question asserts nothing.
    statements = (
        [s for s in origins if not s.text.endswith("?")] or list(origins) or [Statement("")]
    )
    cases = [
        Case(part, statements) for part in read(_LIST_NUMBER.sub("", claim)) or [Statement("")]
    ]
    if any(len(c.claim.figures) + len(c.claim.dates) > MAX_FIGURES for c in cases):
        return ClaimCheck("unsupported", reasons=(_TOO_LONG,))
    objections = [
        mismatch(f"The evidence does not have the words “{quotation}”.")
        for quotation in misquoted(claim, evidence)
    ]
    objections += [found for case in cases for found in _objections(case)]
    showing = [*(o.against for o in objections if o.against), *cases[0].ranked]
    shown = next((statement for statement in showing if not statement.is_title), showing[0])
    overlap = sum(map(coverage.overlap, cases)) / len(cases)
    baseless = all(map(coverage.is_baseless, cases))
    if baseless and not any(case.claim.terms & shown.terms for case in cases):
        return _conclude(objections, "", None, overlap, baseless)
    return _conclude(objections, shown.text, origins.get(shown), overlap, baseless)


def _objections(case: Case) -> list[Objection]:
    found = [objection for compare in _COMPARISONS for objection in compare(case)]
    # The comparisons give the better reasons, so this one speaks only where they found nothing.
    mismatched = any(objection.verdict == "unsupported" for objection in found)
    return found if mismatched else [*found, *check_edit(case)]


def _check_other(claim: str, evidence: tuple[str, ...], language: str) -> ClaimCheck:
    wanted = set(terms(claim, language))
    shared = [
        (wanted.intersection(terms(sentence, language)), sentence, n)
        for n, text in enumerate(evidence)
        for line in text.splitlines()
        for sentence in split_sentences(line, language)
    ]
    overlap = len(set().union(*(found for found, _, _ in shared))) / max(1, len(wanted))
    objections = list(check_digits(claim, evidence))
    if overlap < coverage.ENOUGH:
        objections.append(doubt("Only its figures could be compared in this language."))
    if not overlap:
        return _conclude(objections, "", None, overlap, baseless=not shared)
    _, quote, index = max(shared, key=lambda found: len(found[0]))
    return _conclude(objections, quote, index, overlap, baseless=False)


def _conclude(
    objections: list[Objection], quote: str, index: int | None, overlap: float, baseless: bool
) -> ClaimCheck:
    mismatches = [objection for objection in objections if objection.verdict == "unsupported"]
    verdict: Verdict = "unsupported" if mismatches else "weak" if objections else "supported"
    reasons = tuple(dict.fromkeys(objection.reason for objection in mismatches or objections))
    contradicted = any(objection.against for objection in mismatches)
    return ClaimCheck(verdict, quote, reasons, index, round(overlap, 3), baseless, contradicted)
