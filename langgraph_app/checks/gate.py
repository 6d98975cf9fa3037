"""The gate: every check of an article, on one exact text. It calls no chat model.

`CHECKS` is the whole list. The editor, `check` and `verify` each run a part of it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from langgraph_app.article.document import Document, Place
from langgraph_app.article.findings import Finding, NotChecked, Part, Report
from langgraph_app.article.markdown import describe
from langgraph_app.article.outputs import Article, Seo
from langgraph_app.article.rules import Rules
from langgraph_app.checks import heuristics, house, rendered
from langgraph_app.checks.code import check_code
from langgraph_app.checks.grounds import Grounds
from langgraph_app.checks.hygiene import faults_in
from langgraph_app.checks.language import check_language, knows
from langgraph_app.checks.references import check_links, check_references, check_required_sources
from langgraph_app.checks.registry import Check, Result, run_checks
from langgraph_app.checks.repetition import check_copying, check_repetition
from langgraph_app.checks.seo import check_seo
from langgraph_app.checks.structure import check_length, check_sections, check_wording
from langgraph_app.checks.support import Inspection, check_seo_support, check_support, why_unchecked
from langgraph_app.checks.withholding import check_withheld

SHORTEST_SHARE = 0.4
"""With `allow_short`, the share of the words asked for that a body must still have."""
_NO_EVIDENCE = "There was no evidence but the brief."


@dataclass(frozen=True)
class Subject:
    """What a check is given."""

    article: Article
    grounds: Grounds
    seo: Seo | None = None
    text: str = ""
    """The Markdown, once the article has been rendered."""
    allow_short: bool = False

    @classmethod
    def of(cls, document: Document, grounds: Grounds, seo: Seo | None = None) -> "Subject":
        article = Article(made_from="", document=document, language=grounds.rules.language)
        return cls(article, grounds, seo)

    @property
    def document(self) -> Document:
        return self.article.document

    @property
    def rules(self) -> Rules:
        return self.grounds.rules


def _claims(subject: Subject) -> Iterator[Result]:
    found = check_support(subject.document, subject.grounds)
    yield from found.findings
    yield from found.claims
    if not subject.grounds.passages:
        yield NotChecked(check="uncited", reason=_NO_EVIDENCE)
    if reason := why_unchecked(found.claims, subject.grounds):
        yield NotChecked(check="claim_wording", reason=reason)


def _copying(subject: Subject) -> Iterable[Result]:
    if not subject.grounds.passages:
        return [NotChecked(check="copying", reason=_NO_EVIDENCE)]
    return check_copying(subject.document, subject.grounds)


def _required_sources(subject: Subject) -> Iterable[Result]:
    if not subject.grounds.passages:
        return [NotChecked(check="required_sources", reason=_NO_EVIDENCE)]
    return check_required_sources(subject.document, subject.grounds)


def _language(subject: Subject) -> Iterable[Result]:
    if not knows(language := subject.rules.language):
        return [NotChecked(check="language", reason=f"The language {language} cannot be detected.")]
    return check_language(subject.document, language)


def _length(subject: Subject) -> Iterator[Result]:
    rules, words = subject.rules, subject.document.words
    if subject.allow_short and SHORTEST_SHARE * rules.words <= words < rules.min_words:
        message = f"The body has {words} of the {rules.words} words asked for. It was not padded."
        yield Finding(check="length", message=message, part="whole", blocking=False)
        rules = rules.model_copy(update={"min_words": words})
    yield from check_length(subject.document, rules)


def _seo(subject: Subject) -> Iterator[Result]:
    if (seo := subject.seo) is None:
        yield NotChecked(check="seo", reason="The text has no SEO metadata.")
        return
    found = check_seo_support(seo, subject.document, subject.grounds)
    yield from found.findings
    yield from found.claims
    yield from check_seo(seo, subject.article, subject.rules)
    for text in (seo.title, seo.description):
        for check, message in faults_in(text, subject.grounds.approved_links):
            yield Finding(check=check, message=message, part="seo", text=text)


def _withheld(subject: Subject) -> Iterator[Result]:
    for text, part, place, addresses in _all_that_is_shown(subject):
        for shown in filter(None, (text, *map(unquote, addresses))):
            for finding in check_withheld(shown, subject.grounds):
                yield finding.model_copy(update={"part": part, "place": place, "text": text})


def _all_that_is_shown(subject: Subject) -> Iterator[tuple[str, Part, Place | None, list[str]]]:
    """Each text, where it is, and the addresses that it links to."""
    yield subject.document.title, "title", None, []
    for place, _, sentence in subject.document.walk():
        yield sentence.text, "body", place, [mark.url for mark in sentence.marks]
    for s, section in enumerate(subject.document.sections):
        yield section.heading, "heading", Place(section=s), []
        for b, block in enumerate(section.blocks):
            place = Place(section=s, block=b)
            yield from ((text, "body", place, []) for text in (*block.header, block.code))
            if block.image:
                yield block.image.alt, "alt", place, [block.image.filename]
    for reference in subject.article.listed:
        yield describe(reference), "reference", None, [reference.source.url or ""]
    if seo := subject.seo:
        for text in (seo.title, seo.description, seo.slug, *seo.keywords):
            yield text, "seo", None, []


def _reading_level(subject: Subject) -> Iterable[Result]:
    scores = heuristics.score(subject.document, subject.rules)
    return heuristics.check_reading_level(scores, subject.rules)


def _has_code(subject: Subject) -> bool:
    return any(block.code for section in subject.document.sections for block in section.blocks)


ArticleCheck = Check[Subject]

CLAIMS = ArticleCheck(("claims", "uncited", "claim_wording"), _claims)
WORDING = ArticleCheck(
    ("placeholder", "refusal", "truncated", "raw_html"),
    lambda s: check_wording(s.document, s.grounds),
)
LINKS = ArticleCheck(("links",), lambda s: check_links(s.document, s.grounds))
REPETITION = ArticleCheck(("repetition",), lambda s: check_repetition(s.document, s.rules.language))
COPYING = ArticleCheck(("copying",), _copying)
HOUSE_RULES = ArticleCheck(house.CHECKS, lambda s: house.check_house_rules(s.document, s.rules))
WITHHELD = ArticleCheck(("withheld",), _withheld, lambda s: s.grounds.withheld)
LANGUAGE = ArticleCheck(("language",), _language)
SECTIONS = ArticleCheck(("sections",), lambda s: check_sections(s.document, s.rules))
LENGTH = ArticleCheck(("length",), _length)
REQUIRED_SOURCES = ArticleCheck(("required_sources",), _required_sources)
SEO = ArticleCheck(("seo",), _seo)
CODE = ArticleCheck(("code_syntax",), lambda s: check_code(s.document), _has_code)
CITATIONS = ArticleCheck(("citations",), lambda s: check_references(s.article, s.grounds))
DISCLOSURES = ArticleCheck(("disclosures",), lambda s: rendered.check_disclosures(s.text, s.rules))
RENDERING = ArticleCheck(("rendering",), lambda s: rendered.read_back(s.text, s.article, s.seo))
READING_LEVEL = ArticleCheck(("reading_level",), _reading_level, lambda s: s.rules.reading_grade)

_OF_TEXT = (CLAIMS, WORDING, LINKS, REPETITION, COPYING, HOUSE_RULES, WITHHELD, LANGUAGE)
_OF_DOCUMENT = (*_OF_TEXT, SECTIONS, LENGTH, REQUIRED_SOURCES)
CHECKS = (*_OF_DOCUMENT, SEO, CODE, CITATIONS, DISCLOSURES, RENDERING, READING_LEVEL)
EXACT = (CITATIONS,)
"""Those that `verify` runs. They must never grow stricter, or old records would fail."""


def inspect_text(document: Document, grounds: Grounds) -> Inspection:
    """The checks of what a document says, whatever its length and outline."""
    return _inspect(_OF_TEXT, Subject.of(document, grounds))


def inspect_document(
    document: Document, grounds: Grounds, *, allow_short: bool = False
) -> Inspection:
    """All that can be checked before rendering."""
    article = Subject.of(document, grounds).article
    return _inspect(_OF_DOCUMENT, Subject(article, grounds, allow_short=allow_short))


def inspect_seo(seo: Seo, article: Article, grounds: Grounds) -> Inspection:
    found = _inspect((SEO, WITHHELD), Subject(article, grounds, seo))
    return Inspection([f for f in found.findings if f.part == "seo"], found.claims)


def _inspect(checks: Iterable[ArticleCheck], subject: Subject) -> Inspection:
    results = run_checks(checks, subject)
    return Inspection(list(results.findings), list(results.claims))


def run_gate(
    text: str,
    article: Article,
    seo: Seo | None,
    grounds: Grounds,
    others: Iterable[Result] = (),
    *,
    extra: Iterable[ArticleCheck] = (),
    allow_short: bool = False,
) -> Report:
    """`others` are results from elsewhere, such as the editor's. `extra` checks run last.

    With `allow_short`, a body that falls short gets a note, since a shorter piece beats filler.
    """
    subject = Subject(article, grounds, seo, text, allow_short)
    scores = heuristics.score(article.document, grounds.rules)
    return run_checks((*CHECKS, *extra), subject, others).report(
        text, article.document.words, grounds.meaning, scores
    )
