"""The gate: every deterministic check, on one exact text. It calls no model."""

from collections.abc import Iterable, Iterator

from langgraph_app.checks import heuristics, house
from langgraph_app.checks.claims import covers
from langgraph_app.checks.grounds import Grounds
from langgraph_app.checks.hygiene import faults_in
from langgraph_app.checks.language import check_language, knows
from langgraph_app.checks.rendered import check_rendered
from langgraph_app.checks.repetition import check_copying, check_repetition
from langgraph_app.checks.seo import check_seo
from langgraph_app.checks.structure import check_length, check_sections, check_wording
from langgraph_app.checks.support import Inspection, check_ending, check_seo_support, check_support
from langgraph_app.core.article import Article, Seo
from langgraph_app.core.document import Document
from langgraph_app.core.findings import Finding, NotChecked, Report
from langgraph_app.core.types import sha256

_ALWAYS = (
    *("length", "sections", "citations", "claims", "disclosures", "placeholder", "refusal"),
    *("truncated", "raw_html", "links", "repetition", "ending", "rendering", *house.CHECKS),
)
_WITH_EVIDENCE = ("uncited", "copying", "required_sources")


def inspect_text(document: Document, grounds: Grounds) -> Inspection:
    """The checks of what a document says, whatever its length and outline."""
    result = check_support(document, grounds)
    result.findings += [
        *check_wording(document, grounds),
        *check_repetition(document, grounds.rules.language),
        *check_copying(document, grounds),
        *house.check_house_rules(document, grounds.rules),
        *check_language(document, grounds.rules.language),
    ]
    return result


def inspect_document(document: Document, grounds: Grounds) -> Inspection:
    """All that can be checked before rendering."""
    result = inspect_text(document, grounds)
    result.findings += [
        *check_ending(document, grounds),
        *check_sections(document, grounds.rules),
        *check_length(document, grounds.rules),
        *_required_sources(document, grounds),
    ]
    return result


def inspect_seo(seo: Seo, article: Article, grounds: Grounds) -> Inspection:
    result = check_seo_support(seo, article.document, grounds)
    result.findings += check_seo(seo, article, grounds.rules)
    for text in (seo.title, seo.description):
        for check, message in faults_in(text, grounds.approved_links):
            result.findings.append(Finding(check=check, message=message, part="seo", text=text))
    return result


def run_gate(
    text: str,
    article: Article,
    seo: Seo | None,
    grounds: Grounds,
    others: Iterable[Finding] = (),
) -> Report:
    """`others` are findings made elsewhere, such as the editor's and the code helper's."""
    body = inspect_document(article.document, grounds)
    meta = inspect_seo(seo, article, grounds) if seo else Inspection()
    scores = heuristics.score(article.document, grounds.rules)
    not_run = tuple(_not_run(seo, grounds))
    return Report(
        text_sha256=sha256(text),
        words=article.document.words,
        findings=(
            *body.findings,
            *meta.findings,
            *check_rendered(text, article, seo, grounds),
            *others,
            *heuristics.check_reading_level(scores, grounds.rules),
        ),
        claims=(*body.claims, *meta.claims),
        checks_run=tuple(
            check
            for check in (*_ALWAYS, *_WITH_EVIDENCE, "claim_wording", "language", "seo")
            if check not in {skipped.check for skipped in not_run}
        ),
        checks_not_run=not_run,
        heuristics=scores,
    )


def _required_sources(document: Document, grounds: Grounds) -> Iterator[Finding]:
    cited = {p.source for _, _, s in document.walk() for p in grounds.cited(s.passages)}
    for source in grounds.sources.values():
        if source.required and source.id not in cited:
            message = f"The required source {source.name} is cited nowhere."
            yield Finding(check="required_sources", message=message, part="whole", text=source.id)


def _not_run(seo: Seo | None, grounds: Grounds) -> Iterator[NotChecked]:
    language = grounds.rules.language
    if not grounds.passages:
        for check in _WITH_EVIDENCE:
            yield NotChecked(check=check, reason="There was no evidence but the brief.")
    if not covers(language):
        reason = f"Names, negation, direction and wording are not compared in {language}."
        yield NotChecked(check="claim_wording", reason=reason)
    if not knows(language):
        yield NotChecked(check="language", reason=f"The language {language} cannot be detected.")
    if seo is None:
        yield NotChecked(check="seo", reason="The text has no SEO metadata.")
