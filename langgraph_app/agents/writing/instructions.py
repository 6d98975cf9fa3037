"""A team's rules, in words for a model."""

from langgraph_app.article.rules import Rules
from langgraph_app.checks.language import name_of

_STOCK_PHRASES_NAMED = 8


def wording_rules(rules: Rules) -> list[str]:
    """What holds for every word, in a title or a description too."""
    told = [f"Write in {name_of(rules.language)}."]
    if rules.banned_terms:
        told.append(f"Never use: {', '.join(rules.banned_terms)}.")
    told += [f'Write "{t.use}", not {" or ".join(t.instead_of)}.' for t in rules.preferred_terms]
    return told + [claim.reason for claim in rules.forbidden_claims]


def house_rules(rules: Rules) -> list[str]:
    """Every rule that the gate will check is told to the writer first."""
    told = [rules.voice, *wording_rules(rules)]
    if rules.reading_grade:
        told.append(f"Aim at US school grade {rules.reading_grade:g}.")
    if rules.max_characters:
        room = rules.max_characters - sum(len(text) + 2 for text in rules.disclosures)
        told.append(f"The whole piece must fit in {room} characters.")
    if rules.stock_phrases:
        # A team's own additions come last, and naming all of them would cost more than it saves.
        named = ", ".join(rules.stock_phrases[-_STOCK_PHRASES_NAMED:])
        told.append(f"Avoid stock phrases such as: {named}.")
    if rules.disclosures:
        told.append("Write no disclaimer: one is added for you.")
    return [rule for rule in told if rule]
