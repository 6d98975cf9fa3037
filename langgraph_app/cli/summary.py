"""What a person is told about a run."""

from collections import Counter
from collections.abc import Iterator

from langgraph_app.core.record import AssuranceRecord
from langgraph_app.core.review import ReviewRequest
from langgraph_app.core.trail import Usage
from langgraph_app.core.types import one_line
from langgraph_app.storage.runs import Run

_SHOWN = 5
_FINAL = ("quality_gate_failed", "review_ceiling", "no_evidence", "unreadable_state")
"""Failures that a retry would only meet again."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def row(label: str, text: str) -> str:
    return f"  {label:<12}{one_line(text)}"


def _rows(label: str, texts: list[str]) -> Iterator[str]:
    for number, text in enumerate(texts[:_SHOWN]):
        yield row("" if number else label, text)
    if texts[_SHOWN:]:
        yield row("", f"and {len(texts) - _SHOWN} more")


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
    supported = sum(claim.verdict == "supported" for claim in record.claims)
    yield row(
        "Checked",
        f"{counted(record.words, 'word')}, {counted(len(record.checks_run), 'check')}; "
        f"{supported} of {counted(len(record.claims), 'claim')} supported; "
        f"{counted(len(record.sources), 'source')}",
    )
    weak = [claim for claim in record.claims if claim.verdict == "weak" and not claim.vouched_by]
    yield from _rows("Weak", [claim.text for claim in weak])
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
    notes = Counter(note.message for note in record.notes)
    yield from _rows("Notes", [f"{n} × {note}" if n > 1 else note for note, n in notes.items()])
    repairs = Counter(f"{repair.action} ({repair.fault})" for repair in record.repairs)
    yield row("Repaired", ", ".join(f"{n} × {what}" for what, n in repairs.items()) or "nothing")
    if record.approver:
        yield row("Approved by", record.approver)


def under_review(request: ReviewRequest) -> Iterator[str]:
    yield from _rows("Blocked", [finding.message for finding in request.report.blocking])
    yield from _rows("Weak", [c.text for c in request.report.claims if c.verdict == "weak"])
    yield row("Text hash", request.text_sha256)


def next_steps(run: Run) -> Iterator[str]:
    if run.status == "awaiting_review":
        yield row("Read it", f"copydesk show {run.run_id}")
        yield row("Decide", f'copydesk review {run.run_id} --approve (or --reject "NOTES")')
    elif run.stalled or run.status == "cancelled" or (run.error and run.error.kind not in _FINAL):
        yield row("To go on", f"copydesk resume {run.run_id}")


def headline(run: Run) -> str:
    status = "stopped" if run.stalled else run.status.replace("_", " ")
    where = f" in {run.error.stage}" if run.error and run.error.stage else ""
    return f"Run {run.run_id} {status}{where}: {run.title}"
