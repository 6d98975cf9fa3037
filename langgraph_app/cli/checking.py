"""Commands that audit a text with no database: check and verify."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from langgraph_app.cli.command import (
    Command,
    json_option,
    print_json,
)

if TYPE_CHECKING:
    from langgraph_app.audit.reports import DraftReport
    from langgraph_app.audit.verify import Problem, Verification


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
def check(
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
    from langgraph_app.service.checking import CheckOptions, check_paths
    from langgraph_app.service.wiring import Wiring

    if sys.stderr.isatty():
        click.echo("Reading the sources.", err=True)
    reports = check_paths(Wiring(), paths, sources, CheckOptions(**options), judge, _Progress())
    alone = len(paths) == 1 and not paths[0].is_dir()
    _print(reports, "json" if as_json else output or "text", alone)
    failed = {finding.check for report in reports for finding in report.findings}
    if failed:
        click.get_current_context().exit(2 if "unreadable" in failed else 1)


class _Progress:
    """Silent while the work is quick."""

    def __init__(self) -> None:
        self._reported = time.monotonic()

    def __call__(self, step: str) -> None:
        if time.monotonic() - self._reported >= _SECONDS_BETWEEN_REPORTS:
            click.echo(step, err=True)
            self._reported = time.monotonic()


def _print(reports: Sequence[DraftReport], output: str, alone: bool) -> None:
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


def _findings(report: DraftReport) -> Iterator[str]:
    from langgraph_app.core.types import one_line

    for level, finding in report.by_level():
        styled = click.style(level, fg="red" if level == "error" else "yellow")
        where = f"{one_line(report.file)}:{finding.line}"
        yield f"{where}: {styled}: {one_line(finding.message)} [{finding.check}]"
        yield from (f"    {name + ':':9}{text}" for name, text in finding.details())


def _outcome(report: DraftReport, *, named: bool) -> str:
    from langgraph_app.core.types import one_line

    outcome = "Passed" if report.passed else f"Failed with {len(report.findings)} finding(s)"
    name = f": {one_line(report.file)}" if named else ""
    waived = f" {len(report.waived)} finding(s) waived." if report.waived else ""
    claims = f" Claims: {', '.join(report.standings)}." if report.standings else ""
    return f"{outcome}{name}.{claims}{waived}"


@click.command("verify", cls=Command)
@click.argument(
    "folder", metavar="DIR", required=False, type=click.Path(file_okay=False, path_type=Path)
)
@click.option(
    "--key",
    "keys",
    multiple=True,
    metavar="KEY",
    help="Fail unless this public key signed the record. Repeat it to accept any of several.",
)
@click.option("--show-key", is_flag=True, help="Print this installation's public key and exit.")
@click.option("--schema", is_flag=True, help="Print the record's JSON Schema and exit.")
@json_option
def verify_folder(
    folder: Path | None, keys: tuple[str, ...], show_key: bool, schema: bool, as_json: bool
) -> None:
    """Check the article in DIR against its assurance record, and say who signed that.

    It runs offline, and exits with 1 if the two no longer agree.
    """
    from langgraph_app.audit.verify import record_schema, verify

    if schema:
        click.echo(record_schema(), nl=False)
    elif show_key:
        _print_key(as_json)
    elif folder is None:
        raise click.UsageError("Missing argument 'DIR'.")
    else:
        result = verify(folder, keys)
        if as_json:
            print_json(result)
        else:
            click.echo("\n".join(_lines(result, "the key given" if keys else "this installation")))
        if not result.verified:
            click.get_current_context().exit(1)


def _print_key(as_json: bool) -> None:
    from langgraph_app.audit.keys import KEY_VARIABLE, installation_key
    from langgraph_app.core.errors import BadSettings

    if (key := installation_key()) is None:
        raise BadSettings("This installation has no signing key.", remedy=f"Set {KEY_VARIABLE}.")
    if as_json:
        print_json({"key": key.public})
    else:
        click.echo(key.public)


def _lines(result: Verification, trusted_signer: str) -> Iterator[str]:
    from langgraph_app.core.types import one_line

    def described(problem: Problem) -> str:
        text = f"\n    {one_line(problem.text)}" if problem.text else ""
        return f"{one_line(problem.message)} [{problem.check}]{text}"

    if not result.verified:
        yield from map(described, result.problems)
        yield "Not verified."
        return
    file = one_line(result.file)
    if result.trusted:
        yield f"Verified {file}: signed by {trusted_signer}, {result.signed_by}."
    elif result.signed_by:
        yield f"{file} matches its record, which is signed by an unknown key, {result.signed_by}."
        yield "Anyone can make a key. To rule out a forgery, give the publisher's with --key."
    else:
        yield f"{file} matches its record, which is unsigned."
        yield "Someone could have changed the two together."
    yield f"SHA-256 {result.text_sha256}"
    checker = f", checked by {one_line(result.checker)}" if result.checker else ""
    approver = f", approved by {one_line(result.approver)}" if result.approver else ""
    yield f"The record gives {result.claims} claim(s){checker}{approver}."
    if result.not_compared:
        yield f"Not compared: {', '.join(result.not_compared)}."
    yield from (f"Note, from this version's checker: {described(note)}" for note in result.notes)
