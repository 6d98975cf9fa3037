"""Checks that the evidence gives each figure of a claim, with the same sign, subject and time."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, permutations

from langgraph_app.checks.claims.alignment import (
    ClaimCase,
    CodeObjection,
    Mention,
    doubt,
    family,
    gap,
    mismatch,
)
from langgraph_app.checks.claims.arithmetic import WorkedValue, is_derived, work_out
from langgraph_app.checks.claims.changes import check_changes
from langgraph_app.checks.claims.figures import Figure
from langgraph_app.checks.claims.foreign import values_in
from langgraph_app.checks.claims.rounding import is_close, rounds_to, same
from langgraph_app.checks.claims.statements import FALL, terms_of
from langgraph_app.checks.claims.units import CURRENCIES, DOLLARS, UNITS
from langgraph_app.core.caches import text_cache

_BELOW_ZERO = re.compile(
    r"\b(?:los[st]\w*|losing|deficit|negative|minus|below|shortfall|short|red|under|less|lower"
    r"|fewer|outflow|owed?|overdrawn|unprofitable|contract\w+|not|no)\b"
)
_ABOVE_ZERO = re.compile(r"\b(?:profit\w*|surplus|earned|positive|above)\b")
_SIGNED_LEVEL = re.compile(r"\b(?:net income|margin|degrees)\b|°")
"""Quantities that are positive unless they have a minus sign."""
_MOST_RIVALS = 200
_VALUE = re.compile(r"(?:^|; )(?:[^:;]*: )?([^;]*)")
_COMPARES = re.compile(
    r"\b(?:than|from|after|before|since|previous|prior|earlier|later|next|last|following|against"
    r"|versus|vs|compared|beat\w*|behind|ahead|unlike|except|other|but|while|not)\b|['’]s _",
    re.IGNORECASE,
)
_MOST_OPERANDS = 8
_CLOCK = re.compile(r"\d:\d\d|\d ?[ap]\.?m\b|o['’]clock|\b24[/-]7\b", re.IGNORECASE)
_LOOSELY_ALIKE = (DOLLARS, {"percent", "points"}, {"¥", "yuan"})
_SIDES = {"over": 1, "at least": 1, "under": -1, "at most": -1}
_TURNS = re.compile(r"\b(?:not|no|never|only|unless|except|exempt|cannot|barred|banned)\b|n['’]t")
_OTHER_SIDE = re.compile(
    r"\b(?:(?:above|over|beyond|below|under|than) th(?:at|is)|otherwise)\b", re.IGNORECASE
)
"""How evidence that gives a threshold goes on to what lies past it."""
_WEEKDAY = re.compile(r"(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day")
_NONE_OR_ALL = re.compile(r"\b(?:no|none|not|never|nothing|free|all|every\w*|entire\w*|fully)\b")


def check_figures(case: ClaimCase) -> Iterator[CodeObjection]:
    computed = computed_figures(case)
    for claimed, found in case.matches.items():
        if claimed in computed:
            continue
        if claimed.item.incidental:
            objection = None if found else _small_number(case, claimed)
        elif found:
            objection = _other_sign(claimed, found) or misplaced(case, claimed, found)
            yield from check_changes(claimed, found)
        else:
            objection = _missing(case, claimed)
        if objection:
            yield objection
    yield from _check_labels(case)


@text_cache(maxsize=1024)
def computed_figures(case: ClaimCase) -> frozenset[Mention[Figure]]:
    """The claim's figures that the evidence does not state, but arithmetic on it gives."""
    results, _ = _worked(case)
    return frozenset(
        claimed
        for claimed, found in case.matches.items()
        if (not found or (not claimed.item.incidental and misplaced(case, claimed, found)))
        and (any(_yields(result, claimed.item) for result in results) or is_derived(case, claimed))
    )


def _worked(case: ClaimCase) -> tuple[list[WorkedValue], list[str]]:
    if not case.workings:
        return [], []
    given = [mention.item.number * mention.item.scale for mention in case.figures]
    dates = (mention.item for mention in case.dates)
    given += [part for d in dates for part in (d.first, d.last, d.month, d.day) if part]
    given += [value for text in case.foreign for value in values_in(text)]
    return work_out(case.workings, given)


def _yields(result: WorkedValue, figure: Figure) -> bool:
    values = [value * figure.unit.size for value in result.values()]
    if figure.kind in ("percent", "points"):
        values += [100 * value for value in values]
    sign = -1 if figure.number < 0 else 1
    near = (sign * v for v in values if abs(v - abs(figure.value)) <= abs(figure.value) / 2)
    return any(is_close(figure, value) for value in near)


def _other_sign(claimed: Mention[Figure], found: list[Mention[Figure]]) -> CodeObjection | None:
    figure = claimed.item
    if any((match.item.number < 0) == (figure.number < 0) for match in found):
        return None
    negative, other = (claimed, found[0]) if figure.number < 0 else (found[0], claimed)
    clause = other.statement.clause_at(other.item.start)
    words = other.statement.text[clause.start : clause.end].lower()
    if clause.change < 0 or _BELOW_ZERO.search(words):
        return None
    side = "a positive" if negative is claimed else "a negative"
    reason = f"In the evidence “{figure.text}” is {side} amount."
    # Any word may carry the direction, as in "spent $40" or "11% saved". "A profit" cannot.
    whole = other.statement
    signed = whole.text.endswith("+", 0, other.item.start)
    # In a table's row, a word of change may belong to another cell.
    rises = clause.change > 0 and "; " not in words.strip("; ")
    is_a_gain = signed or rises or bool(_ABOVE_ZERO.search(words))
    same_words = negative is not claimed and claimed.statement.terms <= negative.statement.terms
    positive = is_a_gain or (same_words and _SIGNED_LEVEL.search(words))
    certain = positive and not (FALL in whole.terms or _BELOW_ZERO.search(whole.text.lower()))
    return (mismatch if certain else gap)(reason, found[0].statement)


def _missing(case: ClaimCase, claimed: Mention[Figure]) -> CodeObjection | None:
    figure = claimed.item
    labels = (f for s in case.evidence for f in s.figures if f.kind == "label")
    if figure.kind == "count" and any(label.number == figure.value for label in labels):
        return None
    translated = (value for text in case.foreign for value in values_in(text))
    if any(is_close(figure, value * figure.unit.size) for value in translated):
        return None
    level = gap if may_be_true(case, claimed) else mismatch
    if case.workings:
        results, faults = _worked(case)
        gave = ", ".join(f"{result.value:,.4f}".rstrip("0").rstrip(".") for result in results)
        return level(" ".join(faults) or f"The workings give {gave}, not “{figure.text}”.")
    akin = [
        m for m in case.figures if same(m.item.number, figure.number) and m.item.kind != "ordinal"
    ]
    akin += [m for m in case.figures if family(m.item) == family(figure) and not m.item.incidental]
    if not akin:
        return level(f"The evidence does not give the figure “{figure.text}”.")
    # In "from 18% to 4%", the 18% is no candidate for what the 4% should have been.
    quoted = {match for found in case.matches.values() for match in found}
    nearest = next((m for m in akin if m not in quoted), akin[0])
    if same(nearest.item.value, figure.value) and nearest.item.per != figure.per:
        return level(f"The evidence gives “{figure.text}” per another unit.", nearest.statement)
    theirs = nearest.item.text
    if theirs == figure.text:
        return level(f"The evidence gives “{theirs}” in another scale or unit.", nearest.statement)
    return level(f"The evidence gives “{theirs}”, not “{figure.text}”.", nearest.statement)


def _small_number(case: ClaimCase, claimed: Mention[Figure]) -> CodeObjection | None:
    """A number such as "three" may be the writer's own count, or a turn of phrase."""
    figure = claimed.item
    if figure.number == 1 or figure.kind == "ordinal":
        return None
    for rival in case.figures:
        other = rival.item
        counts_the_same = other.noun == figure.noun and (figure.noun or figure.kind != "count")
        if other.kind == figure.kind and counts_the_same and len(rival.terms & claimed.terms) > 1:
            level = gap if may_be_true(case, claimed) else mismatch
            return level(
                f"The evidence gives “{other.text}”, not “{figure.text}”.", rival.statement
            )
    return doubt(f"The evidence does not give “{figure.text}”.")


def _check_labels(case: ClaimCase) -> Iterator[CodeObjection]:
    """Catches "Phase 3" where the evidence has only other phases."""
    labels = [figure for figure in case.claim.figures if figure.kind == "label"]
    figures = [figure for statement in case.evidence for figure in statement.figures if labels]
    # "The second phase" gives Phase 2, as does "Phases 1 and 2".
    given = {f.number for f in figures if f.kind in ("label", "ordinal") or f.form == "digits"}
    for label in (label for label in labels if label.number not in given):
        if any((other.kind, other.noun) == ("label", label.noun) for other in figures):
            yield gap(f"The evidence has no {label.noun} {label.text}.", case.nearest)


def misplaced(
    case: ClaimCase, claimed: Mention[Figure], found: list[Mention[Figure]]
) -> CodeObjection | None:
    """An objection, unless one of the places where the evidence has this figure fits the claim.

    In prose that is a guess, and so a doubt. In a table, the cell can settle it.
    """
    families = {family(mention.item) for mention in (claimed, *found)}
    rivals = [m for m in case.figures if family(m.item) in families and m not in found]
    meant = _meant(claimed, found, rivals)
    objections = [_other_time(claimed, match) or _other_subject(claimed, meant) for match in found]
    first = objections[0]
    if first is None or not all(objections):
        return None
    if not all(match.statement.is_row for match in found):
        return first
    if not meant or rounds_to(claimed.item, meant.item.value):
        return gap(first.reason, first.against)
    settled = _is_plain(case, meant) and all(_is_ruled_out(case, m, meant) for m in found)
    level = mismatch if settled else gap
    return level(first.reason, first.against)


def _meant(
    claimed: Mention[Figure], found: list[Mention[Figure]], rivals: list[Mention[Figure]]
) -> Mention[Figure] | None:
    """A rival figure that fits the claim's words and dates better than every match does."""

    def named(mention: Mention[Figure]) -> set[str]:
        dates = {d.text for d in claimed.dates if any(own.gives(d) for own in mention.dates)}
        return {*(mention.terms & claimed.terms), *dates}

    # What a title says holds for every figure under it.
    ours = [named(match) | (match.statement.context & claimed.terms) for match in found]
    for rival in rivals[:_MOST_RIVALS]:
        theirs = named(rival) | (rival.statement.context & claimed.terms)
        beside = any(
            rival.statement is match.statement
            or (rival.statement.is_row and match.statement.is_row)
            for match in found
        )
        if beside and all(own < theirs for own in ours):
            return rival
    return None


def _is_ruled_out(case: ClaimCase, match: Mention[Figure], meant: Mention[Figure]) -> bool:
    """Another table may have a column of the same name for the same subject."""
    if match.statement is meant.statement and len(case.claim.figures) == 1:
        return True
    return _subject(case, match) < _subject(case, meant)


def _subject(case: ClaimCase, cell: Mention[Figure]) -> set[str]:
    """The claim's words and dates that a cell's row has among its values, headers aside."""
    row, claim = cell.statement, case.claim
    values = [found.span(1) for found in _VALUE.finditer(row.text)]
    dated = [date for date in row.dates if any(a <= date.start < b for a, b in values)]
    words = terms_of(word for span in values for word in row.between(*span))
    dates = {date.text for date in claim.dates if any(own.gives(date) for own in dated)}
    return {*(words & claim.terms), *dates}


def _is_plain(case: ClaimCase, cell: Mention[Figure]) -> bool:
    """Whether the claim speaks of that cell alone, and leaves the cell's own figure out."""
    claim = case.claim
    quoted = any(cell in found for found in case.matches.values())
    alone = len(claim.figures) == 1 or claim.is_row
    reworded = len(claim.terms - case.known) > 1
    return alone and not (quoted or reworded or _COMPARES.search(claim.plain))


def _other_time(claimed: Mention[Figure], match: Mention[Figure]) -> CodeObjection | None:
    if not (claimed.dates and match.dates):
        return None
    if any(a.overlaps(b) for a in claimed.dates for b in match.dates):
        return None
    when, said = claimed.dates[0].text, match.dates[0].text
    reason = f"The evidence gives “{match.item.text}” for {said}, not for {when}."
    return doubt(reason, match.statement)


def _other_subject(claimed: Mention[Figure], meant: Mention[Figure] | None) -> CodeObjection | None:
    if meant is None:
        return None
    words = " ".join(dict.fromkeys(w.text for w in claimed.words if w.entry.term in meant.terms))
    reason = f"For “{words}” the evidence gives “{meant.item.text}”, not “{claimed.item.text}”."
    return doubt(reason, meant.statement)


def may_be_true(case: ClaimCase, claimed: Mention[Figure]) -> bool:
    """Whether an unconfirmed figure could still be right, and so is left to a judge."""
    figure, text = claimed.item, case.claim.text
    if _CLOCK.search(text, max(0, figure.start - 3), figure.end + 5):
        return True
    if figure.number in (0, 100) and _NONE_OR_ALL.search(case.nearest.text.lower()):
        return True
    in_a_table = case.claim.is_row or ("; " in text and not text.endswith("."))
    if in_a_table and any(_may_be_in_thousands(m.item, figure) for m in case.figures):
        return True
    rivals = [m for m in case.figures if _is_a_rival(case, claimed, m)]
    return (
        _is_rounded_coarsely(case, figure)
        or any(_may_be_the_same(source.item, figure) for source in case.figures)
        or any(_may_meet_the_bound(case, source, claimed) for source in rivals or case.figures)
        or _is_written_unread(case, figure)
        or (not rivals and _may_be_counted(case, figure))
        or any(_is_near(figure, value) for value in _results(case, figure, freely=not rivals))
    )


def _is_rounded_coarsely(case: ClaimCase, figure: Figure) -> bool:
    """Whether it is right to the digits shown, though far off: 0.1 for 0.14."""
    results, _ = _worked(case)
    size = figure.unit.size
    values = [v * size for one in results for v in (one.value * figure.scale, *one.values())]
    values += [100 * value for value in values if figure.kind in ("percent", "points")]
    values += [m.item.value for m in case.figures if m.item.kind == figure.kind]
    return any(rounds_to(figure, value) for value in values)


def _may_be_in_thousands(source: Figure, cell: Figure) -> bool:
    """A table's scale may be given in its caption, or in words that code does not read."""
    bare = replace(cell, number=abs(cell.number), scale=1, unit=UNITS["$"], bound="")
    amounts = (abs(source.number) * source.scale / 1000**power for power in range(5))
    return (cell.scale == 1 or cell.titled) and any(
        is_close(bare, amount) or (cell.step < 1 and rounds_to(bare, amount))
        for amount in amounts
        if amount != abs(source.number) or cell.titled
    )


def _is_a_rival(case: ClaimCase, claimed: Mention[Figure], source: Mention[Figure]) -> bool:
    """Whether the evidence makes nearly the same statement, with this other figure."""
    if (family(source.item), source.item.noun) != (family(claimed.item), claimed.item.noun):
        return False
    said = source.statement.terms | source.statement.context
    quoted = any(source in found for found in case.matches.values())
    return not quoted and bool(claimed.terms & source.terms) and len(claimed.terms - said) <= 1


def _may_be_the_same(source: Figure, figure: Figure) -> bool:
    """Whether they may differ only in a unit, scale or rate that one of them leaves unsaid."""
    kinds = {source.kind, figure.kind}
    written = source.number * source.scale
    if kinds == {"celsius", "fahrenheit"}:
        other = written * 1.8 + 32 if source.kind == "celsius" else (written - 32) / 1.8
        return abs(other - figure.number) <= 1
    if source.per and figure.per and set(source.per).isdisjoint(figure.per):
        rate = source.value * figure.per[0].size / source.per[0].size
        return source.per[0].kind == figure.per[0].kind and _is_near(figure, rate)
    loosely = kinds & {"count", "ordinal"} or any(kinds <= alike for alike in _LOOSELY_ALIKE)
    if len(kinds) > 1 and (not loosely or same(written, figure.number * figure.scale)):
        return bool(loosely)
    value = source.value if len(kinds) == 1 else written * figure.unit.size
    factors = _factors(source, figure)
    return any(is_close(replace(figure, bound=""), value * factor) for factor in factors)


def _may_meet_the_bound(case: ClaimCase, source: Mention[Figure], claimed: Mention[Figure]) -> bool:
    """Whether a loose figure, such as "over 100" or "about 60", may be true of this one."""
    given, figure = source.item, claimed.item
    if given.kind != figure.kind or (given.per and figure.per and given.per != figure.per):
        return False
    ours, theirs = _SIDES.get(figure.bound, 0), _SIDES.get(given.bound, 0)
    if same(given.value, figure.value):
        # "Under 18s may not" says what "over 18s only" does.
        turned = len({bool(_TURNS.search(m.statement.plain)) for m in (source, claimed)}) > 1
        turned = turned or any(_OTHER_SIDE.search(one.plain) for one in case.evidence)
        return ours * theirs >= 0 or turned or figure.text.lower().startswith("over ")
    if ours and theirs != -ours:
        low, high = (figure.value, given.value)[::ours]
        return low < high <= 10 * low
    loose = figure.bound in ("about", "nearly") or figure.form == "fraction"
    return loose and not ours and abs(given.value - figure.value) <= abs(figure.value) / 10


def _factors(source: Figure, figure: Figure) -> Iterator[float]:
    """What it may be multiplied by, where one of the two may have left its scale unsaid."""
    if source.titled or figure.titled:
        yield figure.scale / source.scale
    elif source.scale == 1 and source.kind == "count" and not source.noun:
        yield from (1e3, 1e6, 1e9) if abs(source.number) < 1e6 else ()
    elif figure.scale == 1 and figure.kind == "count" and not figure.noun:
        yield 1 / source.scale
    if source.scale == 1 and source.step == 0.001:
        yield 1000  # 4.200, as most of Europe writes it.


def _is_written_unread(case: ClaimCase, figure: Figure) -> bool:
    """Whether its digits stand in the evidence unread, as in "v16" or "4 200"."""
    digits = re.sub(r"\D", "", figure.text)
    if not digits or figure.scale != 1:
        return False
    spaced = re.compile(rf"(?<![\d.,]){' ?'.join(digits)}(?![\d]|[.,]\d)")
    for statement in case.evidence:
        for found in spaced.finditer(statement.text):
            read = (f.start <= found.start() and found.end() <= f.end for f in statement.figures)
            if not any(read):
                return True
    return False


def _may_be_counted(case: ClaimCase, figure: Figure) -> bool:
    """Whether the writer may have counted a list's items, a table's rows or a span of time."""
    if figure.form in ("fraction", "multiple") or (case.foreign and figure.number <= 100):
        return True
    if figure.kind == "time":
        dated = case.dates or _WEEKDAY.search(case.nearest.text)
        return bool(dated) and figure.unit.size >= UNITS["day"].size
    if figure.kind != "count" or figure.scale != 1 or figure.step != 1:
        return False
    items = sum(len(re.findall(r",|\band\b", s.text)) + 1 for s in (case.claim, *case.evidence))
    return figure.number <= max(min(items, 30), sum(s.is_row for s in case.evidence))


def _results(case: ClaimCase, figure: Figure, *, freely: bool) -> Iterator[float]:
    """What one step of arithmetic on the nearest figures gives, whatever the claim's words.

    Where the evidence has a rival to the figure, only adding and subtracting are tried.
    """
    quoted = [found[0] for found in case.matches.values() if found]
    nearest = (m.item for m in dict.fromkeys((*quoted, *case.figures)))
    operands = [one for one in nearest if one.value and one.kind != "ordinal"][:_MOST_OPERANDS]
    alike = [abs(one.value) for one in operands if _measures(one, figure)]
    yield from (sum(alike[:count]) for count in range(3, len(alike) + 1))
    for a, b in combinations(alike, 2):
        yield from (a + b, abs(a - b))
    if figure.kind == "percent":
        yield from (100 - value for value in (*alike, sum(alike)))
    if freely and len(alike) > 1:
        yield sum(alike) / len(alike)
    for first, second in permutations(operands if freely else (), 2):
        yield from _of_a_pair(first, second, figure) if second.number != 1 else ()


def _measures(operand: Figure, figure: Figure) -> bool:
    bare = operand.kind == "count" and not operand.noun and figure.kind in CURRENCIES
    shares = {operand.kind, figure.kind} <= {"percent", "points"}
    counts_alike = not (operand.noun and figure.noun) or operand.noun == figure.noun
    # Adults and children add up to people, but with numbers this small any sum would do.
    return bare or shares or (operand.kind == figure.kind and (counts_alike or figure.value > 12))


def _of_a_pair(a: Figure, b: Figure, figure: Figure) -> Iterator[float]:
    x, y = abs(a.value), abs(b.value)
    if a.kind == b.kind and figure.kind == "percent":
        yield from (100 * x / y, 100 * abs(x - y) / y, 100 * x / (x + y))
    elif a.kind == b.kind and figure.kind in ("times", "time"):
        yield x / y * (b.per[0].size if b.per and figure.kind == "time" else figure.unit.size)
    elif _measures(a, figure) and b.kind == "percent":
        yield from (x * y / 100, x * (1 + y / 100), x * (1 - y / 100))
    elif _measures(a, figure) and b.kind in ("count", "time"):
        yield from (x * b.number * b.scale, x / (b.number * b.scale))


def _is_near(figure: Figure, value: float) -> bool:
    return abs(value - figure.value) <= abs(figure.value) / 10 and is_close(figure, value)
