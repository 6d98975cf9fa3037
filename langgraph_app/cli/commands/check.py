import asyncio
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from langgraph_app.cli.output import Command, json_option, print_json

if TYPE_CHECKING:
    from langgraph_app.audit.checker import Checker, Judge
    from langgraph_app.audit.reports import DraftReport
    from langgraph_app.service.wiring import Wiring

_SECONDS_BETWEEN_REPORTS = 2
_WORTH_SAYING = ("source", "claim_wording", "outside_links")


@click.command("check", cls=Command)
@click.argument(
    "paths",
    metavar="DRAFT...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, path_type=Path),
)
@click.option(
    "--source",
    "sources",
    multiple=True,
    required=True,
    metavar="PATH",
    help="A file or folder that the draft rests on. Repeatable.",
)
@click.option("--template", help="Also hold the draft to this template's length and sections.")
@click.option("--words", type=int, help="Also hold the draft to this length.")
@click.option("--style", help="The style whose terms apply.")
@click.option("--vertical", help="The vertical whose forbidden claims and disclosures apply.")
@click.option("--platform", help="The platform whose limit and disclosures apply.")
@click.option("--language", metavar="TAG", help="The draft's language.  [default: en]")
@click.option(
    "--disclosure", "disclosures", multiple=True, metavar="TEXT", help="Text that must appear."
)
@click.option("--strict", is_flag=True, help="Fail on doubtful claims too.")
@click.option("--judge", is_flag=True, help="Have the editor's model rule on every sentence.")
@click.option(
    "--figures-only", is_flag=True, help="Download and run no model, and call nothing supported."
)
@click.option(
    "--format",
    "output",
    type=click.Choice(["text", "json", "sarif", "github"], case_sensitive=False),
    help="`github` prints annotations for GitHub Actions.  [default: text]",
)
@json_option
def command(
    paths: tuple[Path, ...],
    sources: tuple[str, ...],
    judge: bool,
    output: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Check Markdown or DOCX drafts against their sources. A DRAFT may be a folder.

    It needs no key and no database, and exits with 1 if it finds anything.
    """
    if judge and options["figures_only"]:
        raise click.UsageError("Choose one of --judge and --figures-only.")
    if as_json and output not in (None, "json"):
        raise click.UsageError("Choose one of --json and --format.")
    from langgraph_app.audit.checker import Checker, CheckOptions
    from langgraph_app.audit.drafts import drafts_in
    from langgraph_app.audit.sources import sources_on_disk
    from langgraph_app.service.settings import load_settings
    from langgraph_app.service.wiring import Wiring

    wiring, progress = Wiring(load_settings()), _Progress()
    drafts, alone = drafts_in(paths, sources), len(paths) == 1 and not paths[0].is_dir()
    with _judge(wiring, judge) as ruling:
        if sys.stderr.isatty():
            click.echo("Reading the sources.", err=True)
        found = sources_on_disk(sources, wiring.settings.research)
        names = {document.source.name for document in found.documents}
        for draft in (draft for draft in drafts if draft.name in names):
            found = found.without(draft.name, _read(draft))
        checker = Checker(found, wiring.catalog, CheckOptions(**options), ruling, progress)
        if alone:
            reports = [checker.check(str(drafts[0]), _read(drafts[0]), drafts[0].parent)]
        else:
            reports = list(_check_each(checker, drafts, progress))
    _print(reports, "json" if as_json else output or "text", alone)
    failed = {finding.check for report in reports for finding in report.findings}
    if failed:
        click.get_current_context().exit(2 if "unreadable" in failed else 1)


class _Progress:
    """Silent while the work is quick."""

    def __init__(self) -> None:
        self.draft = ""
        self._reported = time.monotonic()

    def __call__(self, step: str) -> None:
        if time.monotonic() - self._reported >= _SECONDS_BETWEEN_REPORTS:
            click.echo(f"{self.draft}{step}", err=True)
            self._reported = time.monotonic()


def _read(draft: Path) -> bytes:
    from langgraph_app.audit.drafts import MAX_BYTES
    from langgraph_app.catalog.files import read_bytes

    return read_bytes(draft, MAX_BYTES)


@contextmanager
def _judge(wiring: "Wiring", wanted: bool) -> "Iterator[Judge | None]":
    if not wanted:
        yield None
        return
    from langgraph_app.audit.judge import judge_draft, require_a_judge
    from langgraph_app.core.types import Tier

    services = wiring.services("check", Tier.STANDARD, {})
    require_a_judge(services)
    wiring.check_models(Tier.STANDARD)
    # One loop for all drafts, since the models' connections belong to it.
    with asyncio.Runner() as runner:
        yield lambda document, grounds: runner.run(judge_draft(document, grounds, services))


def _check_each(
    checker: "Checker", drafts: Sequence[Path], progress: _Progress
) -> "Iterator[DraftReport]":
    """A draft that cannot be read fails, and holds up no other."""
    from langgraph_app.audit.drafts import EmptyDraft
    from langgraph_app.audit.reports import DraftFinding, DraftReport
    from langgraph_app.core.errors import BadInput
    from langgraph_app.core.types import one_line

    for number, draft in enumerate(drafts, 1):
        progress.draft = f"[{number}/{len(drafts)}] {one_line(str(draft))}: "
        try:
            yield checker.check(str(draft), _read(draft), draft.parent)
        except EmptyDraft:
            note = DraftFinding(line=1, check="empty", message="This has no text to check.")
            yield DraftReport(file=str(draft), passed=True, notes=(note,))
        except BadInput as error:
            finding = DraftFinding(line=1, check="unreadable", message=str(error))
            yield DraftReport(file=str(draft), passed=False, findings=(finding,))


def _print(reports: "Sequence[DraftReport]", output: str, alone: bool) -> None:
    from langgraph_app.audit.reports import annotations, sarif

    failed = sum(not report.passed for report in reports)
    if output == "json":
        print_json(reports[0] if alone else {"passed": not failed, "drafts": reports})
    elif output == "sarif":
        print_json(sarif(reports))
    else:
        skipped = (s for report in reports for s in report.checks_not_run)
        for reason in dict.fromkeys(s.reason for s in skipped if s.check in _WORTH_SAYING):
            click.echo(f"Not checked: {reason}", err=True)
        for report in reports:
            for line in annotations(report) if output == "github" else _findings(report):
                click.echo(line)
            click.echo(_outcome(report, named=not alone))
        if not alone:
            click.echo(f"{len(reports) - failed} of {len(reports)} draft(s) passed.")
        if doubts := sum(note.check == "weak" for report in reports for note in report.notes):
            click.echo(f"Nothing supports {doubts} doubtful claim(s). --strict fails on them.")


def _findings(report: "DraftReport") -> Iterator[str]:
    from langgraph_app.core.types import one_line

    for level, finding in report.by_level():
        styled = click.style(level, fg="red" if level == "error" else "yellow")
        where = f"{one_line(report.file)}:{finding.line}"
        yield f"{where}: {styled}: {one_line(finding.message)} [{finding.check}]"
        yield from (f"    {name + ':':9}{text}" for name, text in finding.details())


def _outcome(report: "DraftReport", *, named: bool) -> str:
    from langgraph_app.core.types import one_line

    outcome = "Passed" if report.passed else f"Failed with {len(report.findings)} finding(s)"
    name = f": {one_line(report.file)}" if named else ""
    waived = f" {len(report.waived)} finding(s) waived." if report.waived else ""
    claims = f" Claims: {', '.join(report.standings)}." if report.standings else ""
    return f"{outcome}{name}.{claims}{waived}"
