"""Compares a claim with its evidence in all that code can be exact about."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from langgraph_app.checks.claims.alignment import ClaimCase, CodeObjection, mismatch
from langgraph_app.checks.claims.attribution import (
    check_hedges,
    check_quotations,
    check_reported_speech,
)
from langgraph_app.checks.claims.date_checks import check_dates
from langgraph_app.checks.claims.figure_checks import check_figures, computed_figures
from langgraph_app.checks.claims.foreign import check_digits, has_foreign_figures
from langgraph_app.checks.claims.names import check_formal_names, check_names
from langgraph_app.checks.claims.statements import (
    Evidence,
    Statement,
    is_foreign,
    own_sentences,
    read,
    statements_of,
    wording,
)
from langgraph_app.checks.text import base_language, split_sentences, terms
from langgraph_app.core.caches import text_cache

MAX_CHARACTERS = 5000
MAX_FIGURES = 60
_TOO_LONG = mismatch(
    f"A claim may have {MAX_CHARACTERS:,} characters, and {MAX_FIGURES} figures in a sentence. "
    "Split this one."
)
_LIST_NUMBER = re.compile(r"^\d{1,2}[.)] ")


@dataclass(frozen=True)
class Comparison:
    evidence: tuple[Evidence, ...]
    objections: tuple[CodeObjection, ...] = ()
    nearest: str = ""
    """The sentence or row of the evidence that is most like the claim."""
    overlap: float = 0.0
    """The share of the claim's content words that the evidence holds."""
    verbatim: bool = False
    """Whether the claim is made of whole sentences or rows of the evidence."""
    computed: bool = False
    """Whether code worked out one of its figures."""
    cases: tuple[ClaimCase, ...] = ()
    """Its sentences beside the evidence. Empty if it, or all the evidence, is not in English."""
    nearest_index: int | None = None

    @property
    def mismatches(self) -> list[CodeObjection]:
        return [objection for objection in self.objections if objection.level == "mismatch"]


def covers(language: str) -> bool:
    """Whether words are read in a language. In any other, only digits are compared."""
    return base_language(language) == "en"


def compare(
    claim: str,
    evidence: Sequence[Evidence],
    language: str = "en",
    workings: Sequence[str] = (),
    elsewhere: Sequence[Evidence] = (),
    *,
    heading: bool = False,
) -> Comparison:
    """`elsewhere` is the rest of the sources, where a name may be, though no figure may.

    In a `heading`, a capital letter does not mark a name.
    """
    claim = _LIST_NUMBER.sub("", unicodedata.normalize("NFC", claim))
    return _compare(claim, tuple(evidence), language, tuple(workings), tuple(elsewhere), heading)


# The writer, the editor and the gate ask about the same sentences.
@text_cache(maxsize=1024)
def _compare(
    claim: str,
    evidence: tuple[Evidence, ...],
    language: str,
    workings: tuple[str, ...],
    elsewhere: tuple[Evidence, ...],
    heading: bool,
) -> Comparison:
    if len(claim) > MAX_CHARACTERS:
        return Comparison(evidence, (_TOO_LONG,))
    if own := _own_words(claim, evidence, language):
        return Comparison(evidence, (), own[0], 1.0, verbatim=True, nearest_index=own[1])
    if covers(language):
        return _in_english(claim, evidence, workings, elsewhere, heading)
    return _in_another_language(claim, evidence, language, workings)


def _own_words(claim: str, evidence: Sequence[Evidence], language: str) -> tuple[str, int] | None:
    def find(sentence: str) -> tuple[str, int] | None:
        words = wording(sentence)
        found = ((own_sentences(one, language).get(words), n) for n, one in enumerate(evidence))
        return next(((text, n) for text, n in found if text and words), None)

    # Two true sentences from different places can mislead together, so they share a passage.
    each = [find(sentence) for sentence in split_sentences(claim, language)]
    together = each and all(each) and len({found[1] for found in each if found}) == 1
    return find(claim) or (each[0] if together else None)


def _in_english(
    claim: str,
    evidence: tuple[Evidence, ...],
    workings: tuple[str, ...],
    elsewhere: tuple[Evidence, ...],
    heading: bool,
) -> Comparison:
    origins = {s: n for n, one in reversed(list(enumerate(evidence))) for s in statements_of(one)}
    statements = list(dict.fromkeys(s for one in evidence for s in statements_of(one)))
    foreign = {one.text: statements_of(one) for one in evidence if has_foreign_figures(one)}
    cases = tuple(
        ClaimCase(part, statements or [Statement("")], workings, foreign)
        for part in read(claim) or [Statement("")]
    )
    if any(len(c.claim.figures) + len(c.claim.dates) > MAX_FIGURES for c in cases):
        return Comparison(evidence, (_TOO_LONG,))
    objections = list(check_quotations(claim, evidence, translated=bool(foreign)))
    objections += check_reported_speech(claim, evidence)
    for case in cases:
        names = check_formal_names(case) if heading else check_names(case, elsewhere)
        objections += (*check_figures(case), *check_dates(case), *names, *check_hedges(case))
    against = [o.against for o in objections if o.against and o.level == "mismatch"]
    showing = [*against, *cases[0].ranked]
    shown = next((statement for statement in showing if not statement.is_title), showing[0])
    wanted = frozenset().union(*(case.claim.terms for case in cases))
    related = bool(against or wanted & shown.terms or any(cases[0].matches.values()))
    return Comparison(
        evidence,
        tuple(objections),
        shown.text if related else "",
        len(wanted & cases[0].known) / max(1, len(wanted)),
        computed=any(map(computed_figures, cases)),
        cases=() if evidence and all(map(is_foreign, evidence)) else cases,
        nearest_index=origins.get(shown) if related else None,
    )


def _in_another_language(
    claim: str, evidence: tuple[Evidence, ...], language: str, workings: tuple[str, ...]
) -> Comparison:
    objections, computed = check_digits(claim, evidence, language, workings)
    objections += check_quotations(claim, evidence, translated=True)
    wanted = set(terms(claim, language))
    shared = [
        (wanted.intersection(terms(sentence, language)), sentence, n)
        for sentence, n in _sentences(evidence, language)
    ]
    overlap = len(set().union(*(found for found, _, _ in shared))) / max(1, len(wanted))
    if not overlap:
        return Comparison(evidence, tuple(objections), computed=computed)
    _, nearest, index = max(shared, key=lambda found: (len(found[0]), -len(found[1])))
    return Comparison(
        evidence, tuple(objections), nearest, overlap, computed=computed, nearest_index=index
    )


def _sentences(evidence: Sequence[Evidence], language: str) -> Iterator[tuple[str, int]]:
    for n, one in enumerate(evidence):
        yield from ((sentence, n) for sentence in own_sentences(one, language).values())
