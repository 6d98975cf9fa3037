"""Finds what no article may hold: refusals, placeholders, markup, cut-offs and stray links."""

import re
from collections.abc import Collection, Iterator
from urllib.parse import unquote

import regex

from langgraph_app.article.document import CODE_SPAN, Block, Document, Place, Sentence
from langgraph_app.article.findings import Finding
from langgraph_app.checks.context import CheckContext, labels_of
from langgraph_app.checks.house_rules import plain
from langgraph_app.checks.text import QUOTATION, link_identity, links_in

_REFUSAL = re.compile(
    r"(?<!such )\bas an? (?:ai|artificial intelligence|(?:large )?language model)\b"
    r"(?:,| (?:language )?(?:model|assistant),| i\b)"
    r"|\bi(?: am|['’]m) (?:an ai|a language model|sorry,? (?:but )?i\b)"
    r"|\bi apologi[sz]e,? (?:but|for)"
    r"|\bi(?: cannot| can['’]?t| can not| won['’]t| will not| must decline to|(?: am|['’]m) "
    r"(?:unable|not able) to) (?:help(?! but| \w+ing\b)|assist|comply|fulfil+|provide|write"
    r"|create|generate|produce|answer|complete|continue|do (?:that|this))\b"
    r"|\bi (?:do not|don['’]t) have (?:access|enough information|sufficient)"
    r"|\bmy (?:knowledge cut-?off|training data)\b",
    re.IGNORECASE,
)
_PROMPT_TALK = re.compile(
    r"\b(?:the|these|this) (?:provided|given|supplied|above) (?:passages?|sources?)\b"
    r"|\b(?:in|on|from) the (?:provided|supplied) (?:context|text)\b"
    r"|\bthe (?:sources?|brief|evidence given)(?: do| does)?(?: not|n['’]t) "
    r"(?:contain|say|mention|provide|specify|give|include)\b"
    r"|\bno (?:information|details|data) (?:on|about) [^.]{1,60} (?:was|were) (?:provided|given)\b"
    r"|\bthe passages? (?:provided|given|above|(?:does|do) not"
    r"|states?|says?|mentions?|describes?)\b"
    r"|\bthe (?:data|information|text) provided\b(?! (?:by|in|to|on|under|with|through|for)\b)"
    r"|\baccording to (?:the )?passages?\b(?! of)|\bpassage \d+\b"
    r"|^(?:sure|certainly)[,!] here\b"
    r"|^here(?: is|['’]s) (?:the|your) (?:revised|rewritten|requested)",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"(?i:\[(?:insert|your|add|company|name|date|city|link|url|source|citation|placeholder|todo|tbd"
    r"|x+)\b[^\]]{0,60}\]|lorem ipsum|\binsert [a-z ]{1,30} here\b)"
    r"|\[[A-Z][a-z]+(?: [A-Z][a-z]+)* (?:Name|Title|Number|Address)\]|\{\{.{0,60}?\}\}|\{%"
    r"|\b(?:TODO|TBD|TKTK|FIXME)\b|[$£€]X+\b|\bX+%|^\W*(?:\.\.\.|…)\W*$"
)
_HTML = re.compile(
    r"</?[A-Za-z][\w:-]*(?:[\s/][^<>]*)?>|<!--|<[!?][A-Za-z\[]"
    r"|(?i:<(?:script|iframe|img|svg|style|object|embed)\b|javascript:\S)"
)
_NOT_APPROVED = (
    "The link {} is not in the brief, and is no source's own address. That a source's text has it "
    "is not enough. Take it out."
)
_MARKDOWN_LINK = re.compile(r"\[[^\[\]]*\]\([^()]*\)")
_MARKER = re.compile(r"(?<![A-Za-z_])\[\^?[1-9]\d{0,2}(?:\s*[,–-]\s*\d{1,3})*\]")
_ENDED = regex.compile(
    r"[\p{Sentence_Terminal}:：…\u037e][\s\p{Pi}\p{Pf}\p{Pe}\"']*"
    r"(?:\s*(?:#\w+|[\p{Extended_Pictographic}\ufe0f\u200d]))*$|\p{Greek};$"
)
_LOCAL = re.compile(
    r"(?:^|[@.])(?:localhost|127\.0\.0\.1|0\.0\.0\.0|example\.(?:com|org|net)|w3\.org)"
    r"(?::\d+)?$"
)
_GREETING_WORDS = 6
_SCHEMES = ("https://", "http://", "mailto:")


def is_refusal(text: str) -> bool:
    return bool(_REFUSAL.search(QUOTATION.sub("", text)))


def stray_links_in_code(code: str, approved_links: Collection[str]) -> list[str]:
    """Code may also name the reader's own machine, and the domains reserved for examples."""

    def is_local(link: str) -> bool:
        return bool(_LOCAL.search(re.split(r"[/?#]", link.split("://", 1)[-1])[0]))

    links = links_in(code)
    return [x for x in links if link_identity(x) not in approved_links and not is_local(x)]


def is_finished(sentence: str) -> bool:
    """Whether a sentence of a paragraph has an end. Thai has no full stop to look for."""
    last = sentence.split()[-1] if sentence.strip() else ""
    closes = last.startswith("#") or links_in(last) or re.search("[\u0e00-\u0eff]", last)
    breaks_off = sentence.endswith(("...", "e.g.", "i.e.")) or re.search(
        r"\(\w[^)]*$", CODE_SPAN.sub("", sentence)
    )
    return bool(closes or (_ENDED.search(sentence) and not breaks_off))


def _needs_no_stop(paragraph: Block) -> bool:
    """A greeting, or a link that stands alone as a button does."""
    line, *rest = paragraph.sentences
    greets = line.text.endswith(",") and len(line.text.split()) <= _GREETING_WORDS
    linked = any(m.kind == "link" and m.end - m.start == len(line.text) for m in line.marks)
    return not rest and (greets or linked)


def faults_in(text: str, approved_links: Collection[str]) -> Iterator[tuple[str, str]]:
    """The check that `text` fails and why, for each. `approved_links` holds link identities."""
    prose = CODE_SPAN.sub("code", text)
    if is_refusal(prose):
        yield "refusal", "This is a refusal, not the article's text."
    if match := _PROMPT_TALK.search(prose):
        yield "placeholder", f'"{match[0]}" speaks of the request, which the reader never sees.'
    if match := _PLACEHOLDER.search(prose):
        yield "placeholder", f'"{match[0]}" is a placeholder. Write the real thing or leave it out.'
    if _HTML.search(prose):
        yield "raw_html", "This holds raw HTML. Write plain text."
    if match := _MARKER.search(prose):
        yield "citations", f"The marker {match[0]} leads to no reference. Leave it out of the text."
    spans = " ".join(CODE_SPAN.findall(text))
    stray = [link for link in links_in(prose) if link_identity(link) not in approved_links]
    if stray := stray or stray_links_in_code(spans, approved_links):
        yield "links", _NOT_APPROVED.format(stray[0])
    elif _MARKDOWN_LINK.search(prose):
        yield "links", "This holds a Markdown link or image. Write plain text."


def sentence_faults(
    block: Block, sentence: Sentence, context: CheckContext
) -> Iterator[tuple[str, str]]:
    """Each check that the sentence fails by its form alone, and why."""
    yield from faults_in(sentence.text, context.approved_links)
    if block.kind == "paragraph" and not (is_finished(sentence.text) or _needs_no_stop(block)):
        yield (
            "truncated",
            "This is no whole sentence. End it, or take it out if it is a subheading.",
        )
    for url in (mark.url for mark in sentence.marks if mark.kind == "link"):
        # A Markdown parser percent-encodes addresses.
        approved = {unquote(link).lower() for link in context.approved_links}
        if link_identity(unquote(url)) not in approved:
            yield "links", _NOT_APPROVED.format(url)
        elif not url.lower().startswith(_SCHEMES):
            yield "links", f"The link {url} would lead nowhere. Begin it with https:// or mailto:."
    if block.kind == "table" and len(sentence.cells) != len(block.header):
        yield "sections", f"This row needs {len(block.header)} cells, as the header has."
    if unknown := [n for n in sentence.passages if n not in context.passages]:
        yield "citations", f"This cites passage {unknown[0]}, which was not retrieved."
    if any(
        plain(text).casefold() in plain(sentence.text).casefold()
        for text in context.rules.disclosures
        if len(text) > 15
    ):
        yield "disclosures", "This repeats a disclosure, which is added for you. Leave it out."


def check_wording(document: Document, context: CheckContext) -> Iterator[Finding]:
    for place, block, sentence in document.walk():
        for check, message in sentence_faults(block, sentence, context):
            yield Finding(check=check, message=message, place=place, text=sentence.text)
    yield from _block_faults(document, context)
    for text, part, where in labels_of(document):
        for check, message in faults_in(text, context.approved_links) if text else ():
            yield Finding(check=check, message=message, part=part, place=where, text=text)


def _block_faults(document: Document, context: CheckContext) -> Iterator[Finding]:
    for s, section in enumerate(document.sections):
        for b, block in enumerate(section.blocks):
            for link in stray_links_in_code(block.code, context.approved_links)[:1]:
                message = f"The link {link} in the code is not in the brief. Use example.com."
                yield Finding(check="links", message=message, place=Place(section=s, block=b))
            if block.image and not block.image.png_base64:
                message = f"There is no picture {block.image.filename}. An edit cannot add one."
                yield Finding(check="sections", message=message, place=Place(section=s, block=b))
            last = block.sentences[-1].text if block.sentences else ""
            leads_in = block.kind == "paragraph" and last.endswith((":", ","))
            if leads_in and b == len(section.blocks) - 1:
                place = Place(section=s, block=b, sentence=len(block.sentences) - 1)
                message = "This leads in to something that does not follow."
                yield Finding(check="truncated", message=message, place=place, text=last)
