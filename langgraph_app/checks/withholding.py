"""Keeps withheld text from the writer, and out of the article."""

import re
from collections.abc import Iterable, Iterator, Sequence

from langgraph_app.article.evidence import Passage, Source, Withheld
from langgraph_app.article.findings import Finding
from langgraph_app.checks.grounds import Grounds
from langgraph_app.checks.quoting import locate
from langgraph_app.checks.sentences import split_sentences

GAP = "[…]"
_RUN = 8
"""So many words in a row are not the same by chance."""


def kept_out(phrases: Iterable[str]) -> tuple[Withheld, ...]:
    """What a brief's `keep_out` asks for."""
    reason = "The brief keeps it out."
    return tuple(Withheld(reason=reason, telltales=(text,), secret=True) for text in phrases)


def without(text: str, withheld: Sequence[Withheld]) -> str:
    """`text` less each sentence or row that gives a secret away."""
    secrets = [telltale for one in withheld if one.secret for telltale in one.telltales]

    def tells(part: str) -> bool:
        return any(locate(secret, part) for secret in secrets)

    if not tells(text):
        return text
    lines = ([GAP if tells(s) else s for s in split_sentences(x)] for x in text.split("\n"))
    rest = "\n".join(map(" ".join, lines))
    return GAP if tells(rest) else rest


def redacted(passage: Passage, withheld: Sequence[Withheld]) -> Passage | None:
    """None if nothing of it may be shown."""
    text = passage.text
    for one in (one for one in withheld if one.source == passage.source):
        if not one.text:
            return None
        while span := locate(one.text, text):
            text = f"{text[: span[0]]}{GAP}{text[span[1] :]}"
    text = without(text, withheld)
    # What stands under a secret heading is about the secret.
    title, *headings = passage.context.split(" > ")
    if not re.search(r"\w", text) or any(without(h, withheld) != h for h in headings):
        return None
    context = " > ".join((without(title, withheld), *headings))
    same = (text, context) == (passage.text, passage.context)
    return passage if same else passage.model_copy(update={"text": text, "context": context})


def redacted_card(source: Source, withheld: Sequence[Withheld]) -> Source:
    hidden = {
        field: GAP
        for field in ("title", "name", "folder", "publisher")
        if without(getattr(source, field), withheld) != getattr(source, field)
    }
    untitled = {"untitled": True} if "title" in hidden else {}
    authors = tuple(name for name in source.authors if without(name, withheld) == name)
    return source.model_copy(update={**hidden, **untitled, "authors": authors})


def check_withheld(text: str, grounds: Grounds) -> Iterator[Finding]:
    # The message goes to the writer, so it does not say what the text is.
    if any(_repeats(text, one, grounds) for one in grounds.withheld):
        message = "This uses text that must not be used. Leave it out."
        yield Finding(check="withheld", message=message, text=text)


def _repeats(text: str, withheld: Withheld, grounds: Grounds) -> bool:
    if any(locate(telltale, text) for telltale in withheld.telltales):
        return True
    words = re.findall(r"[^\W_]+", text) if withheld.text else []
    runs = (" ".join(words[n : n + _RUN]) for n in range(len(words) - _RUN + 1))
    # A draft and its final version share most of their wording.
    return any(
        locate(run, withheld.text)
        and not any(locate(run, passage.text) for passage in grounds.passages.values())
        for run in runs
    )
