"""Runs the gate's checks on anyone's draft, with no database."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ConfigDict, ValidationError

from langgraph_app.article.brief import Brief
from langgraph_app.article.document import Block, Document, Section, Sentence, count_words
from langgraph_app.article.evidence import Passage
from langgraph_app.article.findings import (
    Claim,
    Finding,
    Judgement,
    NotChecked,
    count_standings,
    standing_of,
)
from langgraph_app.article.rules import Rules
from langgraph_app.audit.drafts import LABEL_WORDS, ParsedDraft, read_draft
from langgraph_app.audit.links import References
from langgraph_app.audit.markup import Waiver
from langgraph_app.audit.reports import DraftClaim, DraftFinding, DraftReport, LineFinding
from langgraph_app.audit.sources import EvidenceFinder, Sources
from langgraph_app.checks.claims.entailment import UNREAD
from langgraph_app.checks.context import CheckContext, Result, Results, Subject
from langgraph_app.checks.gate import CHECKS, ArticleCheck, checks_named, run_checks
from langgraph_app.checks.house_rules import plain
from langgraph_app.checks.support import statement_of
from langgraph_app.checks.text import split_sentences, terms
from langgraph_app.core.errors import BadInput, explain
from langgraph_app.core.types import Value
from langgraph_app.models.entailment import local_meaning

if TYPE_CHECKING:
    from langgraph_app.catalog.catalog import Catalog

Judge = Callable[[Document, CheckContext], tuple[Document, tuple[Judgement, ...]]]
_RENDERER_CHECKS = checks_named("citations", "disclosures", "rendering")
"""A person's draft brings its own references and disclosures."""
_FIGURES_ONLY = "Meaning, since only figures, dates, quotations and names were compared."
_NOT_FOUND = "No support was found for this."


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
        self._finder = EvidenceFinder(list(documents.values()), self._rules)
        self._grounds = replace(
            self._finder.context,
            meaning=None if options.figures_only else local_meaning(),
            doubts_block=options.strict,
        )
        seo_blocks = bool(options.template or options.platform)
        self._filter = _DraftFilter(self._grounds, seo_blocks=seo_blocks)

    def check(self, name: str, data: bytes, folder: Path | None = None) -> DraftReport:
        """`folder` is where the draft's relative links start from."""
        draft = read_draft(name, data, self._rules.language)
        references = References(draft, [one.source for one in self._sources.documents], folder)
        document, context = self._cited(draft, references), self._grounds
        if self._judge:
            self._progress("Asking the editor's model")
            document, judgements = self._judge(document, context)
            context = replace(context, judgements=judgements)
        subject = Subject.of(self._with_heading_evidence(document, draft), context, draft.seo)
        checks = [
            *(self._adapted(check) for check in CHECKS if check not in _RENDERER_CHECKS),
            ArticleCheck(("links", "citations"), lambda _: references.check()),
            ArticleCheck(("disclosures",), _missing_disclosures),
            ArticleCheck(("model_review",), lambda _: (), lambda _: self._judge),
        ]
        results = run_checks(checks, subject, self._not_checked())
        findings = list(map(references.explained, results.findings))
        return report_on(name, draft, context, replace(results, findings=findings))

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
            found = () if asked_for else self._finder.find(statement, setting, recent, within)
            cited.append(Sentence(text=sentence.text, passages=tuple(p.id for p in found)))
            recent, last = found or recent, statement
        in_order = iter(cited)
        return Document(
            title=document.title,
            sections=tuple(_with_sentences(section, in_order) for section in document.sections),
        )

    def _with_heading_evidence(self, document: Document, draft: ParsedDraft) -> Document:
        """Adds an empty last line that cites the headings' evidence, for the gate to see."""
        blocks = [block for section in document.sections for block in section.blocks]
        texts = [document.title, *(section.heading for section in document.sections)]
        texts += [block.image.alt for block in blocks if block.image]
        texts += [draft.seo.title, draft.seo.description] if draft.seo else []
        ids = {p.id for text in texts if text for p in self._finder.find(text)}
        empty = Block(kind="subheading", sentences=(Sentence(text="", passages=tuple(ids)),))
        last = document.sections[-1]
        longer = Section(heading=last.heading, blocks=(*last.blocks, empty))
        return document.with_sections({len(document.sections) - 1: longer})

    def _adapted(self, check: ArticleCheck) -> ArticleCheck:
        options = self._options
        if "sections" in check.names and not options.template:
            return _skipped(check, "No template was named.")
        limited = options.template or options.words or self._rules.max_characters
        if "length" in check.names and not limited:
            return _skipped(check, "No template or length was named.")
        return replace(check, run=lambda subject: self._filter.apply(check.run(subject)))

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


def report_on(
    name: str, draft: ParsedDraft, context: CheckContext, results: Results
) -> DraftReport:
    claims = [claim for claim in results.claims if claim.text and _lines(claim, draft)]
    sources = {(claim.place, claim.quote): _source(claim, context) for claim in claims}
    waivers = _Waivers(draft.waivers)
    found: dict[str, list[DraftFinding]] = {"findings": [], "notes": [], "waived": []}
    for finding in results.findings:
        if lines := _lines(finding, draft):
            waiver = waivers.covering(finding, lines)
            found["waived" if waiver else "findings" if finding.blocking else "notes"].append(
                DraftFinding(
                    line=lines.start,
                    source=sources.get((finding.place, finding.quote), ""),
                    waiver=waiver.reason if waiver else None,
                    **finding.model_dump(include={"check", "message", "text", "quote"}),
                )
            )
    message = "A comment waives this line, and there is nothing to waive."
    found["notes"] += [
        DraftFinding(line=waiver.line, check="waiver", message=message) for waiver in waivers.unused
    ]
    located = [
        DraftClaim(
            line=_lines(claim, draft).start,
            standing=standing_of(claim),
            source=_source(claim, context),
            **claim.model_dump(include={"text", "verdict", "settled_by", "quote", "reasons"}),
        )
        for claim in claims
    ]
    return DraftReport(
        file=name,
        passed=not found["findings"],
        words=draft.document.words,
        claims=tuple(sorted(located, key=lambda claim: claim.line)),
        standings=tuple(count_standings(claims)),
        checker=results.checker(context.meaning),
        checks_run=results.checks_run,
        checks_not_run=results.checks_not_run,
        **{kind: tuple(sorted(each, key=lambda f: f.line)) for kind, each in found.items()},
    )


def _lines(item: Finding | Claim, draft: ParsedDraft) -> range:
    """Empty for a place that the draft does not have."""
    if item.place:
        return draft.lines.get(item.place, range(0))
    if isinstance(item, LineFinding):
        line = item.line
    elif item.part == "seo":
        line = draft.seo_lines.get(item.text, 1)
    else:
        line = draft.title_line if item.part == "title" else 1
    return range(line, line + 1)


def _source(claim: Claim, context: CheckContext) -> str:
    if claim.passage is None:
        return ""
    passage = context.passages[claim.passage]
    return ", ".join(filter(None, [context.sources[passage.source].name, passage.locator]))


class _Waivers:
    def __init__(self, waivers: list[Waiver]) -> None:
        self.unused = dict.fromkeys(waivers)
        self._all = waivers
        self._by_line: dict[int, list[Waiver]] = defaultdict(list)
        for waiver in waivers:
            self._by_line[waiver.line].append(waiver)

    def covering(self, finding: Finding, lines: range) -> Waiver | None:
        """The waiver for a finding. One about the whole draft must be waived by name."""
        if finding.part == "whole":
            fitting = [waiver for waiver in self._all if finding.check in waiver.checks]
        else:
            named = {finding.check, "claims"} if finding.check == "weak" else {finding.check}
            near = (waiver for line in lines for waiver in self._by_line[line])
            fitting = [w for w in near if not w.checks or named & {*w.checks}]
        for waiver in fitting:
            self.unused.pop(waiver, None)
        return fitting[0] if fitting else None


@dataclass(frozen=True)
class _DraftFilter:
    context: CheckContext
    seo_blocks: bool
    """Whether the lengths of the title and description were asked for."""

    def apply(self, results: Iterable[Result]) -> Iterator[Result]:
        found = list(results)
        claims = {(claim.place, claim.text): claim for claim in found if isinstance(claim, Claim)}
        for result in found:
            if isinstance(result, Claim):
                yield self._claim(result)
            elif isinstance(result, NotChecked):
                yield result
            elif result.check == "claims":
                yield from self._finding_on(claims[result.place, result.text], result)
            elif result.check == "code_not_parsed":
                yield NotChecked(check=result.check, reason=result.message)
            elif result.check == "seo" and result.text:
                yield result.model_copy(update={"blocking": self.seo_blocks})
            elif _is_a_fault(result):
                yield result

    def _claim(self, claim: Claim) -> Claim:
        if self._is_unrelated(claim):
            doubt = {"standing": "doubtful", "verdict": "weak", "reasons": (_NOT_FOUND,)}
            return claim.model_copy(update=doubt)
        if self._is_unread(claim):
            unchecked = {"standing": "unchecked", "verdict": "weak", "settled_by": "code"}
            return claim.model_copy(update={**unchecked, "reasons": (UNREAD,)})
        return claim

    def _finding_on(self, claim: Claim, finding: Finding) -> Iterator[Finding]:
        if self._is_unrelated(claim):
            doubt = {"check": "weak", "message": _NOT_FOUND, "blocking": self.context.doubts_block}
            yield finding.model_copy(update=doubt)
        elif claim.standing != "doubtful":
            yield finding
        elif not self._is_unread(claim):
            yield finding.model_copy(update={"check": "weak"})

    def _is_unread(self, claim: Claim) -> bool:
        """Whether it passed with no model. `--figures-only` calls nothing supported."""
        unopposed = claim.standing in ("supported", "computed") or claim.reasons == (UNREAD,)
        return self.context.meaning is None and unopposed

    def _is_unrelated(self, claim: Claim) -> bool:
        """Whether the contradiction is with a passage that shares only one word."""
        if (claim.standing, claim.settled_by) != ("blocked", "local_model"):
            return False
        own, passage = set(terms(claim.text)), self.context.passages.get(claim.passage or 0)
        sentences = [claim.quote, *(split_sentences(passage.text, "en") if passage else ())]
        return len(own) > 2 and all(len(own.intersection(terms(s))) <= 1 for s in sentences)


def _is_a_fault(finding: Finding) -> bool:
    if finding.check == "truncated":
        # A lead-in may be to a picture or an embed.
        return count_words(finding.text) > LABEL_WORDS and not finding.text.endswith(":")
    if finding.check == "copying":
        return finding.blocking  # People may reuse their own words.
    if finding.check == "raw_html":
        return "<script" in finding.text.lower()
    return finding.check not in ("links", "disclosures", "seo")
