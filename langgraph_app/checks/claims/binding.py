"""Tells when a claim has moved a figure or date to a subject that has another in the evidence."""

from collections.abc import Iterable, Sequence

from langgraph_app.checks.claims.case import Objection, mismatch
from langgraph_app.checks.claims.mentions import Item, Mention
from langgraph_app.checks.claims.names import name_terms
from langgraph_app.checks.claims.reading import Word

_MOST_RIVALS = 40


def rival_subject(
    claimed: Mention[Item],
    siblings: Sequence[Mention[Item]],
    match: Mention[Item],
    rivals: Sequence[Mention[Item]],
) -> Objection | None:
    """An objection if the claim's words for this item are those of a rival, not of its match."""
    elsewhere = frozenset().union(*(m.terms for m in siblings if m is not claimed))
    said = claimed.terms | (claimed.statement.terms - elsewhere)
    for rival in rivals[:_MOST_RIVALS]:
        if taken := _taken_from(rival, match, claimed, said):
            subject = " ".join(dict.fromkeys(w.text for w in rival.words if w.entry.term in taken))
            reason = f"For “{subject}” the evidence gives “{rival.item.text}”, not “{claimed.item.text}”."
            return mismatch(reason, rival.statement)
    return None


def _taken_from(
    rival: Mention[Item], match: Mention[Item], claimed: Mention[Item], said: frozenset[str]
) -> frozenset[str]:
    """The terms that show the claim to be about the rival. Empty if they do not."""
    theirs, ours = rival.terms - match.terms, match.terms - rival.terms
    taken, kept, dropped = theirs & claimed.terms, ours & said, ours - said
    if not (taken and dropped):
        return frozenset()
    together = rival.statement is match.statement
    # What a title says holds for every figure under it, so a title's word proves less.
    fresh = taken if together else taken - match.statement.context
    swapped_names = (fresh & name_terms(rival.statement)) and (
        dropped & name_terms(match.statement)
    )
    alike = together or _are_parallel(rival, match)
    if not kept:
        proven = (
            bool(fresh)
            if alike
            else len(fresh) >= 3
            or (len(fresh) >= 2 and len(fresh) >= len(theirs) / 2)
            or bool(swapped_names and len(fresh) >= len(claimed.terms) / 3)
        )
    else:
        proven = len(fresh) >= 2 * len(kept) + 1 and len(fresh) >= len(theirs) / 2
    if alike and not proven:
        covered = len(taken) / len(theirs) - len(kept) / len(ours) >= 0.5
        proven = covered or bool(swapped_names and not kept & name_terms(match.statement))
    if proven or (len(taken) >= len(kept) and _in_same_slot(claimed, taken, match, dropped, rival)):
        return taken
    return frozenset()


def _are_parallel(rival: Mention[Item], match: Mention[Item]) -> bool:
    """Whether they are rows of one table, items of one list, or sentences of one pattern."""
    if rival.statement.is_row and match.statement.is_row:
        return True
    listed = all(not m.statement.text.endswith(".") for m in (rival, match))
    shared = len(rival.terms & match.terms)
    return listed or shared >= max(1, 0.5 * max(len(rival.terms), len(match.terms)))


def _in_same_slot(
    claimed: Mention[Item],
    taken: frozenset[str],
    match: Mention[Item],
    dropped: frozenset[str],
    rival: Mention[Item],
) -> bool:
    """ "Ferry traffic" for "container traffic": all three qualify the same word."""
    heads = _heads(claimed.words, taken) & _heads(match.words, dropped)
    return bool(heads & _heads(rival.words, taken))


def _heads(words: Sequence[Word], terms: Iterable[str]) -> set[str]:
    pairs = zip(words, words[1:], strict=False)
    return {b.entry.term for a, b in pairs if a.entry.term in terms and b.start == a.end + 1} - {""}
