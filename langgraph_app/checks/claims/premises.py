"""Chooses what the local model reads a sentence against, and puts it in words that it can read."""

import calendar
import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

from langgraph_app.checks.claims.alignment import Case, family
from langgraph_app.checks.claims.figure_checks import computed_figures
from langgraph_app.checks.claims.figures import Figure
from langgraph_app.checks.claims.statements import Statement

_SIZES = ((2, 1100), (5, 1100), (10, 1700))
"""The most statements and characters of each extract. Few keep the model's attention."""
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


def premises_for(case: Case) -> list[str]:
    """Ever longer extracts of the evidence, each in the evidence's order."""
    chosen = _most_telling(case, _SIZES[-1][0])
    extracts = (_extract(case, chosen[:count], room) for count, room in _SIZES)
    return list(dict.fromkeys(filter(None, extracts)))


def hypothesis_for(case: Case) -> str:
    """The model cannot calculate. Code has, so a computed figure gives way to a vague one."""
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


def _most_telling(case: Case, count: int) -> list[Statement]:
    """Each is the one that adds most of what those before it lack."""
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


def _extract(case: Case, chosen: Sequence[Statement], room: int) -> str:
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


def _in_the_claims_figures(case: Case, statement: Statement) -> str:
    """The model cannot round or convert. Code has, so a figure is spelt as the claim spells it."""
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
    """The model's tokenizer makes 123 of 12³, and it cannot read 2031-03-04."""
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
