"""Checks an article's length, sections, references and required sources."""

from collections.abc import Iterator

from langgraph_app.article.document import Document, Place
from langgraph_app.article.findings import Finding, NotChecked
from langgraph_app.article.outputs import Article
from langgraph_app.article.rules import Rules
from langgraph_app.checks.context import NO_EVIDENCE, CheckContext, Result

SHORTEST_SHARE = 0.4
"""With `allow_short`, the share of the words asked for that a body must still have."""


def check_length(
    document: Document, rules: Rules, *, allow_short: bool = False
) -> Iterator[Finding]:
    words = document.words
    if allow_short and SHORTEST_SHARE * rules.words <= words < rules.min_words:
        message = f"The body has {words} of the {rules.words} words asked for. It was not padded."
        yield Finding(check="length", message=message, part="whole", blocking=False)
    elif not rules.min_words <= words <= rules.max_words:
        message = f"The body has {words} words, and needs {rules.min_words} to {rules.max_words}."
        yield Finding(check="length", message=message, part="whole")
    if rules.max_characters and (size := characters(document, rules)) > rules.max_characters:
        message = f"The text has {size} characters, and the platform allows {rules.max_characters}."
        yield Finding(check="length", message=message, part="whole")


def too_long(document: Document, rules: Rules) -> str:
    """A message for the model on how far the text is over its limit. Empty if it fits."""
    if (words := document.words) > rules.max_words:
        return f"The body has {words} words, and may have {rules.max_words}."
    if rules.max_characters and (size := characters(document, rules)) > rules.max_characters:
        return f"The text has {size} characters, and may have {rules.max_characters}."
    return ""


def characters(document: Document, rules: Rules) -> int:
    """The length as pasted: the text and its disclosures, without markers or references."""
    lines = [document.title, *rules.disclosures]
    for section in document.sections:
        lines.append(section.heading)
        lines += [
            " ".join(s.text for s in block.sentences) + block.code for block in section.blocks
        ]
    return len("\n\n".join(filter(None, lines)))


def check_sections(document: Document, rules: Rules) -> Iterator[Finding]:
    if rules.titled and not document.title:
        yield Finding(check="sections", message="The article has no title.", part="title")
    seen: set[str] = set()
    for s, section in enumerate(document.sections):
        place, heading = Place(section=s), section.heading
        if not section.blocks:
            yield Finding(check="sections", message=f"Section {s + 1} is empty.", place=place)
        if heading and heading.casefold() in seen:
            message = "An earlier section has this heading too."
            yield Finding(
                check="sections", message=message, part="heading", place=place, text=heading
            )
        seen.add(heading.casefold())
        for kind in {block.kind for block in section.blocks} - {*rules.blocks}:
            message = f"A {kind} is not allowed here. Use only: {', '.join(rules.blocks)}."
            yield Finding(check="sections", message=message, place=place)
    for slot in rules.outline:
        # A short piece leaves out body slots, but never how it opens or ends.
        if slot.heading and slot.role != "body" and slot.heading.casefold() not in seen:
            message = f'The section "{slot.heading}" is missing.'
            yield Finding(check="sections", message=message, part="whole")


def check_references(article: Article, context: CheckContext) -> Iterator[Finding]:
    """Citations and references must match, unlisted references included."""
    blocks = [block for section in article.document.sections for block in section.blocks]
    cited = {n for block in blocks if block.image for n in block.image.drawn_from}
    for place, _, sentence in article.document.walk():
        cited.update(sentence.passages)
        if sentence.passages and not article.citations(sentence):
            message = "A citation leads to no reference."
            yield Finding(check="citations", message=message, place=place, text=sentence.text)
    for reference in article.references:
        sources = {passage.source for passage in context.cited(reference.passages)}
        retrieved = context.sources.get(reference.source.id) == reference.source
        if cited.isdisjoint(reference.passages):
            message = f"Reference {reference.number} is cited nowhere."
            yield Finding(check="citations", message=message, part="whole")
        if not retrieved or sources != {reference.source.id}:
            message = f"Reference {reference.number} is not what was retrieved."
            yield Finding(check="citations", message=message, part="whole")


def check_required_sources(document: Document, context: CheckContext) -> Iterator[Result]:
    if not context.passages:
        yield NotChecked(check="required_sources", reason=NO_EVIDENCE)
        return
    cited = {p.source for _, _, s in document.walk() for p in context.cited(s.passages)}
    for source in context.sources.values():
        if source.required and source.id not in cited:
            message = f"The required source {source.name} is cited nowhere."
            yield Finding(check="required_sources", message=message, part="whole", text=source.id)
