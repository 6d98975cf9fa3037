"""Runs the gate on anyone's draft, with no chat model and no database."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

import yaml
from pydantic import ConfigDict, ValidationError

from langgraph_app.checks.claims import covers
from langgraph_app.checks.code import check_code
from langgraph_app.checks.drafts import ParsedDraft
from langgraph_app.checks.gate import inspect_text
from langgraph_app.checks.grounds import Grounds
from langgraph_app.checks.phrases import plain
from langgraph_app.checks.structure import check_length, check_sections
from langgraph_app.checks.support import Inspection, check_seo_support
from langgraph_app.core.article import Seo
from langgraph_app.core.brief import Brief
from langgraph_app.core.document import Document, Sentence, count_words
from langgraph_app.core.errors import BadInput, explain
from langgraph_app.core.findings import Claim, Finding, NotChecked
from langgraph_app.core.rules import Rules
from langgraph_app.core.shelf import Holding
from langgraph_app.core.types import Value, Verdict, one_line
from langgraph_app.research.files import holding_of, is_path, read_sources, unread_pages
from langgraph_app.research.readers import content_id, read_bytes
from langgraph_app.research.settings import ResearchSettings
from langgraph_app.service.citing import cite
from langgraph_app.service.draft_files import read_draft

if TYPE_CHECKING:
    from langgraph_app.catalog.catalog import Catalog

_LABEL_WORDS = 8
"""A byline or a bold label has no full stop, and is no cut-off sentence."""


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
    """Whether a weak claim fails too."""


class DraftFinding(Value):
    line: int
    check: str
    message: str
    text: str = ""
    quote: str = ""
    """The nearest words in the sources."""
    source: str = ""
    """Their file, with its page or heading."""


class DraftClaim(Value):
    line: int
    text: str
    verdict: Verdict
    quote: str = ""
    source: str = ""
    reasons: tuple[str, ...] = ()


class DraftReport(Value):
    file: str
    passed: bool
    words: int
    findings: tuple[DraftFinding, ...]
    notes: tuple[DraftFinding, ...]
    """What does not fail the draft, such as a weak claim."""
    claims: tuple[DraftClaim, ...]
    checks_not_run: tuple[NotChecked, ...]


class Sources(Value):
    holdings: tuple[Holding, ...] = ()
    unread: tuple[str, ...] = ()
    """Why each file that gave nothing could not be read."""

    def without(self, name: str, data: bytes) -> "Sources":
        """A draft that lies in the folder of its sources is no evidence for itself."""
        if not any(holding.source.name == name for holding in self.holdings):
            return self
        own = content_id(name, data)
        others = tuple(holding for holding in self.holdings if holding.source.id != own)
        if not others:
            raise BadInput("The draft is its own only source.", remedy="Name what it rests on.")
        return Sources(holdings=others, unread=self.unread)


def sources_in_memory(files: Mapping[str, bytes]) -> Sources:
    """From file names and contents. Raises `BadInput` for one that cannot be read."""
    return Sources(holdings=tuple(holding_of(n, read_bytes(n, data)) for n, data in files.items()))


def sources_on_disk(paths: Sequence[str], settings: ResearchSettings) -> Sources:
    if remote := next((path for path in paths if not is_path(path)), None):
        raise BadInput(
            f"{one_line(remote)} is not a file, and a check reads only files.",
            remedy="Save the page, and give its path.",
        )
    found = read_sources(Brief(topic="check", sources=tuple(paths)), settings)
    return Sources(holdings=found.holdings, unread=tuple(query.detail for query in found.failures))


def check_draft(
    name: str, data: bytes, sources: Sources, catalog: "Catalog", options: CheckOptions
) -> DraftReport:
    """`name` gives the draft's format: Markdown, or DOCX. It blocks, so use a thread."""
    rules = _rules(catalog, options)
    draft = read_draft(name, data, rules.language)
    holdings = list({holding.source.id: holding for holding in sources.holdings}.values())
    document, research = cite(draft.document, holdings, rules.language)
    document = _with_disclosures_uncited(document, rules)
    grounds = Grounds(rules, research.passages_by_id(), research.sources_by_id(), rules.disclosures)
    result = _inspect(document, _seo(draft), grounds, options)
    where = _Locator(draft, grounds, result.claims)
    findings = sorted(result.findings, key=where.line)
    return DraftReport(
        file=name,
        passed=not result.blocking,
        words=document.words,
        findings=tuple(where.finding(f) for f in findings if f.blocking),
        notes=tuple(where.finding(f) for f in findings if not f.blocking),
        claims=tuple(map(where.claim, sorted(result.claims, key=where.line))),
        checks_not_run=tuple(_not_run(sources, rules, options)),
    )


def _rules(catalog: "Catalog", options: CheckOptions) -> Rules:
    given = options.model_dump(exclude={"strict"}, exclude_none=True)
    try:
        rules = catalog.rules_for(Brief(topic="check", **given))
    except ValidationError as error:
        raise BadInput(f"An option is not valid: {explain(error)}.") from error
    # A draft's own markers are not followed, so no share of them can be asked for.
    return rules.model_copy(update={"uncited_cap": 1.0})


def _with_disclosures_uncited(document: Document, rules: Rules) -> Document:
    """A disclosure rests on the rules that ask for it, and on no passage."""
    disclosures = [plain(text) for text in rules.disclosures]
    uncited = {
        place: [Sentence(text=sentence.text)]
        for place, _, sentence in document.walk()
        if any(plain(sentence.text) in text for text in disclosures)
    }
    return document.with_sentences(uncited)


def _inspect(
    document: Document, seo: Seo | None, grounds: Grounds, options: CheckOptions
) -> Inspection:
    result, rules = inspect_text(document, grounds), grounds.rules
    if seo:
        meta = check_seo_support(seo, document, grounds)
        result = Inspection([*result.findings, *meta.findings], [*result.claims, *meta.claims])
    faulted = {finding.place for finding in result.findings if finding.check == "claims"}
    weak = (c for c in result.claims if c.verdict == "weak" and c.place not in faulted)
    result.findings = [
        *filter(_applies, result.findings),
        *(_weak(claim, blocking=options.strict) for claim in weak),
        *check_code(document),
        *_missing_disclosures(document, rules),
        *(check_sections(document, rules) if options.template else ()),
        *(check_length(document, _limits(rules, options))),
    ]
    return result


def _applies(finding: Finding) -> bool:
    """A person's draft brings its own links and disclosures, where a model's may not."""
    if finding.check == "truncated":
        return count_words(finding.text) > _LABEL_WORDS
    return finding.check not in ("links", "disclosures")


def _limits(rules: Rules, options: CheckOptions) -> Rules:
    """A platform's limit always holds. The default template's length was not asked for."""
    if options.template or options.words:
        return rules
    return rules.model_copy(update={"min_words": 0, "max_words": 10**9})


def _weak(claim: Claim, *, blocking: bool) -> Finding:
    said = claim.model_dump(include={"part", "place", "text", "quote"})
    return Finding(check="weak", message=" ".join(claim.reasons), blocking=blocking, **said)


def _missing_disclosures(document: Document, rules: Rules) -> Iterator[Finding]:
    body = plain(" ".join(sentence.text for _, _, sentence in document.walk()))
    for disclosure in rules.disclosures:
        if plain(disclosure) not in body:
            message = "This disclosure is required, and missing. Add it word for word."
            yield Finding(check="disclosures", message=message, part="whole", text=disclosure)


def _seo(draft: ParsedDraft) -> Seo | None:
    try:
        fields = yaml.load(draft.front_matter, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise BadInput(
            "The draft's front matter is not YAML.", remedy="Mend or remove it."
        ) from error
    if not isinstance(fields, dict):
        return None
    title, description = (fields.get(name) for name in ("title", "description"))
    return Seo(
        made_from="",
        slug="",
        title=title if isinstance(title, str) else "",
        description=description if isinstance(description, str) else "",
    )


def _not_run(sources: Sources, rules: Rules, options: CheckOptions) -> Iterator[NotChecked]:
    scanned = (
        why for one in sources.holdings for why in unread_pages(one.source.name, one.reading)
    )
    for why in (*sources.unread, *scanned):
        yield NotChecked(check="source", reason=why)
    yield NotChecked(check="links", reason="The draft's own links and markers are not followed.")
    if not options.template:
        yield NotChecked(check="sections", reason="No template was named.")
    if not (options.template or options.words):
        yield NotChecked(check="length", reason="No template or length was named.")
    if not covers(rules.language):
        reason = f"Only figures in digits are compared in {rules.language}."
        yield NotChecked(check="claim_wording", reason=reason)


class _Locator:
    """Gives findings and claims their line in the draft, and their quote its source."""

    def __init__(self, draft: ParsedDraft, grounds: Grounds, claims: Sequence[Claim]) -> None:
        self._draft, self._grounds = draft, grounds
        self._sources = {(claim.place, claim.quote): self._source(claim) for claim in claims}

    def line(self, item: Finding | Claim) -> int:
        if item.place is None:
            return self._draft.title_line if item.part == "title" else 1
        return self._draft.lines[item.place]

    def finding(self, finding: Finding) -> DraftFinding:
        said = finding.model_dump(include={"check", "message", "text", "quote"})
        source = self._sources.get((finding.place, finding.quote), "")
        return DraftFinding(line=self.line(finding), source=source, **said)

    def claim(self, claim: Claim) -> DraftClaim:
        said = claim.model_dump(include={"text", "verdict", "quote", "reasons"})
        return DraftClaim(line=self.line(claim), source=self._source(claim), **said)

    def _source(self, claim: Claim) -> str:
        if claim.passage is None:
            return ""
        passage = self._grounds.passages[claim.passage]
        return ", ".join(
            filter(None, [self._grounds.sources[passage.source].name, passage.locator])
        )
