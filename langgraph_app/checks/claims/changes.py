"""Tells a level ("fell to 41%") from a change ("fell by 41%"), which the local model cannot."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from langgraph_app.checks.claims.alignment import CodeObjection, Mention, family, gap
from langgraph_app.checks.claims.figures import Figure

_COMPARATIVE = (
    r"more|less|fewer|worse|(?:high|low|cheap|dear|long|short|fast|slow|quick|bigg|small|larg|great"
    r"|heavi|light|old|young|warm|cool|cold|hott|tall|deep|wid|narrow|bett)er"
)
# "19 cents a mile cheaper" and "400 more visitors", but not "400, more than ever".
_COMPARES = re.compile(rf"(?: (?:an?|per) [a-z]+)? (?:{_COMPARATIVE})\b(?! than _)")
_HEDGES = {"about", "around", "roughly", "nearly", "almost", "over", "some", "just", "only"}
_MOVES_BY = {"up", "down", "rose", "fell", "grew", "dropped", "climbed", "increased", "decreased"}
"""Unlike "cut" or "raised", these take no amount as their object."""
_MAY_BE_A_CHANGE = re.compile(
    rf"\b(?:{_COMPARATIVE}|earlier|later|by|than|chang\w+|differ\w+|gap|margin|premium|surcharge"
    r"|discount\w*|off|sav\w+|extra|add\w*|another|further|ahead|behind|above|below|beyond|over"
    r"|under|short|apart|improv\w+|extend\w*|loss\w*|versus|vs|yoy)\b|_ new\b|[+−Δ]"
)


def check_changes(
    claimed: Mention[Figure], found: Sequence[Mention[Figure]]
) -> Iterator[CodeObjection]:
    ours = _role(claimed)
    if ours and all(_role(match) not in (ours, None) for match in found):
        theirs = _role(found[0])
        yield gap(f"The evidence gives “{found[0].item.text}” as a {theirs}, not as a {ours}.")


def _role(mention: Mention[Figure]) -> Literal["level", "change"] | None:
    """None wherever the wording leaves it open."""
    figure, statement = mention.item, mention.statement
    if figure.form == "multiple" or figure.bound in ("at least", "at most") or figure.number < 0:
        return None
    clause = statement.clause_at(figure.start)
    before = statement.between(clause.start, figure.start)
    words = [word.entry for word in before if word.entry.folded not in _HEDGES]
    moves = any(word.change for word in words)
    last = (
        words[-1].folded
        if moves and "_" not in statement.plain[before[-1].end : figure.start]
        else ""
    )
    if _COMPARES.match(statement.plain, figure.end) or last == "by":
        return "change"
    if last in _MOVES_BY and words[-1].change:
        return "change"
    # In "rose 5 to 10%" the 10% ends a range, but not in "rose 5% to $10" or "from 5 to 10%".
    ends_a_range = all(word.folded != "from" for word in words) and any(
        statement.text[other.end : figure.start] == " to " and family(other) == family(figure)
        for other in statement.figures
    )
    if last in ("to", "from") and not ends_a_range:
        return "level"
    around = [statement.plain[clause.start : clause.end], *(one.plain for one in statement.above)]
    nearby = [*statement.between(clause.start, clause.end)]
    nearby += [word for title in statement.above for word in title.words]
    hinted = _MAY_BE_A_CHANGE.search(" ".join(around).lower())
    return None if hinted or any(word.entry.change for word in nearby) else "level"
