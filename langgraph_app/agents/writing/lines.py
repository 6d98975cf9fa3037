"""A piece as the lines that a model rules on or rewrites, and the way back."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from langgraph_app.article.document import Document, Place, Section, Sentence
from langgraph_app.article.findings import Finding
from langgraph_app.article.markdown import inline_markdown
from langgraph_app.article.outputs import Plan
from langgraph_app.checks.support import statement_of

_OF_THE_PLAN = ("search title", "search description", "chart title")


@dataclass(frozen=True)
class Line:
    kind: str
    """`title`, `heading`, one of `_OF_THE_PLAN`, or the kind of its block."""
    sentence: Sentence
    place: Place | None = None
    shown: str = ""

    @property
    def in_body(self) -> bool:
        return self.place is not None and self.place.sentence is not None

    @property
    def section(self) -> int | None:
        return self.place.section if self.place else None

    @property
    def cites(self) -> bool:
        return self.in_body and self.kind != "subheading"

    @property
    def key(self) -> tuple[str, tuple[int, ...]]:
        """What a judgement of it is bound to."""
        return self.sentence.text, self.sentence.passages

    def has(self, finding: Finding) -> bool:
        if self.kind == "title":
            return finding.part == "title"
        if self.kind in _OF_THE_PLAN:
            return finding.part == "seo" and finding.text == self.sentence.text
        return finding.place == self.place and (self.in_body or finding.part == "heading")


def lines_of(document: Document, plan: Plan | None = None) -> Iterator[Line]:
    if document.title:
        yield Line("title", Sentence(text=document.title), shown=document.title)
    for s, section in enumerate(document.sections):
        if section.heading:
            yield Line("heading", Sentence(text=section.heading), Place(section=s), section.heading)
        for b, block in enumerate(section.blocks):
            for n, sentence in enumerate(block.sentences):
                text = inline_markdown(sentence) if sentence.marks else sentence.text
                if block.kind == "table":
                    text = f"{text} (that is: {statement_of(block, sentence)})"
                yield Line(block.kind, sentence, Place(section=s, block=b, sentence=n), text)
    if plan:
        texts = (plan.search_title, plan.description, plan.chart.title if plan.chart else "")
        for kind, text in zip(_OF_THE_PLAN, texts, strict=True):
            if text:
                yield Line(kind, Sentence(text=text), shown=text)


def changed(document: Document, changes: Mapping[Line, Sequence[Sentence]]) -> Document:
    """Each line gives way to none, one or several sentences. A title or heading always stays."""
    for line, new in changes.items():
        if new and line.kind == "title":
            document = Document(title=new[0].text, sections=document.sections)
        elif new and line.kind == "heading" and line.place:
            blocks = document.sections[line.place.section].blocks
            section = Section(heading=new[0].text, blocks=blocks)
            document = document.with_sections({line.place.section: section})
    body = {line.place: new for line, new in changes.items() if line.place and line.in_body}
    return document.with_sentences(body)


def changed_plan(plan: Plan, changes: Mapping[Line, Sequence[Sentence]]) -> Plan:
    for line, new in changes.items():
        text = new[0].text if new else ""
        if line.kind == "chart title" and plan.chart:
            chart = plan.chart.model_copy(update={"title": text}) if text else None
            plan = plan.model_copy(update={"chart": chart})
        elif line.kind in _OF_THE_PLAN:
            field = "search_title" if line.kind == "search title" else "description"
            plan = plan.model_copy(update={field: text})
    return plan
