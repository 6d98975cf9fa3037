"""Ties each figure and date to the words that it is about, and a claim's to the evidence's."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Generic, Literal, NamedTuple, TypeVar

from langgraph_app.checks.claims.dates import Date
from langgraph_app.checks.claims.figures import Figure
from langgraph_app.checks.claims.rounding import gives, same
from langgraph_app.checks.claims.statements import FALL, RISE, Statement, Word, terms_of
from langgraph_app.checks.claims.units import CURRENCIES
from langgraph_app.core.caches import text_cache

Item = TypeVar("Item", bound=Figure | Date)
# Where the words of one figure may end and those of the next begin, strongest first.
_BREAK = re.compile(
    r"(;)|(,? \b(?:while|whereas|but|compared|versus|vs|against|ahead of|followed by|although)\b)"
    r"|(, (?:and|or|up|down)\b)|(,|—)|( (?:and|or|plus)\b)"
    r"|(\(| (?:from|to|than|with|after|before)\b)"
)
_RANGE = re.compile(r" ?[–-] ?| to | through ")
_SPAN_OF_YEARS = re.compile(r" (?:to|through|until|and) ")
_MOST_MATCHES = 12
"""A figure or year that a long table repeats is compared in its likeliest places only."""


@dataclass(frozen=True, eq=False)
class Mention(Generic[Item]):
    """A figure or date, with the words of its statement that are about it."""

    item: Item
    statement: Statement
    start: int
    end: int
    """The part of the statement that is about it."""
    words: tuple[Word, ...]
    """That part's words, and those that it shares with the others."""
    terms: frozenset[str]
    dates: tuple[Date, ...] = ()


@text_cache(maxsize=8192)
def figures_in(statement: Statement) -> tuple[Mention[Figure], ...]:
    kinds: dict[str, list[Figure]] = defaultdict(list)
    for figure in statement.figures:
        if figure.kind != "label":
            kinds[family(figure)].append(figure)
    mentions = [m for figures in kinds.values() for m in _dated(_share_out(statement, figures))]
    return tuple(sorted(mentions, key=lambda mention: mention.item.start))


@text_cache(maxsize=8192)
def dates_in(statement: Statement) -> tuple[Mention[Date], ...]:
    return tuple(_share_out(statement, statement.dates))


def family(figure: Figure) -> str:
    """Its broad kind, such as money. Figures of one family can be mistaken for each other."""
    if figure.form == "multiple" and not figure.incidental:
        return "percent"  # "Tripled" and "up 30%" are both rates of change.
    return "money" if figure.kind in CURRENCIES else figure.kind


def _share_out(statement: Statement, items: Sequence[Item]) -> list[Mention[Item]]:
    if not statement.is_row:
        return list(_in_prose(statement, items, 0, len(statement.text), []))
    cells = [found.span() for found in re.finditer(r"[^;]+", statement.text)]
    # A cell without such a figure names the row, and so belongs to every figure in it.
    naming = [c for c in cells if not any(c[0] <= f.start < c[1] for f in statement.figures)]
    shared = [word for cell in naming for word in statement.between(*cell)]
    mentions: list[Mention[Item]] = []
    for start, end in cells:
        header = statement.between(start, statement.text.find(":", start, end))
        inside = [item for item in items if start <= item.start < end]
        mentions += _in_prose(statement, inside, start, end, [*shared, *header])
    return mentions


def _in_prose(
    statement: Statement, items: Sequence[Item], start: int, end: int, shared: list[Word]
) -> Iterator[Mention[Item]]:
    if not items:
        return
    groups = _ranges(statement, items)
    cuts = [start, *(_cut(statement, a[-1], b[0]) for a, b in pairwise(groups)), end]
    before: list[Word] = []
    after: list[Word] = []
    for group, (first, last) in zip(groups, pairwise(cuts), strict=True):
        item = group[0]
        # "… $1.10 for deep mines and $0.55 for open ones": what is left out is understood.
        leading, trailing = (
            statement.between(first, item.start),
            statement.between(item.start, last),
        )
        before = leading if _subject(leading, item) else before or leading
        after = trailing if _subject(trailing, item) else after or trailing
        words = (*shared, *before, *after)
        terms = _subject(words, item)
        yield from (Mention(one, statement, first, last, words, terms) for one in group)


def _ranges(statement: Statement, items: Sequence[Item]) -> list[list[Item]]:
    """The items in groups that share their words: the ends of a range, or "1998 and 2001"."""
    if "respectively" in statement.plain:
        return [list(items)]
    groups = [[items[0]]]
    for last, item in pairwise(items):
        gap = statement.text[last.end : item.start]
        is_range = _RANGE.fullmatch(gap) or (
            gap in (" and ", ", ", ", and ")
            and (
                isinstance(item, Date) or statement.text.lower().endswith("between ", 0, last.start)
            )
        )
        if is_range:
            groups[-1].append(item)
        else:
            groups.append([item])
    return groups


def _subject(words: Sequence[Word], item: Figure | Date) -> frozenset[str]:
    # Which way a figure moved is checked apart. For a date, the move is the event.
    return terms_of(words) - ({RISE, FALL} if isinstance(item, Figure) else set())


def _cut(statement: Statement, left: Figure | Date, right: Figure | Date) -> int:
    """Where the words about one item end and those about the next begin."""
    breaks = list(_BREAK.finditer(statement.plain, left.end, right.start))
    return min(breaks, key=lambda found: found.lastindex or 0).start() if breaks else right.start


def _dated(mentions: list[Mention[Figure]]) -> Iterator[Mention[Figure]]:
    statement = mentions[0].statement
    dates = _periods(statement)
    if "respectively" in statement.plain and len(statement.dates) == len(mentions):
        for mention, date in zip(mentions, statement.dates, strict=True):
            yield replace(mention, dates=(date,))
        return
    for mention in mentions:
        own = [date for date in dates if mention.start <= date.start < mention.end]
        yield replace(mention, dates=tuple(own or _shared_dates(mention, mentions, dates)))


def _shared_dates(
    mention: Mention[Figure], mentions: list[Mention[Figure]], dates: list[Date]
) -> list[Date]:
    statement = mention.statement
    if statement.is_row:
        return [d for d in dates if not any(m.start <= d.start < m.end for m in mentions)]
    part = statement.plain[mention.start : mention.end]
    if re.search(
        r"\bfrom (?:_|$)|\b(?:earlier|before|previous|prior|later|next|following|last)\b", part
    ):
        return []
    return [date for date in dates if date.start < mentions[0].item.start]


def _periods(statement: Statement) -> list[Date]:
    """The dates that can say when a figure held, with "2008 to 2014" as one."""
    periods: list[Date] = []
    for date in statement.dates:
        last = periods[-1] if periods else None
        gap = statement.text[last.end : date.start] if last else ""
        opened = last and statement.text[: last.start].lower().endswith("between ")
        if last and _SPAN_OF_YEARS.fullmatch(gap) and (gap != " and " or opened):
            text = statement.text[last.start : date.end]
            periods[-1] = Date(text, last.start, date.end, last.first or date.first, date.last)
        elif date.relation not in ("name", "base"):
            periods.append(date)
    return periods


class CodeObjection(NamedTuple):
    level: Literal["mismatch", "gap", "doubt"]
    reason: str
    against: Statement | None = None
    """The statement of the evidence that shows it."""


def mismatch(reason: str, against: Statement | None = None) -> CodeObjection:
    """An objection that is certain. No model overturns it."""
    return CodeObjection("mismatch", reason, against)


def gap(reason: str, against: Statement | None = None) -> CodeObjection:
    """A detail that code could not confirm. The editor's model can, but not the local model."""
    return CodeObjection("gap", reason, against)


def doubt(reason: str, against: Statement | None = None) -> CodeObjection:
    """A guess from the wording. Any model that reads the claim can overrule it."""
    return CodeObjection("doubt", reason, against)


@dataclass(eq=False)
class ClaimCase:
    claim: Statement
    evidence: Sequence[Statement]
    workings: Sequence[str] = ()
    foreign: Mapping[str, Sequence[Statement]] = field(default_factory=dict)
    """The passages that are not in English, with their statements."""

    @cached_property
    def known(self) -> frozenset[str]:
        """Every term of the evidence."""
        return frozenset().union(*(statement.terms for statement in self.evidence))

    @cached_property
    def order(self) -> dict[Statement, int]:
        return {statement: n for n, statement in enumerate(self.evidence)}

    @cached_property
    def figures(self) -> list[Mention[Figure]]:
        """The figures of the evidence, those most like the claim first."""
        found = [m for s in self.evidence if s.figures for m in figures_in(s)]
        return sorted(found, key=self.likeness, reverse=True)

    @cached_property
    def dates(self) -> list[Mention[Date]]:
        found = [m for s in self.evidence if s.dates for m in dates_in(s)]
        return sorted(found, key=lambda m: len(m.terms & self.claim.terms), reverse=True)

    @cached_property
    def matches(self) -> dict[Mention[Figure], list[Mention[Figure]]]:
        """For each figure of the claim, those of the evidence that have its value."""
        return {claimed: self._giving(claimed.item) for claimed in figures_in(self.claim)}

    def _giving(self, figure: Figure) -> list[Mention[Figure]]:
        found = [m for m in self.figures if gives(m.item, figure)]
        if figure.bound in ("over", "under"):
            # Many figures are under 60. One that is "over 60" is the one that the claim is about.
            equal = [m for m in self.figures if m.item.bound and same(m.item.value, figure.value)]
            found = [m for m in found if m in equal] if equal else found
        return found[:_MOST_MATCHES]

    @cached_property
    def date_matches(self) -> dict[Mention[Date], list[Mention[Date]]]:
        return {
            claimed: [m for m in self.dates if any(map(m.item.gives, claimed.item.ends()))][
                :_MOST_MATCHES
            ]
            for claimed in dates_in(self.claim)
        }

    @cached_property
    def ranked(self) -> list[Statement]:
        """The statements of the evidence, the nearest to the claim first."""
        scores = {s: len(s.terms & self.claim.terms) - len(s.terms) / 1000 for s in self.evidence}
        for claimed, found in self.matches.items():
            for statement in {mention.statement for mention in found}:
                scores[statement] += 1 if claimed.item.incidental else 3
        for dates in self.date_matches.values():
            for statement in {mention.statement for mention in dates}:
                scores[statement] += 1.5
        return sorted(self.evidence, key=scores.__getitem__, reverse=True)

    @property
    def nearest(self) -> Statement:
        return self.ranked[0]

    def likeness(self, mention: Mention[Figure]) -> int:
        same_time = any(a.first == b.first for a in mention.dates for b in self.claim.dates)
        return len(mention.terms & self.claim.terms) + (3 if same_time else 0)
