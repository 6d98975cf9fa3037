"""Runs the gate's checks on anyone's draft, with no database."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ConfigDict, ValidationError

from langgraph_app.article.brief import Brief
from langgraph_app.article.document import Block, Document, Section, Sentence
from langgraph_app.article.evidence import Passage
from langgraph_app.article.findings import Finding, Judgement, NotChecked
from langgraph_app.article.rules import Rules
from langgraph_app.audit.draft_files import read_draft
from langgraph_app.audit.drafts import ParsedDraft
from langgraph_app.audit.leniency import Leniency
from langgraph_app.audit.links import References
from langgraph_app.audit.locating import report_on
from langgraph_app.audit.reports import DraftReport
from langgraph_app.audit.searching import Finder
from langgraph_app.audit.sources import Sources
from langgraph_app.checks import gate
from langgraph_app.checks.gate import ArticleCheck, Subject
from langgraph_app.checks.grounds import Grounds
from langgraph_app.checks.phrases import plain
from langgraph_app.checks.registry import run_checks
from langgraph_app.checks.statements import statement_of
from langgraph_app.core.errors import BadInput, explain
from langgraph_app.core.types import Value
from langgraph_app.models.entailment import local_meaning

if TYPE_CHECKING:
    from langgraph_app.catalog.catalog import Catalog

Judge = Callable[[Document, Grounds], tuple[Document, tuple[Judgement, ...]]]

_OF_OUR_OWN_MARKDOWN = (gate.LINKS, gate.CITATIONS, gate.DISCLOSURES, gate.RENDERING)
"""A person's draft brings its own links, references and disclosures."""
_FIGURES_ONLY = "Meaning, since only figures, dates, quotations and names were compared."


class CheckOptions(Value):
    model_config = ConfigDict(extra="forbid")

    template: str | None = None
    """Naming one also holds the draft to its length and sections."""
    words: int | None = None
    style: str | None = None
    vertical: str | None = None
    platform: str | None = None
    language: str | None = None
    disclosures: tuple[str, ...] = ()
    strict: bool = False
    """Whether a doubtful claim fails too."""
    figures_only: bool = False
    """Run no model. Only certain mismatches are found, and nothing is called supported."""


def check_draft(
    name: str, data: bytes, sources: Sources, catalog: "Catalog", options: CheckOptions
) -> DraftReport:
    """`name` gives the draft's format: Markdown, or DOCX. It blocks, so use a thread."""
    return Checker(sources, catalog, options).check(name, data)


class Checker:
    """Checks any number of drafts against the same sources."""

    def __init__(
        self,
        sources: Sources,
        catalog: "Catalog",
        options: CheckOptions,
        judge: Judge | None = None,
        progress: Callable[[str], None] = lambda _: None,
    ) -> None:
        self._sources, self._options = sources, options
        self._judge, self._progress = judge, progress
        self._rules = _rules(catalog, options)
        documents = {document.source.id: document for document in sources.documents}
        self._finder = Finder(list(documents.values()), self._rules)
        self._grounds = replace(
            self._finder.grounds,
            meaning=None if options.figures_only else local_meaning(),
            doubts_block=options.strict,
        )
        seo_blocks = bool(options.template or options.platform)
        self._leniency = Leniency(self._grounds, seo_blocks=seo_blocks)

    def check(self, name: str, data: bytes, folder: Path | None = None) -> DraftReport:
        """`folder` is where the draft's relative links start from."""
        draft = read_draft(name, data, self._rules.language)
        references = References(draft, [one.source for one in self._sources.documents], folder)
        document, grounds = self._cited(draft, references), self._grounds
        if self._judge:
            self._progress("Asking the editor's model")
            document, judgements = self._judge(document, grounds)
            grounds = replace(grounds, judgements=judgements)
        subject = Subject.of(self._with_what_headings_rest_on(document, draft), grounds, draft.seo)
        checks = [
            *(self._adapted(check) for check in gate.CHECKS if check not in _OF_OUR_OWN_MARKDOWN),
            ArticleCheck(("links", "citations"), lambda _: references.check()),
            ArticleCheck(("disclosures",), _missing_disclosures),
            ArticleCheck(("model_review",), lambda _: (), lambda _: self._judge),
        ]
        results = run_checks(checks, subject, self._not_checked())
        findings = tuple(map(references.explained, results.findings))
        return report_on(name, draft, grounds, replace(results, findings=findings))

    def _cited(self, draft: ParsedDraft, references: References) -> Document:
        """The document with its own markers replaced by the ids of passages."""
        document, cited, last = draft.document, [], ""
        disclosures = [plain(text) for text in self._rules.disclosures]
        recent: tuple[Passage, ...] = ()
        sentences = list(document.walk())
        for n, (place, block, sentence) in enumerate(sentences):
            self._progress(f"Finding the evidence: {n / len(sentences):.0%}")
            statement = statement_of(block, sentence)
            setting = f"{document.title} {document.sections[place.section].heading} {last}"
            # A disclosure rests on the rules that ask for it, and on no passage.
            asked_for = any(plain(sentence.text) in text for text in disclosures)
            within = references.cited[place]
            found = () if asked_for else self._finder.rests_on(statement, setting, recent, within)
            cited.append(Sentence(text=sentence.text, passages=tuple(p.id for p in found)))
            recent, last = found or recent, statement
        in_order = iter(cited)
        return Document(
            title=document.title,
            sections=tuple(_with_sentences(section, in_order) for section in document.sections),
        )

    def _with_what_headings_rest_on(self, document: Document, draft: ParsedDraft) -> Document:
        """The gate holds headings to what the body cites, so a last, empty line cites for them."""
        blocks = [block for section in document.sections for block in section.blocks]
        texts = [document.title, *(section.heading for section in document.sections)]
        texts += [block.image.alt for block in blocks if block.image]
        texts += [draft.seo.title, draft.seo.description] if draft.seo else []
        ids = {p.id for text in texts if text for p in self._finder.rests_on(text)}
        empty = Block(kind="subheading", sentences=(Sentence(text="", passages=tuple(ids)),))
        last = document.sections[-1]
        longer = Section(heading=last.heading, blocks=(*last.blocks, empty))
        return document.with_sections({len(document.sections) - 1: longer})

    def _adapted(self, check: ArticleCheck) -> ArticleCheck:
        options = self._options
        if check is gate.SECTIONS and not options.template:
            return _skipped(check, "No template was named.")
        limited = options.template or options.words or self._rules.max_characters
        if check is gate.LENGTH and not limited:
            return _skipped(check, "No template or length was named.")
        return replace(check, run=lambda subject: self._leniency.apply(check.run(subject)))

    def _not_checked(self) -> Iterator[NotChecked]:
        yield from self._sources.not_checked()
        if self._options.figures_only:
            yield NotChecked(check="claim_wording", reason=_FIGURES_ONLY)


def _with_sentences(section: Section, sentences: Iterator[Sentence]) -> Section:
    blocks = tuple(
        block.model_copy(update={"sentences": tuple(next(sentences) for _ in block.sentences)})
        for block in section.blocks
    )
    return Section(heading=section.heading, blocks=blocks)


def _skipped(check: ArticleCheck, reason: str) -> ArticleCheck:
    return replace(check, run=lambda _: [NotChecked(check=n, reason=reason) for n in check.names])


def _rules(catalog: "Catalog", options: CheckOptions) -> Rules:
    given = options.model_dump(exclude={"strict", "figures_only"}, exclude_none=True)
    try:
        rules = catalog.rules_for(Brief(topic="check", **given))
    except ValidationError as error:
        raise BadInput(f"An option is not valid: {explain(error)}.") from error
    # A platform's limit always holds. The default template's length was not asked for.
    length = {} if options.template or options.words else {"min_words": 0, "max_words": 10**9}
    blocks = tuple(dict.fromkeys((*rules.blocks, "subheading", "quote", "figure")))
    return rules.model_copy(update={"uncited_cap": 1.0, "blocks": blocks, **length})


def _missing_disclosures(subject: Subject) -> Iterator[Finding]:
    body = plain(" ".join(sentence.text for _, _, sentence in subject.document.walk()))
    for disclosure in subject.rules.disclosures:
        if plain(disclosure) not in body:
            message = "This disclosure is required, and missing. Add it word for word."
            yield Finding(check="disclosures", message=message, part="whole", text=disclosure)
