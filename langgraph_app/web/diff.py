"""What differs between two texts of one article or page: words, form, citations and order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby
from typing import Literal, NamedTuple

from langgraph_app.article.document import Section
from langgraph_app.article.markdown import describe, inline_markdown
from langgraph_app.article.outputs import Article, Seo
from langgraph_app.checks.text import counterparts
from langgraph_app.core.types import sha256
from langgraph_app.pages.page import Page

Mark = Literal["same", "del", "ins"]
_ALIKE = 0.5
"""Below this, a comparison word by word is harder to read than the two texts whole."""
_CONTEXT_WORDS = 6
_FORMS = {"steps": "numbered list", "quote": "quotation", "code": "code block"}


class _DiffLine(NamedTuple):
    key: str
    text: str
    """Empty for the line that marks where a block begins."""
    passages: tuple[int, ...] = ()
    form: str = ""


@dataclass(frozen=True)
class Difference:
    where: str
    keys: Sequence[str]
    """Of the new statements. Empty if text was only taken out."""
    pieces: Sequence[tuple[Mark, str]]
    remark: str = ""
    """What changed that the words do not show."""


def changes_between(
    old: Article, new: Article, old_seo: Seo | None = None, new_seo: Seo | None = None
) -> list[Difference]:
    titles = [[_DiffLine("title", article.document.title)] for article in (old, new)]
    found = [*_compared("Title", *titles), *_in_sections(old, new)]
    found += _compared("Search listing", _listing(old_seo), _listing(new_seo))
    # References follow from citations, so they are worth showing only where nothing else changed.
    references = [[_DiffLine("", describe(r)) for r in article.listed] for article in (old, new)]
    return found or list(_compared("References", *references))


def page_changes(old: Page, new: Page) -> list[Difference]:
    def lines(page: Page) -> dict[str, list[_DiffLine]]:
        return {
            section.id: [
                *(_DiffLine("", text) for text in section.lines()),
                *(_DiffLine("", f"Photo: {picture.alt}") for picture in section.pictures),
                *([_DiffLine("", section.custom.html)] if section.custom else []),
            ]
            for section in page.sections
        } | {"name": [_DiffLine("", page.name)]}

    before, after = lines(old), lines(new)
    found = [
        change
        for id in {**before, **after}
        for change in _compared(id.capitalize(), before.get(id, []), after.get(id, []))
    ]
    return found or ([Difference("The page", (), (), "its design changed")] if old != new else [])


def line_changes(where: str, old: Sequence[str], new: Sequence[str]) -> list[Difference]:
    return list(
        _compared(where, *([_DiffLine("", text) for text in side if text] for side in (old, new)))
    )


def _in_sections(old: Article, new: Article) -> Iterator[Difference]:
    before, sources = old.document.sections, counterparts(old.document, new.document)
    kept = [was for was in sources if was is not None]
    runs = SequenceMatcher(None, sorted(kept), kept, autojunk=False).get_matching_blocks()
    in_order = {was for run in runs for was in kept[run.b : run.b + run.size]}
    for s, (section, was) in enumerate(zip(new.document.sections, sources, strict=True)):
        where = section.heading or f"Section {s + 1}"
        if was is not None and was not in in_order:
            yield Difference(where, [str(s)], (), f"moved from section {was + 1} to {s + 1}")
        yield from _compared(
            where, [] if was is None else _lines(s, before[was]), _lines(s, section)
        )
    for was in sorted({*range(len(before))} - {*kept}):
        yield from _compared(
            before[was].heading or f"Section {was + 1}", _lines(was, before[was]), []
        )


def _listing(seo: Seo | None) -> list[_DiffLine]:
    fields = (
        {"seo-title": seo.title, "description": seo.description, "": f"/{seo.slug}"} if seo else {}
    )
    return [_DiffLine(key, text) for key, text in fields.items()]


def _lines(s: int, section: Section) -> list[_DiffLine]:
    lines = [_DiffLine(str(s), section.heading)] if section.heading else []
    for b, block in enumerate(section.blocks):
        form, image = _FORMS.get(block.kind, block.kind), block.image
        lines.append(_DiffLine("", "", form=form))
        picture = image and f"Figure {sha256(image.png_base64)[:6]}: {image.alt}"
        if fixed := picture or f"{block.language} {block.code}".strip() or " | ".join(block.header):
            lines.append(_DiffLine(f"{s}-{b}", fixed, form=form))
        lines += [
            _DiffLine(
                f"{s}-{b}-{n}", inline_markdown(one) if one.marks else one.text, one.passages, form
            )
            for n, one in enumerate(block.sentences)
        ]
    return lines


def _compared(where: str, old: list[_DiffLine], new: list[_DiffLine]) -> Iterator[Difference]:
    matcher = SequenceMatcher(None, [x[1:] for x in old], [x[1:] for x in new], autojunk=False)
    for kind, a, b, c, d in matcher.get_opcodes():
        if kind == "equal":
            continue
        before, after = _words(old[a:b]), _words(new[c:d])
        if before or after:
            keys, remark = [line.key for line in new[c:d] if line.text], _remark(old[a:b], new[c:d])
            yield Difference(where, keys, _pieces(before, after), remark)
        else:
            remark = (
                "a break was added before this" if d > c else "this was joined to what precedes"
            )
            yield Difference(where, (), [("same", line.text) for line in new[d : d + 1]], remark)


def _remark(old: list[_DiffLine], new: list[_DiffLine]) -> str:
    was, now = (
        [form for form, _ in groupby(x.form for x in side if x.form)] for side in (old, new)
    )
    if was and now and was != now:
        return f"{' and '.join(was)} became {' and '.join(now)}"
    return "its citations or spacing changed" if _words(old) == _words(new) else ""


def _words(lines: list[_DiffLine]) -> list[str]:
    return [word for line in lines for word in line.text.split()]


def _pieces(old: list[str], new: list[str]) -> list[tuple[Mark, str]]:
    matcher = SequenceMatcher(None, old, new)
    whole = [("replace", 0, len(old), 0, len(new))]
    pieces: list[tuple[Mark, list[str]]] = []
    for kind, a, b, c, d in matcher.get_opcodes() if matcher.ratio() >= _ALIKE else whole:
        pieces += (
            [("same", new[c:d])] if kind == "equal" else [("del", old[a:b]), ("ins", new[c:d])]
        )
    return [(mark, " ".join(_shortened(mark, words))) for mark, words in pieces if words]


def _shortened(mark: Mark, words: list[str]) -> list[str]:
    """Only the ends of a long unchanged stretch, so that the change itself stays in view."""
    if mark != "same" or len(words) <= 3 * _CONTEXT_WORDS:
        return words
    return [*words[:_CONTEXT_WORDS], "…", *words[-_CONTEXT_WORDS:]]
