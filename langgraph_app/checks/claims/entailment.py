"""Gives the verdict on a claim, from what code found and what the local entailment model read."""

import calendar
import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import fmean
from typing import NamedTuple, Protocol

from langgraph_app.article.findings import SettledBy
from langgraph_app.checks.claims.alignment import ClaimCase, family
from langgraph_app.checks.claims.comparison import Comparison, compare
from langgraph_app.checks.claims.figure_checks import computed_figures
from langgraph_app.checks.claims.figures import Figure
from langgraph_app.checks.claims.statements import Evidence, Statement
from langgraph_app.checks.text import terms
from langgraph_app.core.caches import text_cache
from langgraph_app.core.ports import Tool
from langgraph_app.core.types import Verdict

LEAST_ENTAILMENT = -1.0
"""In log odds. Below this, a sentence is not supported, whatever the other signals."""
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
_SIZES = ((2, 1100), (5, 1100), (10, 1700))
"""The most statements and characters of each extract. The model reads short ones best."""
_MOST_CANDIDATES = 40
_A_FIGURE = 4.0
"""What a figure or date of the claim counts for. A word counts for its rarity, of about 1 to 4."""
_VAGUE = {"percent": "some percent", "count": "some", "times": "several times", "time": "some time"}
_CONNECTIVE = re.compile(
    r"^(?:However|Additionally|Furthermore|Moreover|Also|Overall|Finally|In addition|For example"
    r"|For instance|Meanwhile|In conclusion|In summary|In short|Similarly|On the other hand|First"
    r"|Second|Lastly|Instead|Still|Yes), +"
)
_SIGN = re.compile(r"(?:[-−–(]|minus |negative )$")
_REFERS_BACK = re.compile(r"(?:Its?|He|She|They|Their|His|Her|This|That|These|Those)\b")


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
    """The model's verdict on a claim, which is that on its worst sentence."""
    levels = {objection.level for objection in comparison.objections}
    # Where code also sees the evidence say something else, the model need not be as sure.
    code_agrees = any(objection.against for objection in comparison.objections)
    least = -_CONTRADICTED if code_agrees else _CONTRADICTED
    # Of "That was twice Alaska's share", it cannot know the subject.
    whole = (s for s, c in zip(sentences, comparison.cases, strict=True) if not _refers_back(c))
    related = (s for s in whole if code_agrees or s.coverage >= _RELATED)
    if any(s.contradiction > least and s.entailment < LEAST_ENTAILMENT for s in related):
        return ModelVerdict(
            "unsupported", "The local model finds that the evidence contradicts this."
        )
    supported = all(
        s.entailment > LEAST_ENTAILMENT
        and sum(map(math.prod, zip(s, weights, strict=True))) > _MARGIN
        for s in sentences
    )
    if supported and "gap" not in levels:
        return ModelVerdict("supported")
    return ModelVerdict("weak", "The local model did not find that the evidence says this.")


def _refers_back(case: ClaimCase) -> bool:
    return bool(_LEANS.match(case.claim.text))


def gather_signals(comparisons: Sequence[Comparison], meaning: Meaning) -> list[list[Signals]]:
    cases = [case for comparison in comparisons for case in comparison.cases]
    premises = {case: premises_for(case) for case in cases}
    scores: dict[ClaimCase, list[Entailment]] = {case: [] for case in cases}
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
    case: ClaimCase, premises: Sequence[str], scores: Sequence[Entailment], doubted: bool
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


@text_cache(maxsize=1024)
def premises_for(case: ClaimCase) -> list[str]:
    """Ever longer extracts of the evidence, each in the evidence's order."""
    chosen = _most_relevant(case, _SIZES[-1][0])
    extracts = (_extract(case, chosen[:count], room) for count, room in _SIZES)
    return list(dict.fromkeys(filter(None, extracts)))


@text_cache(maxsize=1024)
def hypothesis_for(case: ClaimCase) -> str:
    """The claim as the model reads it. It cannot calculate, so computed figures become vague."""
    families = {family(mention.item) for mention in case.figures}
    # Nor can it tell whether a ratio is wrong, when the evidence has only amounts.
    unlike = (c for c in case.matches if not (c.item.incidental or family(c.item) in families))
    worked = (*computed_figures(case), *(c for c in unlike if not case.matches[c]))
    vague = {claimed.item: _vaguely(claimed.item) for claimed in worked}
    text = _CONNECTIVE.sub("", _respelt(case.claim.text, vague)).replace("**", "")
    return _as_a_sentence(case.claim, text[:1].upper() + text[1:])


def _vaguely(figure: Figure) -> str:
    if figure.form == "multiple" and figure.text.endswith(("ed", "ing")):
        return "increased" if figure.number > 1 else "decreased"
    return _VAGUE.get(figure.kind, "some amount")


def _most_relevant(case: ClaimCase, count: int) -> list[Statement]:
    """Picks statements greedily, each covering most of what the earlier ones left out."""
    wanted = roots(case.claim.terms)
    holders = Counter(term for s in case.evidence for term in roots(s.terms) & wanted)
    worth: dict[object, float] = {
        t: math.log(1 + len(case.evidence) / n) for t, n in holders.items()
    }
    foreign = {statement for passage in case.foreign.values() for statement in passage}
    # A question or a speaker's label asserts nothing, though what follows it may need it.
    leads = {title for s in case.evidence for title in s.above if _is_a_lead(title)}
    asserting = (s for s in case.ranked if not (s.text.endswith("?") or s in foreign or s in leads))
    has: dict[Statement, set[object]] = {
        s: set(roots(s.terms) & wanted) for s in islice(asserting, _MOST_CANDIDATES)
    }
    givers = [{m.statement for m in found} for found in case.matches.values()]
    givers += [{m.statement for m in found} for found in case.date_matches.values()]
    for n, statements in enumerate(givers):
        worth[n] = _A_FIGURE
        for statement in statements & has.keys():
            has[statement].add(n)
    chosen: list[Statement] = []
    covered: set[object] = set()
    while has and len(chosen) < count:
        best = max(has, key=lambda s: math.fsum(map(worth.__getitem__, has[s])) / _cost(s))
        parts = has.pop(best)
        # A row that adds nothing is about something else, and the model takes it for a denial.
        if best.is_row and chosen and parts <= covered:
            continue
        for part in parts:
            worth[part] /= 4
        covered |= parts
        chosen.append(best)
    return chosen


def _extract(case: ClaimCase, chosen: Sequence[Statement], room: int) -> str:
    order = case.order
    kept: dict[Statement, str] = {}
    for statement in chosen:
        before = case.evidence[order[statement] - 1] if order[statement] else None
        leans = before and (_REFERS_BACK.match(statement.text) or before.text.endswith("?"))
        titles = [t for t in statement.above if _is_a_lead(t) or t.terms & case.claim.terms]
        for one in (statement, *titles, *([before] if before and leans else [])):
            text = _in_the_claims_figures(case, one)
            if not kept or sum(map(len, kept.values())) + len(text) <= room:
                kept[one] = text
    return " ".join(kept[statement] for statement in sorted(kept, key=order.__getitem__))


def _in_the_claims_figures(case: ClaimCase, statement: Statement) -> str:
    """The statement with matched figures spelt as in the claim, since the model cannot round."""
    spellings = {
        match.item: _spelt_as(match.item, claimed.item)
        for claimed, found in case.matches.items()
        for match in found
        if match.statement is statement
        and not claimed.item.incidental
        and (match.item.number < 0 or claimed.item.number >= 0)
        and (match.item.form == "multiple") == (claimed.item.form == "multiple")
        and match.item.bound in ("", "about", "nearly")
    }
    return _as_a_sentence(statement, _respelt(statement.text, spellings))


def _spelt_as(given: Figure, claimed: Figure) -> str:
    if given.number >= 0 or claimed.number < 0:
        return claimed.text
    # It reads neither a minus sign nor an accountant's brackets.
    return f"a {'loss' if family(claimed) == 'money' else 'fall'} of {claimed.text}"


def _respelt(text: str, spellings: Mapping[Figure, str]) -> str:
    for figure in sorted(spellings, key=lambda figure: -figure.start):
        before, after = text[: figure.start], text[figure.end :]
        if figure.number < 0 and spellings[figure].startswith("a "):
            before = _SIGN.sub("", before)
        text = before + spellings[figure] + after
    return text


def _legible(text: str) -> str:
    """Rewrites what the model misreads: superscripts, and dates such as 2031-03-04."""
    text = re.sub(r"(?<=\b10)[⁻⁰¹²³⁴-⁹]+", lambda power: f"^{power[0]}", text)
    text = re.sub(r"(?<=[\d.,%])[⁽⁰¹²³⁴-⁹][⁰¹²³⁴-⁹⁽⁾˒⁻]*", "", text)
    return re.sub(
        r"\b(\d{4})-(0[1-9]|1[0-2])-([0-3]\d)\b",
        lambda day: f"{int(day[3])} {calendar.month_name[int(day[2])]} {day[1]}",
        text,
    )


def _as_a_sentence(statement: Statement, text: str) -> str:
    text = _legible(text)
    if statement.is_row:
        text = text.replace(": ", " is ").replace("; ", ", ")
    return text if text.endswith((".", "!", "?", ":", '"', "”")) else f"{text}."


def _is_a_lead(statement: Statement) -> bool:
    return statement.text.endswith(":")


def _cost(statement: Statement) -> float:
    return 1 + len(statement.text) / 1000


def roots(terms: Iterable[str]) -> frozenset[str]:
    """Shorter than stems, so that "announcement" finds "announced"."""
    return frozenset(term[:5] for term in terms)
