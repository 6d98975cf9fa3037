"""What a person is told about a run."""

from collections import Counter
from collections.abc import Iterator

from langgraph_app.article.evidence import Coverage, Research
from langgraph_app.article.findings import count_standings, standing_of
from langgraph_app.article.lineage import coverage_of
from langgraph_app.article.record import AssuranceRecord
from langgraph_app.article.review import ReviewRequest
from langgraph_app.core.trail import Usage
from langgraph_app.core.types import one_line
from langgraph_app.service.runs import Run

_SHOWN = 5
_NAMED = 30
_FINAL = ("quality_gate_failed", "review_ceiling", "no_evidence", "unreadable_state")
"""Failures that a retry would only meet again."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def row(label: str, text: str) -> str:
    return f"  {label:<12}{one_line(text)}"


def _rows(label: str, texts: list[str], shown: int | None = _SHOWN) -> Iterator[str]:
    for number, text in enumerate(texts[:shown]):
        yield row("" if number else label, text)
    if shown and texts[shown:]:
        yield row("", f"and {len(texts) - shown} more")


def _coverage(coverage: Coverage) -> Iterator[str]:
    yield from _rows("Gaps", [*coverage.gaps])
    yield from _rows("Conflicts", [*coverage.conflicts])
    yield from _rows("Withheld", [f"{s.name}: {s.reason}" for s in coverage.sources if s.reason])
    for use in ("unread", "partly read", "unused"):
        if names := [source.name for source in coverage.sources if source.use == use]:
            more = f", and {len(names) - _NAMED} more in the record" if names[_NAMED:] else ""
            yield row(use.capitalize(), ", ".join(names[:_NAMED]) + more)


def cost(run: Run) -> str:
    usage = run.cost
    tokens = f"{'about ' * usage.estimated}{counted(usage.tokens, 'token')}"
    parts = (counted(usage.calls, "call"), tokens, _price(usage), f"{run.seconds:.1f} s")
    return row("Cost", ", ".join(parts))


def _price(usage: Usage) -> str:
    if not usage.unpriced:
        return f"${usage.dollars:.4f}" if usage.dollars else "$0"
    return f"at least ${usage.dollars:.4f}" if usage.dollars else "price unknown"


def published(record: AssuranceRecord) -> Iterator[str]:
    yield row(
        "Checked",
        f"{counted(record.words, 'word')}, {counted(len(record.checks_run), 'check')}, "
        f"{counted(len(record.sources), 'source')}",
    )
    yield from _rows("Sentences", count_standings(record.claims), shown=None)
    yield from _rows("Doubtful", [c.text for c in record.claims if standing_of(c) == "doubtful"])
    vouched = [claim for claim in record.claims if claim.vouched_by]
    yield from _rows("Vouched", [f"{claim.vouched_by}: {claim.text}" for claim in vouched])
    skipped: dict[str, list[str]] = {}
    for item in record.checks_not_run:
        skipped.setdefault(item.reason, []).append(item.check)
    yield from _rows(
        "Not checked", [f"{', '.join(names)}: {why}" for why, names in skipped.items()]
    )
    failed = [query for query in record.queries if query.status == "failed"]
    yield from _rows("Research", [f"Partial. {query.detail or query.text}" for query in failed])
    yield from _coverage(record.coverage)
    notes = Counter(note.message for note in record.notes)
    yield from _rows("Notes", [f"{n} × {note}" if n > 1 else note for note, n in notes.items()])
    repairs = Counter(f"{repair.action} ({repair.fault})" for repair in record.repairs)
    yield row("Repaired", ", ".join(f"{n} × {what}" for what, n in repairs.items()) or "nothing")
    if record.approver:
        yield row("Approved by", record.approver)


def under_review(request: ReviewRequest) -> Iterator[str]:
    blocked = [f"{f.message} “{f.text}”" if f.text else f.message for f in request.report.blocking]
    yield from _rows("Blocked", blocked)
    vouched = [claim for claim in request.report.claims if claim.vouched_by]
    yield from _rows("Vouched", [f"{claim.vouched_by}: {claim.text}" for claim in vouched])
    yield from _rows("Sentences", count_standings(request.report.claims), shown=None)
    yield from _rows("Notes", [f.message for f in request.report.findings if f.check == "revision"])
    yield from _coverage(coverage_of(request.research or Research(), request.article.document))
    if (left := request.rejections_left) in (0, 1):
        yield row("Rejections", f"{'One is' if left else 'None is'} left. You can edit by hand.")
    yield row("Text hash", request.text_sha256)


def next_steps(run: Run) -> Iterator[str]:
    if run.status == "awaiting_review":
        yield row("Read it", f"copydesk show {run.run_id}")
        yield row("Decide", f'copydesk review {run.run_id} --approve (or --reject "NOTES")')
        yield row("Edit it", f"copydesk edit {run.run_id} > draft.md, then give that as FILE")
    elif run.stalled or run.status == "cancelled" or (run.error and run.error.kind not in _FINAL):
        yield row("To go on", f"copydesk resume {run.run_id}")


def headline(run: Run) -> str:
    status = "stopped" if run.stalled else run.status.replace("_", " ")
    where = f" in {run.error.stage}" if run.error and run.error.stage else ""
    return f"Run {run.run_id} {status}{where}: {run.title}"
