"""The table of an article's checks, and the gate that runs them on one exact text.

To add a check, write a function that yields `Finding`s in a module of this package, and add one
`Check` to a table below. The gate and `copydesk check` run all three tables, and the editor the
first two.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from langgraph_app.article.document import Document, Place
from langgraph_app.article.findings import Claim, Finding, NotChecked, Part, Report
from langgraph_app.article.outputs import Article, Seo
from langgraph_app.checks.code import check_code, has_code
from langgraph_app.checks.context import CheckContext, Result, Results, Subject, labels_of
from langgraph_app.checks.house_rules import HOUSE_RULES, check_house_rules
from langgraph_app.checks.language import check_language
from langgraph_app.checks.readability import check_reading_level, score
from langgraph_app.checks.rendered import check_disclosures, read_back
from langgraph_app.checks.repetition import check_copying, check_repetition
from langgraph_app.checks.seo import check_seo
from langgraph_app.checks.structure import (
    check_length,
    check_references,
    check_required_sources,
    check_sections,
)
from langgraph_app.checks.support import check_claims, check_seo_support
from langgraph_app.checks.withholding import check_withheld
from langgraph_app.checks.wording import check_wording, faults_in
from langgraph_app.core.errors import CopydeskError, RunFailure
from langgraph_app.core.types import one_line

SubjectT = TypeVar("SubjectT")


@dataclass(frozen=True)
class Check(Generic[SubjectT]):
    names: tuple[str, ...]
    """What its findings are called. Each is listed as run, unless a `NotChecked` names it."""
    run: Callable[[SubjectT], Iterable[Result]]
    applies: Callable[[SubjectT], object] = lambda _: True
    """If this is false, the check is listed neither as run nor as not run."""


def _seo(subject: Subject) -> Iterator[Result]:
    if (seo := subject.seo) is None:
        yield NotChecked(check="seo", reason="The text has no SEO metadata.")
        return
    found = check_seo_support(seo, subject.document, subject.context)
    yield from found.findings
    yield from found.claims
    yield from check_seo(seo, subject.article, subject.rules)
    for text in (seo.title, seo.description):
        for check, message in faults_in(text, subject.context.approved_links):
            yield Finding(check=check, message=message, part="seo", text=text)


ArticleCheck = Check[Subject]

TEXT_CHECKS: tuple[ArticleCheck, ...] = (
    Check(("claims", "uncited", "claim_wording"), lambda s: check_claims(s.document, s.context)),
    Check(
        ("placeholder", "refusal", "truncated", "raw_html", "links"),
        lambda s: check_wording(s.document, s.context),
    ),
    Check(("repetition",), lambda s: check_repetition(s.document, s.rules.language)),
    Check(("copying",), lambda s: check_copying(s.document, s.context)),
    Check(HOUSE_RULES, lambda s: check_house_rules(s.document, s.rules)),
    Check(("withheld",), check_withheld, lambda s: s.context.withheld),
    Check(("language",), lambda s: check_language(s.document, s.rules.language)),
)
"""These hold for any part of a draft."""

DOCUMENT_CHECKS: tuple[ArticleCheck, ...] = (
    *TEXT_CHECKS,
    Check(("sections",), lambda s: check_sections(s.document, s.rules)),
    Check(("length",), lambda s: check_length(s.document, s.rules, allow_short=s.allow_short)),
    Check(("required_sources",), lambda s: check_required_sources(s.document, s.context)),
)
"""These need the whole draft."""

CHECKS: tuple[ArticleCheck, ...] = (
    *DOCUMENT_CHECKS,
    Check(("seo",), _seo),
    Check(("code_syntax",), lambda s: check_code(s.document), lambda s: has_code(s.document)),
    # `verify` runs this one. It must never grow stricter, or old records would fail.
    Check(("citations",), lambda s: check_references(s.article, s.context)),
    Check(("disclosures",), lambda s: check_disclosures(s.text, s.rules)),
    Check(("rendering",), lambda s: read_back(s.text, s.article, s.seo)),
    Check(
        ("reading_level",),
        lambda s: check_reading_level(score(s.document, s.rules), s.rules),
        lambda s: s.rules.reading_grade,
    ),
)
"""The gate's checks. They need the rendered article."""


def checks_named(*names: str) -> list[ArticleCheck]:
    return [next(check for check in CHECKS if name in check.names) for name in names]


def run_checks(
    checks: Iterable[Check[SubjectT]], subject: SubjectT, others: Iterable[Result] = ()
) -> Results:
    """`others` are results from elsewhere, such as an earlier stage."""
    applicable = [check for check in checks if check.applies(subject)]
    results = [*(result for check in applicable for result in check.run(subject)), *others]
    skipped = dict.fromkeys(result for result in results if isinstance(result, NotChecked))
    names = dict.fromkeys(name for check in applicable for name in check.names)
    return Results(
        list(dict.fromkeys(result for result in results if isinstance(result, Finding))),
        [result for result in results if isinstance(result, Claim)],
        tuple(name for name in names if all(name != one.check for one in skipped)),
        tuple(skipped),
    )


Find = Callable[[Subject], Iterable[Finding]]
BUILT_IN = frozenset(
    {"model_review", "revision", *(name for check in CHECKS for name in check.names)}
)


def inspect_text(document: Document, context: CheckContext) -> Results:
    """The checks of what a document says, whatever its length and outline."""
    return run_checks(TEXT_CHECKS, Subject.of(document, context))


def inspect_document(
    document: Document, context: CheckContext, *, allow_short: bool = False
) -> Results:
    """All that can be checked before rendering."""
    article = Subject.of(document, context).article
    return run_checks(DOCUMENT_CHECKS, Subject(article, context, allow_short=allow_short))


def inspect_seo(seo: Seo, article: Article, context: CheckContext) -> Results:
    found = run_checks(checks_named("seo", "withheld"), Subject(article, context, seo))
    return Results([f for f in found.findings if f.part == "seo"], found.claims)


def run_gate(
    text: str,
    article: Article,
    seo: Seo | None,
    context: CheckContext,
    others: Iterable[Result] = (),
    *,
    extra: Iterable[ArticleCheck] = (),
    allow_short: bool = False,
) -> Report:
    """Run every check, then `extra`. `others` are earlier results, such as the editor's.

    With `allow_short`, a body that falls short gets a note, since a shorter piece beats filler.
    """
    subject = Subject(article, context, seo, text, allow_short)
    scores = score(article.document, context.rules)
    return run_checks((*CHECKS, *extra), subject, others).report(
        text, article.document.words, context.meaning, scores
    )


def extra_check(name: str, find: Find) -> ArticleCheck:
    """A team's own check. It can only add findings, and they carry its name."""

    def run(subject: Subject) -> Iterator[Finding]:
        try:
            findings = [Finding.model_validate(finding) for finding in find(subject)]
        except CopydeskError:
            raise
        except Exception as error:
            raise RunFailure(
                f"The check {name} raised {type(error).__name__}, so the text has not passed.",
                remedy="Mend it to give a Finding for each fault, and resume the run.",
                kind="check_failed",
                detail=repr(error),
            ) from error
        for finding in findings:
            named = {"check": name, "message": one_line(finding.message)}
            for part, place in _places(finding, subject) or [("whole", None)]:
                yield finding.model_copy(update={**named, "part": part, "place": place})

    return ArticleCheck((name,), run)


def is_general(finding: Finding) -> bool:
    """Whether it comes from a team's own check, and is about no single line."""
    return finding.check not in BUILT_IN and finding.part in ("whole", "seo")


def _places(finding: Finding, subject: Subject) -> list[tuple[Part, Place | None]]:
    """The position that a finding gives, or else each line that contains its text."""
    document, seo = subject.document, subject.seo
    lines: list[tuple[Part, Place | None, str]] = [
        *((part, place, text) for text, part, place in labels_of(document) if part != "body"),
        *(("body", place, sentence.text) for place, _, sentence in document.walk()),
        ("seo", None, f"{seo.title} {seo.description}" if seo else ""),
    ]
    if finding.place and finding.place in (place for _, place, _ in lines):
        return [(finding.part, finding.place)]
    words = one_line(finding.text).casefold()
    return [(part, place) for part, place, text in lines if words and words in text.casefold()]
