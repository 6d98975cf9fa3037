"""Checks of a document's length, sections and wording that need no evidence."""

from collections.abc import Iterator

from langgraph_app.article.document import Block, Document, Place, Sentence
from langgraph_app.article.findings import Finding, Part
from langgraph_app.article.rules import Rules
from langgraph_app.checks.grounds import Grounds
from langgraph_app.checks.hygiene import faults_in, is_finished, link_identity, stray_links_in_code
from langgraph_app.checks.phrases import plain


def check_length(document: Document, rules: Rules) -> Iterator[Finding]:
    if not rules.min_words <= (words := document.words) <= rules.max_words:
        message = f"The body has {words} words, and needs {rules.min_words} to {rules.max_words}."
        yield Finding(check="length", message=message, part="whole")
    if rules.max_characters and (size := characters(document, rules)) > rules.max_characters:
        message = f"The text has {size} characters, and the platform allows {rules.max_characters}."
        yield Finding(check="length", message=message, part="whole")


def too_long(document: Document, rules: Rules) -> str:
    """By how much, in words for a model. Empty if it fits."""
    if (words := document.words) > rules.max_words:
        return f"The body has {words} words, and may have {rules.max_words}."
    if rules.max_characters and (size := characters(document, rules)) > rules.max_characters:
        return f"The text has {size} characters, and may have {rules.max_characters}."
    return ""


def characters(document: Document, rules: Rules) -> int:
    """As the text would be pasted: its lines and disclosures, without markers or references."""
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


def sentence_faults(
    block: Block, sentence: Sentence, grounds: Grounds
) -> Iterator[tuple[str, str]]:
    """Each check that the sentence fails by its form alone, and why."""
    yield from faults_in(sentence.text, grounds.approved_links)
    if block.kind == "paragraph" and not is_finished(sentence.text):
        yield (
            "truncated",
            "This is no whole sentence. End it, or take it out if it is a subheading.",
        )
    for mark in sentence.marks:
        if mark.kind == "link" and link_identity(mark.url) not in grounds.approved_links:
            yield "links", f"The link {mark.url} is in neither the brief nor the list of sources."
    if block.kind == "table" and len(sentence.cells) != len(block.header):
        yield "sections", f"This row needs {len(block.header)} cells, as the header has."
    if unknown := [n for n in sentence.passages if n not in grounds.passages]:
        yield "citations", f"This cites passage {unknown[0]}, which was not retrieved."
    if any(
        plain(text).casefold() in plain(sentence.text).casefold()
        for text in grounds.rules.disclosures
        if len(text) > 15
    ):
        yield "disclosures", "This repeats a disclosure, which is added for you. Leave it out."


def check_wording(document: Document, grounds: Grounds) -> Iterator[Finding]:
    for place, block, sentence in document.walk():
        for check, message in sentence_faults(block, sentence, grounds):
            yield Finding(check=check, message=message, place=place, text=sentence.text)
    yield from _block_faults(document, grounds)
    lines: list[tuple[str, Part, Place | None]] = [(document.title, "title", None)]
    for s, section in enumerate(document.sections):
        lines.append((section.heading, "heading", Place(section=s)))
        for b, block in enumerate(section.blocks):
            lines += [(name, "body", Place(section=s, block=b)) for name in block.header]
    for text, part, where in lines:
        for check, message in faults_in(text, grounds.approved_links) if text else ():
            yield Finding(check=check, message=message, part=part, place=where, text=text)


def _block_faults(document: Document, grounds: Grounds) -> Iterator[Finding]:
    for s, section in enumerate(document.sections):
        for b, block in enumerate(section.blocks):
            for link in stray_links_in_code(block.code, grounds.approved_links)[:1]:
                message = f"The link {link} in the code is not in the brief. Use example.com."
                yield Finding(check="links", message=message, place=Place(section=s, block=b))
            if block.image and not block.image.png_base64:
                message = f"There is no picture {block.image.filename}. An edit cannot add one."
                yield Finding(check="sections", message=message, place=Place(section=s, block=b))
            last = block.sentences[-1].text if block.sentences else ""
            if b == len(section.blocks) - 1 and block.kind == "paragraph" and last.endswith(":"):
                place = Place(section=s, block=b, sentence=len(block.sentences) - 1)
                message = "This leads in to something that does not follow."
                yield Finding(check="truncated", message=message, place=place, text=last)
