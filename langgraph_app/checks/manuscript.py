"""An article as the Markdown that a person edits, and the way back.

What they left alone comes back as the very same values, evidence and all. The published
`article.md` can be read back too, though it shows fewer citations and has what code added.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import yaml

from langgraph_app.article.document import Block, Document, Place, Section, Sentence
from langgraph_app.article.evidence import Passage
from langgraph_app.article.markdown import heading, inline_markdown, labels, render, render_block
from langgraph_app.article.outputs import Article, Seo
from langgraph_app.article.review import ReviewRequest
from langgraph_app.checks.markdown import InlineText, inline_of, nodes_of, read_blocks
from langgraph_app.checks.text import nearest, terms, trigrams
from langgraph_app.core.errors import BadInput, Conflict
from langgraph_app.core.review import Decision, SectionEdit
from langgraph_app.core.types import clean_text, one_line, sha256

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode as Node

LISTING = ("title", "description", "slug")
"""The fields of the search listing that a person may change."""
MAX_WORDS = 30_000
MAX_SECTIONS = 200
_BASE = "edited_from"
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|\Z)", re.DOTALL)
_ENDED = re.compile(r"[.!?…。！？؟।][\"'”’»」)]*$")
_PASSAGES_A_CITATION = 2


def body_of(article: Article, edits: Sequence[SectionEdit] = ()) -> str:
    """With a marker on every sentence that cites. `edits` replace whole sections."""
    parts = [heading(1, article.document.title)] if article.document.title else []
    blocks, edited = dict(_block_texts(article)), {edit.section: edit for edit in edits}
    for s, section in enumerate(article.document.sections):
        edit = edited.get(s)
        title = edit.heading if edit and edit.heading is not None else section.heading
        parts += [heading(2, title)] if title else []
        own = [blocks[Place(section=s, block=b)] for b in range(len(section.blocks))]
        parts += [edit.markdown] if edit else own
    return "\n\n".join(parts) + "\n"


def with_front_matter(body: str, **fields: str) -> str:
    lines = [f"{name}: {json.dumps(text, ensure_ascii=False)}" for name, text in fields.items()]
    return "\n".join(["---", *lines, "---", "", body]) if lines else body


def manuscript_of(article: Article, seo: Seo | None) -> str:
    """The editable Markdown. Its front matter has a hash, by which a stale edit is refused."""
    listing = seo.model_dump(include={*LISTING}) if seo else {}
    return with_front_matter(body_of(article), **listing, **{_BASE: sha256(render(article, seo))})


def read_manuscript(
    markdown: str, article: Article, seo: Seo | None, passages: Sequence[Passage] = ()
) -> tuple[Document, Seo | None]:
    """Parse edited Markdown. Raises `BadInput` for anything that an article cannot hold."""
    text = re.sub(r"\r\n?", "\n", clean_text(markdown).removeprefix("\ufeff"))
    if len(text.split()) > MAX_WORDS:
        raise BadInput(f"The text has over {MAX_WORDS:,} words.", remedy="Shorten it.")
    if found := _FRONT_MATTER.match(text):
        seo = _listing(found[1] or "", article, seo)
        text = "\n" * found[0].count("\n") + text[found.end() :]
    return _Reader(article, passages).read(_own_chunks(text, article)), seo


def citable(article: Article, passages: Sequence[Passage]) -> dict[int, str]:
    """Sources by the number that cites each: the references, then what the text has not cited."""
    numbered = {reference.number: reference.source.id for reference in article.references}
    cited = {*numbered.values()}
    others = dict.fromkeys(passage.source for passage in passages if passage.source not in cited)
    return numbered | dict(enumerate(others, max(numbered, default=0) + 1))


def read_edit(request: ReviewRequest, decision: Decision) -> tuple[Document, Seo | None]:
    """The text under review as that decision leaves it."""
    if not decision.changes_text:
        return request.article.document, request.seo
    markdown = decision.markdown or body_of(request.article, decision.edits)
    passages = request.research.passages if request.research else ()
    return read_manuscript(markdown, request.article, request.seo, passages)


def _block_texts(article: Article) -> Iterator[tuple[Place, str]]:
    last, other = "", False
    for s, section in enumerate(article.document.sections):
        for b, block in enumerate(section.blocks):
            text = render_block(block, [*map(article.citations, block.sentences)])
            # Markdown joins two lists in a row, unless their bullets differ.
            other = block.kind == last and not other
            if other and block.kind in ("list", "steps"):
                text = re.sub(r"(?m)^(?:-|(\d+)\.)", lambda m: f"{m[1]})" if m[1] else "*", text)
            last = block.kind
            yield Place(section=s, block=b), text


def _listing(front_matter: str, article: Article, seo: Seo | None) -> Seo | None:
    fields, shown = _fields(front_matter), _FRONT_MATTER.match(text := render(article, seo))
    if fields.pop(_BASE, sha256(text)) != sha256(text):
        raise Conflict(
            "This edit was made from another text than the run now has.",
            remedy="Open the text again, and make your changes in that.",
        )
    before = _fields(shown[1]) if shown else {}
    changed = {name: value for name, value in fields.items() if value != before.get(name)}
    for name, value in changed.items():
        if seo is None:
            raise BadInput("This piece has no search listing.", remedy="Take out the front matter.")
        if name not in LISTING or not isinstance(value, str):
            raise BadInput(
                f"The front matter's {one_line(str(name))[:40]} cannot be changed to that.",
                remedy="Change only the title, description and slug, each to a line of text.",
            )
    return seo and seo.model_copy(update={n: one_line(str(text)) for n, text in changed.items()})


def _fields(front_matter: str) -> dict[str, object]:
    try:
        fields = yaml.load(front_matter, yaml.BaseLoader) or {}
    except (yaml.YAMLError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise BadInput(
            "The front matter cannot be read.", remedy='Write each line of it as name: "text".'
        )
    return fields


@dataclass(frozen=True)
class _Chunk:
    """One heading or block, as it was typed."""

    node: "Node"
    text: str

    def refusal(self, cause: str, remedy: str) -> BadInput:
        return BadInput(f"{cause} It is in “{one_line(self.text)[:60]}”.", remedy=remedy)


def _chunks(markdown: str) -> list[_Chunk]:
    lines = markdown.split("\n")
    return [_Chunk(n, "\n".join(lines[slice(*n.map)]).strip()) for n in nodes_of(markdown) if n.map]


def _own_chunks(markdown: str, article: Article) -> list[_Chunk]:
    """Without the contents list, disclosures and references, which code adds again."""
    chunks, (contents, references) = _chunks(markdown), labels(article.language)
    texts = [chunk.text for chunk in chunks]
    if article.listed and f"## {references}" in texts[-3:]:
        start = len(texts) - 1 - texts[::-1].index(f"## {references}")
        if not any(section.heading == references for section in article.document.sections):
            _require_unchanged(chunks[start + 1 :], render(article))
            del chunks[start:]
    if article.contents and f"**{contents}**" in texts[:2]:
        start = texts.index(f"**{contents}**")
        listed = re.fullmatch(r"(?:[-*] \[.*\]\(#.*\)\n?)+", "".join(texts[start + 1 : start + 2]))
        del chunks[start : start + (2 if listed else 1)]
    return [chunk for chunk in chunks if not _is_disclosure(chunk, article)]


def _require_unchanged(references: Sequence[_Chunk], published: str) -> None:
    for chunk in references:
        if any(line.partition(" ")[2] not in published for line in chunk.text.splitlines()):
            raise chunk.refusal(
                "The references are made from the citations, and cannot be edited.",
                "Put them back as they were, or take the list out.",
            )


def _is_disclosure(chunk: _Chunk, article: Article) -> bool:
    if chunk.node.type != "blockquote":
        return False
    text, disclosures = inline_of(chunk.node).text, [*map(one_line, article.disclosures)]
    if text not in disclosures and nearest(text, [*map(trigrams, disclosures)], 0.8) is not None:
        raise chunk.refusal("A disclosure is added word for word.", "Put it back as it was.")
    return text in disclosures


@dataclass(frozen=True)
class _Old:
    sentence: Sentence
    place: Place
    markers: Sequence[set[int]]
    """The sets of markers that mean its citations are unchanged."""


class _Reader:
    def __init__(self, article: Article, passages: Sequence[Passage]) -> None:
        self.article, self.passages = article, passages
        self.sources, sections = citable(article, passages), article.document.sections
        self.blocks = {
            Place(section=s, block=b): block
            for s, section in enumerate(sections)
            for b, block in enumerate(section.blocks)
        }
        self.has_caption = any(block.image and block.sentences for block in self.blocks.values())
        self.unused = dict(self.blocks)
        self.by_text = defaultdict[str, list[Place]](list)
        for place, text in _block_texts(article):
            block = self.blocks[place]
            for form in {text, render_block(block, article.markers_in(block))}:
                self.by_text[form.strip()].append(place)
        self.old = defaultdict[str, list[_Old]](list)
        """By their text, the sentences of the blocks that did not come back whole."""
        self.openings = defaultdict[str, list[str]](list)
        """Those texts by their first word, the longest first."""

    def read(self, chunks: list[_Chunk]) -> Document:
        titled = chunks and chunks[0].node.tag == "h1"
        title = self._heading(chunks.pop(0)) if titled else ""
        untouched = [self._untouched(chunk) for chunk in chunks]
        opened = {text.strip() for _, text in _block_texts(self.article)}
        self._index_the_rest(any(c.text in self.by_text and c.text not in opened for c in chunks))
        sections: list[tuple[str, list[Block]]] = []
        for chunk, place in zip(chunks, untouched, strict=True):
            if chunk.node.tag in ("h1", "h2"):
                sections.append((self._heading(chunk), []))
                continue
            for block, origin in [(self.blocks[place], place)] if place else self._edited(chunk):
                if not sections or (sections[-1][1] and self._opens_a_section(origin)):
                    sections.append(("", []))
                self._append(sections[-1][1], block)
        if not 0 < len(sections) <= MAX_SECTIONS:
            raise BadInput(
                f"The text has {len(sections)} sections.", remedy=f"Give it 1 to {MAX_SECTIONS}."
            )
        made = (Section(heading=name, blocks=tuple(blocks)) for name, blocks in sections)
        return Document(title=title, sections=tuple(made))

    def _untouched(self, chunk: _Chunk) -> Place | None:
        place = next((p for p in self.by_text.get(chunk.text, ()) if p in self.unused), None)
        if place:
            del self.unused[place]
        return place

    def _index_the_rest(self, as_published: bool) -> None:
        for place, block in self.unused.items():
            shown = [{*numbers} for numbers in self.article.markers_in(block)]
            # A published block's marker is for all its sentences, so where it ends up says nothing.
            shared = [set(), *shown] if as_published else []
            for sentence, own in zip(block.sentences, shown, strict=True):
                markers = [{*self.article.citations(sentence)}, own, *shared]
                self.old[one_line(sentence.text)].append(_Old(sentence, place, markers))
        for text in sorted(self.old, key=len, reverse=True):
            self.openings[text.partition(" ")[0]].append(text)
        self.candidates = [old for same in self.old.values() for old in same]
        self.letters = [trigrams(old.sentence.text) for old in self.candidates]

    def _heading(self, chunk: _Chunk) -> str:
        _refuse_what_would_be_lost(chunk)
        return inline_of(chunk.node).text.strip()

    def _opens_a_section(self, origin: Place | None) -> bool:
        """Markdown cannot show where a section without a heading begins."""
        sections = self.article.document.sections
        return origin is not None and origin.block == 0 and not sections[origin.section].heading

    def _append(self, blocks: list[Block], block: Block) -> None:
        last = blocks[-1] if blocks else None
        bare_figure = last and last.image and not last.sentences
        if last and bare_figure and self.has_caption and block.kind == "paragraph":
            blocks[-1] = last.model_copy(update={"sentences": block.sentences})
        else:
            blocks.append(block)

    def _edited(self, chunk: _Chunk) -> Iterator[tuple[Block, Place | None]]:
        """Each block, with the place of the old one that its first sentence came from."""
        _refuse_what_would_be_lost(chunk)
        paragraphs = iter(chunk.node.children if chunk.node.tag == "blockquote" else [chunk.node])
        for part in read_blocks([chunk.node], self.article.language):
            block, typed = part.block, list(part.block.sentences)
            if block.image:
                yield self._figure(block, chunk), None
                continue
            if block.kind in ("paragraph", "quote"):
                typed = self._split(inline_of(next(paragraphs)))
            bound = [self._bound(sentence) for sentence in typed if sentence.text]
            if bound or block.code:
                sentences = tuple(sentence for sentence, _ in bound)
                origin = next((place for _, place in bound if place), None)
                yield block.model_copy(update={"sentences": sentences}), origin

    def _figure(self, block: Block, chunk: _Chunk) -> Block:
        """An unknown image is kept without pixels, which the gate then reports."""
        assert block.image
        for image in (old.image for old in self.blocks.values() if old.image):
            if image.filename != block.image.filename:
                continue
            if block.image.alt != one_line(image.alt):
                if image.drawn_from:
                    cause = "A chart's description is made from its data."
                    raise chunk.refusal(cause, "Put it back as it was, or take the chart out.")
                image = image.model_copy(update={"alt": block.image.alt})
            return block.model_copy(update={"image": image})
        return block

    def _split(self, inline: InlineText) -> list[Sentence]:
        """A sentence that was there before keeps its bounds, whatever the splitter makes of it."""
        text, cuts, position = inline.text, {0}, 0
        for sentence, _ in inline.sentences(self.article.language):
            cuts.add(position := text.index(sentence.text, position))
            position += len(sentence.text)
        marked, whole_until = {n + 1 for n, _ in inline.markers}, 0
        for word in re.finditer(r"\S+", text):
            start = word.start()
            after_an_end = _ENDED.search(text[max(0, start - 5) : start].rstrip())
            may_begin = start in cuts or start in marked or after_an_end
            if start >= whole_until and may_begin and (end := self._known_end(text, start)):
                cuts.difference_update(range(start, end))
                cuts.update((start, end + 1))
                whole_until = end
        starts = sorted(n for n in cuts if n < len(text))
        return [inline.sentence(start, end)[0] for start, end in pairwise([*starts, len(text)])]

    def _known_at(self, text: str, start: int) -> Iterator[int]:
        for known in self.openings.get(text[start : start + 200].partition(" ")[0], ()):
            end = start + len(known)
            if text.startswith(known, start) and text[end : end + 1] in ("", " "):
                yield end

    def _known_end(self, text: str, start: int) -> int | None:
        """Where an old sentence that begins there ends, unless the person has made it go on."""
        for end in self._known_at(text, start):
            ended = _ENDED.search(text[start:end]) and not text[end + 1 : end + 2].islower()
            if ended or end == len(text) or any(self._known_at(text, end + 1)):
                return end
        return None

    def _bound(self, typed: Sentence) -> tuple[Sentence, Place | None]:
        """`typed.passages` are reference numbers. They become the ids of passages."""
        numbers, same = {*typed.passages}, self.old.get(typed.text, [])
        old = next((each for each in same if numbers in each.markers), same[0] if same else None)
        if old is None and (n := nearest(typed.text, self.letters)) is not None:
            old = self.candidates[n]
        if old and same[1:]:
            same.remove(old)
        if old and numbers in old.markers:
            if inline_markdown(typed) == inline_markdown(old.sentence):
                return old.sentence, old.place
            words = {"text": typed.text, "marks": typed.marks}
            return old.sentence.model_copy(update=words), old.place
        had = old.sentence if old else Sentence(text="")
        cited = {number: self._passages(number, typed.text, had) for number in typed.passages}
        # A number that leads nowhere stays in the text, where the gate points it out.
        dangling = "".join(f" [{number}]" for number, ids in cited.items() if not ids)
        sentence = Sentence(
            text=typed.text + dangling,
            passages=tuple(sorted({n for ids in cited.values() for n in ids})),
            marks=typed.marks,
            workings=had.workings,
        )
        return sentence, old.place if old else None

    def _passages(self, number: int, text: str, had: Sentence) -> Sequence[int]:
        """A reference is a whole document, so its passages nearest to the sentence are cited."""
        own = [p for p in self.passages if p.source == self.sources.get(number)]
        cited = next((r.passages for r in self.article.references if r.number == number), ())
        if kept := [n for n in had.passages if n in cited]:
            return kept
        wanted = {*terms(text)}
        shared = {passage.id: len(wanted & {*terms(passage.text)}) for passage in own}
        ranked = sorted(shared, key=lambda n: -shared[n])[:_PASSAGES_A_CITATION]
        return [n for n in ranked if shared[n]] or cited or ranked


def _refuse_what_would_be_lost(chunk: _Chunk) -> None:
    for node in chunk.node.walk():
        inside = {inner.type for child in node.children for inner in child.walk()}
        if node.type == "hr":
            raise chunk.refusal("An article cannot hold a rule.", "Take it out, or use a heading.")
        if node.tag in ("h4", "h5", "h6"):
            raise chunk.refusal("An article has two levels of heading.", "Use ## or ###.")
        if node.type in ("heading", "table") and inside & {"strong", "em", "link"}:
            raise chunk.refusal(
                f"A {node.type} cannot hold bold, italics or links.", "Write it as plain text."
            )
        if node.type == "heading" and inline_of(node).markers:
            raise chunk.refusal("A heading cannot cite.", "Move the marker to a sentence.")
        nested = any(child.type != "paragraph" for child in node.children)
        if node.type in ("list_item", "blockquote") and nested:
            raise chunk.refusal(
                "A list or a quotation cannot hold another block.", "Put that one after it."
            )
