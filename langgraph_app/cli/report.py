"""Follows a run to its end, writes its files, and tells the user how it went."""

import asyncio
import os
import shutil
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from langgraph_app.article.document import count_words
from langgraph_app.article.evidence import Coverage, Research
from langgraph_app.article.findings import count_standings, standing_of
from langgraph_app.article.lineage import coverage_of
from langgraph_app.article.record import AssuranceRecord
from langgraph_app.article.review import ReviewRequest
from langgraph_app.cli.command import error_json, print_json
from langgraph_app.cli.output import Output, check_folder, write_files
from langgraph_app.core.errors import CopydeskError
from langgraph_app.core.trail import Event, Usage
from langgraph_app.core.types import one_line
from langgraph_app.service import results, reviews, runs
from langgraph_app.service.access import Caller
from langgraph_app.service.runs import Run
from langgraph_app.service.wiring import Service

_EXIT_CODES = {"published": 0, "awaiting_review": 3}
_SHOWN = 5
_NAMED = 30
_FINAL = ("quality_gate_failed", "review_ceiling", "no_evidence", "unreadable_state")
"""Failures that a retry cannot fix."""


async def finish_and_report(service: Service, caller: Caller, run: Run, asked: Output) -> int:
    """Execute the run, write its files, print a summary, and return the exit code."""
    from langgraph_app.service.executor import finish

    output = asked.over(await runs.saved_output(service, run), _default_folder(run))
    assert output.folder
    try:
        check_folder(output.folder)
        await runs.save_output(service, run, output.stored())
        if run.active:
            click.echo(f"Run {run.run_id}", err=True)
        run = await finish(service, caller, run.run_id, Watcher())
    except asyncio.CancelledError:
        _report_stop(
            await runs.get(service, caller, run.run_id), output, "interrupted", "Interrupted."
        )
        return 130
    except CopydeskError as error:
        _report_stop(run, output, error.kind, str(error))
        return _exit_code(error.kind)
    if run.status == "published":
        return await write_and_report(service, caller, run, output)
    await _report(service, caller, run, output, [])
    if run.error:
        click.echo(f"Error: {run.error.message}", err=True)
        return _exit_code(run.error.kind)
    return _EXIT_CODES.get(run.status, 1)


def _default_folder(run: Run) -> Path:
    return Path("out", run.run_id)


def _exit_code(kind: str) -> int:
    return 2 if kind in ("bad_input", "bad_settings") else 1


def _report_stop(run: Run, output: Output, kind: str, cause: str) -> None:
    message = f"{cause} The work so far is saved. To go on: copydesk resume {run.run_id}"
    click.echo(f"\n{message}", err=True)
    if output.as_json:
        print_json({**dict(run), "error": error_json(kind, message), "files": []})


async def write_and_report(service: Service, caller: Caller, run: Run, output: Output) -> int:
    """Write a published run's files. A format that cannot be made does not hold back the rest."""
    folder = output.folder or _default_folder(run)
    files = await results.files(service, caller, run.run_id)
    problem = None
    for name in output.formats:
        try:
            files |= await results.files(service, caller, run.run_id, [name], quotes=output.quotes)
        except CopydeskError as error:
            problem = error
    try:
        write_files(folder, files)
    except CopydeskError as error:
        problem, files = error, {}
    await _report(service, caller, run, output, [folder / name for name in files], problem)
    if problem:
        again = f"copydesk export {run.run_id} --out DIR"
        click.echo(f"Error: {problem} The run is published, so then use: {again}", err=True)
    return _exit_code(problem.kind) if problem else 0


async def _report(
    service: Service,
    caller: Caller,
    run: Run,
    output: Output,
    paths: list[Path],
    problem: CopydeskError | None = None,
) -> None:
    lines = await describe(service, caller, run)
    if paths:
        lines.append(row("Files", ", ".join(map(_short, paths))))
    click.echo("\n".join(lines), err=output.as_json)
    if output.as_json:
        error = error_json(problem.kind, str(problem)) if problem else run.error
        print_json({**dict(run), "error": error, "files": [str(path) for path in paths]})


def _short(path: Path) -> str:
    return click.format_filename(os.path.relpath(path) if path.is_relative_to(Path.cwd()) else path)


async def describe(service: Service, caller: Caller, run: Run) -> list[str]:
    body: Iterable[str] = ()
    if run.status == "published":
        body = _published((await results.publication(service, caller, run.run_id)).record)
    elif run.review:
        review = await reviews.get(service, caller, run.run_id, run.review.number)
        body = _under_review(review.request)
    return [_headline(run), *body, _cost(run), *_next_steps(run)]


class Watcher:
    """Live progress on standard error: a line for each stage and section."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._headings: dict[int, str] = {}
        self._drafts: dict[int, int] = {}
        self._terminal = sys.stderr.isatty()
        self._lock = threading.Lock()

    def __call__(self, event: Event) -> None:
        with self._lock:
            line = self._line(event)
            if self._terminal:
                click.echo("\r\x1b[K", err=True, nl=False)
            if line:
                click.echo(f"{time.monotonic() - self._started:6.1f}s  {line}", err=True)
            if self._terminal and self._drafts:
                click.echo(self._status(), err=True, nl=False)

    def _line(self, event: Event) -> str:
        section, text = event.section or 0, one_line(event.text)
        match event.kind:
            case "stage_started" if not event.stage.endswith("_helper"):
                return event.stage
            case "plan" | "note":
                return f"  {text}"
            case "section_started":
                self._headings[section] = text
            case "draft_text":
                self._drafts[section] = count_words(text)
            case "section_finished":
                self._drafts.pop(section, None)
                heading = self._headings.get(section) or "(no heading)"
                return f"  {section + 1}. {heading}: {count_words(text)} words"
            case "stage_finished" | "stage_failed":
                self._drafts.clear()
        return ""

    def _status(self) -> str:
        parts = (f"section {n + 1}: {words} words" for n, words in sorted(self._drafts.items()))
        return f"{'':11}{', '.join(parts)}"[: shutil.get_terminal_size().columns - 1]


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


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


def _cost(run: Run) -> str:
    usage = run.cost
    tokens = f"{'about ' if usage.estimated else ''}{_counted(usage.tokens, 'token')}"
    parts = (_counted(usage.calls, "call"), tokens, _price(usage), f"{run.seconds:.1f} s")
    return row("Cost", ", ".join(parts))


def _price(usage: Usage) -> str:
    if not usage.unpriced:
        return f"${usage.dollars:.4f}" if usage.dollars else "$0"
    return f"at least ${usage.dollars:.4f}" if usage.dollars else "price unknown"


def _published(record: AssuranceRecord) -> Iterator[str]:
    yield row(
        "Checked",
        f"{_counted(record.words, 'word')}, {_counted(len(record.checks_run), 'check')}, "
        f"{_counted(len(record.sources), 'source')}",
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


def _under_review(request: ReviewRequest) -> Iterator[str]:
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


def _next_steps(run: Run) -> Iterator[str]:
    if run.status == "awaiting_review":
        yield row("Read it", f"copydesk show {run.run_id}")
        yield row("Decide", f'copydesk review {run.run_id} --approve (or --reject "NOTES")')
        yield row("Edit it", f"copydesk edit {run.run_id} > draft.md, then give that as FILE")
    elif run.stalled or run.status == "cancelled" or (run.error and run.error.kind not in _FINAL):
        yield row("To go on", f"copydesk resume {run.run_id}")


def _headline(run: Run) -> str:
    status = "stopped" if run.stalled else run.status.replace("_", " ")
    where = f" in {run.error.stage}" if run.error and run.error.stage else ""
    return f"Run {run.run_id} {status}{where}: {run.title}"
