"""Turns a template's outline into sections with word budgets."""

from langgraph_app.article.outputs import PlannedSection
from langgraph_app.article.rules import Rules, Slot

_FEWEST_WORDS_A_SECTION = 40
Layout = list[tuple[Slot, PlannedSection]]


def _section_size(words: int) -> int:
    """About a paragraph or two, unless that would make very many sections."""
    return max(100, min(190, words // 5), words // 40)


def lay_out(rules: Rules) -> Layout:
    """For a small model: each section with its slot, still without a heading or query."""
    # It runs facts together in a summary, so it writes no ending that the template can spare.
    fitting = slots_of(rules)
    slots = [slot for slot in fitting if slot.role != "ending" or slot.heading] or fitting
    size, whole = _section_size(rules.words), sum(slot.share for slot in slots)
    shares = [rules.words * slot.share / whole for slot in slots]
    if repeating := [n for n, slot in enumerate(slots) if slot.repeats]:
        # An opening does not grow with the piece. What it has too much goes to the body.
        for n, slot in enumerate(slots):
            if slot.role != "body" and not slot.repeats and shares[n] > size:
                shares[repeating[0]] += shares[n] - size
                shares[n] = size
    sections = []
    for slot, words in zip(slots, shares, strict=True):
        count = max(1, round(words / size)) if slot.repeats else 1
        blank = PlannedSection(
            heading=slot.heading or "",
            purpose=slot.purpose,
            role=slot.role,
            words=round(words / count),
            query="",
        )
        sections += [(slot, blank)] * count
    return sections


def slots_of(rules: Rules) -> list[Slot]:
    """A short piece drops body slots from the end, and then a headless opening or ending."""
    slots = list(rules.outline)
    while len(slots) > max(1, rules.words // _FEWEST_WORDS_A_SECTION):
        body = [n for n, slot in enumerate(slots) if slot.role == "body"]
        optional = [n for n, slot in enumerate(slots) if slot.role != "body" and not slot.heading]
        if not (spare := body[1:] or optional):
            break
        del slots[spare[-1]]
    return slots
