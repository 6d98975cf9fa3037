"""Runs the checks on one exact text: all of them for the gate, with a team's own, or a part."""

from collections.abc import Callable, Iterable, Iterator

from langgraph_app.article.document import Document, Place
from langgraph_app.article.findings import Finding, Part, Report
from langgraph_app.article.outputs import Article, Seo
from langgraph_app.checks.context import CheckContext, Result, Results, Subject, labels_of
from langgraph_app.checks.readability import score
from langgraph_app.checks.registry import (
    CHECKS,
    DOCUMENT_CHECKS,
    TEXT_CHECKS,
    ArticleCheck,
    checks_named,
    run_checks,
)
from langgraph_app.core.errors import CopydeskError, RunFailure
from langgraph_app.core.types import one_line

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
