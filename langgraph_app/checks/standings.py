"""Counts how the sentences of a text stand, in plain words."""

from collections import Counter
from collections.abc import Iterable

from langgraph_app.article.findings import Claim, SettledBy, Standing

STANDINGS: dict[Standing, str] = {
    "supported": "supported",
    "computed": "computed",
    "no_claim": "with no factual claim",
    "vouched": "vouched for",
    "doubtful": "doubtful",
    "blocked": "blocked",
    "unchecked": "not checked for meaning",
}
SETTLERS: dict[SettledBy, str] = {
    "evidence": "the evidence's own words",
    "model": "the editor's model",
    "local_model": "the local model",
    "code": "code",
    "reviewer": "a reviewer",
}


def standing_of(claim: Claim) -> Standing:
    """A claim stored before standings was `supported` if no rule objected, which is not support."""
    if claim.standing:
        return claim.standing
    if claim.vouched_by:
        return "vouched"
    if claim.verdict == "supported":
        return "supported" if claim.settled_by == "model" else "unchecked"
    return "doubtful" if claim.verdict == "weak" else "blocked"


def count_standings(claims: Iterable[Claim]) -> list[str]:
    """Such as `12 supported (9 by the editor's model, 3 by the evidence's own words)`."""
    counts: dict[Standing, Counter[SettledBy]] = {standing: Counter() for standing in STANDINGS}
    for claim in claims:
        counts[standing_of(claim)][claim.settled_by] += 1
    return [_phrase(standing, by) for standing, by in counts.items() if by]


def _phrase(standing: Standing, by: Counter[SettledBy]) -> str:
    phrase = f"{by.total()} {STANDINGS[standing]}"
    if standing in ("vouched", "doubtful", "unchecked"):
        return phrase
    if len(by) == 1:
        return f"{phrase} (by {SETTLERS[next(iter(by))]})"
    return f"{phrase} ({', '.join(f'{n} by {SETTLERS[who]}' for who, n in by.most_common())})"
