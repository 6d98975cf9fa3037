"""Text that is never an article's: refusals, placeholders, markup, cut-offs and stray links."""

import re
from collections.abc import Collection, Iterator

import regex

from langgraph_app.article.inline import CODE_SPAN

_QUOTATION = re.compile(r'"[^"]*"|“[^”]*”')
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
_LINK = re.compile(
    r"(?:\b[a-z][a-z0-9+]{1,15}://|\bwww\.|\bmailto:)[^\s<>\"”`]+"
    r"|(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}"
    r"|(?<![\w.-])(?:[a-z0-9-]+\.)+(?:com|net|org|io|ly|co|gov|edu|info|biz|app|xyz|example)"
    r"/[^\s<>\"”`]+",
    re.IGNORECASE,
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


def is_refusal(text: str) -> bool:
    return bool(_REFUSAL.search(_QUOTATION.sub("", text)))


def links_in(text: str) -> list[str]:
    return [match[0].rstrip(".,;:!?)]'’") for match in _LINK.finditer(text)]


def link_identity(link: str) -> str:
    return re.sub(r"^(?:https?://|mailto:)?(?:www\.)?", "", link.lower()).rstrip("/")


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
        yield "links", f"The link {stray[0]} is in neither the brief nor the list of sources."
    elif _MARKDOWN_LINK.search(prose):
        yield "links", "This holds a Markdown link or image. Write plain text."
