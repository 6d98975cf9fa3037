"""Keeps withheld text from the writer, and out of the article."""

import re
from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import unquote

from langgraph_app.article.document import Place
from langgraph_app.article.evidence import Computation, Passage, Source, Withheld
from langgraph_app.article.findings import Finding, Part
from langgraph_app.article.markdown import describe
from langgraph_app.checks.context import CheckContext, Subject, labels_of
from langgraph_app.checks.text import locate, split_sentences

GAP = "[…]"
_RUN = 8
"""Words in a row that count as repeating withheld text."""
_LATER_THOUSANDS = re.compile(r"(?<=\d[.,])\d{3}")
_SQL_STRING = re.compile(r"'((?:[^']|'')*)'")


def kept_out(phrases: Iterable[str]) -> tuple[Withheld, ...]:
    """What a brief's `keep_out` asks for."""
    reason = "The brief keeps it out."
    return tuple(Withheld(reason=reason, telltales=(text,), secret=True) for text in phrases)


def _has(text: str, telltale: str) -> bool:
    """Not as the last digits of a larger figure: "£3,120" gives nothing away about "£120"."""
    while span := locate(telltale, text):
        if not _LATER_THOUSANDS.fullmatch(text, *span):
            return True
        text = text[span[1] :]
    return False


def without(text: str, withheld: Sequence[Withheld]) -> str:
    """`text`, with each sentence or row that reveals a secret replaced by `GAP`."""
    secrets = [telltale for one in withheld if one.secret for telltale in one.telltales]

    def tells(part: str) -> bool:
        return any(_has(part, secret) for secret in secrets)

    if not tells(text):
        return text
    lines = ([GAP if tells(s) else s for s in split_sentences(x)] for x in text.split("\n"))
    rest = "\n".join(map(" ".join, lines))
    return GAP if tells(rest) else rest


def redacted(passage: Passage, withheld: Sequence[Withheld]) -> Passage | None:
    """The passage without withheld text, or None if none of it may be shown."""
    if any(one.source == passage.source and not one.text for one in withheld):
        return None
    text = _cleared(passage.text, [passage.source], withheld)
    # What stands under a secret heading is about the secret.
    title, *headings = passage.context.split(" > ")
    if not re.search(r"\w", text) or any(without(h, withheld) != h for h in headings):
        return None
    context = " > ".join((without(title, withheld), *headings))
    update = {"text": text, "context": context, "query": redacted_query(passage.query, withheld)}
    same = all(getattr(passage, field) == value for field, value in update.items())
    return passage if same else passage.model_copy(update=update)


def _cleared(text: str, sources: Sequence[str], withheld: Sequence[Withheld]) -> str:
    for one in (one for one in withheld if one.text and one.source in sources):
        while span := locate(one.text, text):
            text = f"{text[: span[0]]}{GAP}{text[span[1] :]}"
    return without(text, withheld)


def redacted_query(sql: str, withheld: Sequence[Withheld]) -> str:
    """A query may name a secret to filter it out. The rest stays, for the editor to check."""
    sources = [one.source for one in withheld]
    sql = _SQL_STRING.sub(lambda found: f"'{_cleared(found[1], sources, withheld)}'", sql)
    return without(sql, withheld)


def redacted_result(result: Computation, withheld: Sequence[Withheld]) -> Computation:
    """The record keeps a result's cells as well as its passage."""

    def cleared(text: str) -> str:
        return _cleared(text, result.sources, withheld)

    rows = tuple(tuple(cleared(c) if isinstance(c, str) else c for c in r) for r in result.rows)
    sql, columns = redacted_query(result.sql, withheld), tuple(map(cleared, result.columns))
    return result.model_copy(update={"sql": sql, "columns": columns, "rows": rows})


def redacted_card(source: Source, withheld: Sequence[Withheld]) -> Source:
    hidden = {
        field: GAP
        for field in ("title", "name", "folder", "publisher")
        if without(getattr(source, field), withheld) != getattr(source, field)
    }
    untitled = {"untitled": True} if "title" in hidden else {}
    authors = tuple(name for name in source.authors if without(name, withheld) == name)
    return source.model_copy(update={**hidden, **untitled, "authors": authors})


def check_withheld(subject: Subject) -> Iterator[Finding]:
    # The message goes to the writer, so it does not say what the text is.
    message, context = "This uses text that must not be used. Leave it out.", subject.context
    for text, part, place, addresses in _visible_texts(subject):
        shown = filter(None, (text, *map(unquote, addresses)))
        if any(_repeats(words, one, context) for words in shown for one in context.withheld):
            yield Finding(check="withheld", message=message, part=part, place=place, text=text)


def _visible_texts(subject: Subject) -> Iterator[tuple[str, Part, Place | None, list[str]]]:
    """Each text that a reader sees, its position, and the addresses that it links to."""
    yield from ((*label, []) for label in labels_of(subject.document))
    for place, _, sentence in subject.document.walk():
        yield sentence.text, "body", place, [mark.url for mark in sentence.marks]
    for s, section in enumerate(subject.document.sections):
        for b, block in enumerate(section.blocks):
            place = Place(section=s, block=b)
            yield block.code, "body", place, []
            if block.image:
                yield block.image.alt, "alt", place, [block.image.filename]
    for reference in subject.article.listed:
        yield describe(reference), "reference", None, [reference.source.url or ""]
    if seo := subject.seo:
        for text in (seo.title, seo.description, seo.slug, *seo.keywords):
            yield text, "seo", None, []


def _repeats(text: str, withheld: Withheld, context: CheckContext) -> bool:
    if any(_has(text, telltale) for telltale in withheld.telltales):
        return True
    words = re.findall(r"[^\W_]+", text) if withheld.text else []
    runs = (" ".join(words[n : n + _RUN]) for n in range(len(words) - _RUN + 1))
    # A draft and its final version share most of their wording.
    return any(
        locate(run, withheld.text)
        and not any(locate(run, passage.text) for passage in context.passages.values())
        for run in runs
    )
