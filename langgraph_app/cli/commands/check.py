import gc
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from langgraph_app.cli.output import Command, json_option, print_json

if TYPE_CHECKING:
    from langgraph_app.service.checking import DraftFinding, DraftReport


@click.command("check", cls=Command)
@click.argument("draft", type=click.Path(exists=True, dir_okay=False, path_type=Path))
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
@click.option("--strict", is_flag=True, help="Fail on weak claims too.")
@json_option
def command(draft: Path, sources: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Check a Markdown or DOCX DRAFT against its sources.

    It needs no model and no database, and exits with 1 if it finds anything.
    """
    # Nearly all that a check makes lives until it ends, and scanning it took a tenth of the time.
    gc.set_threshold(200_000, 10, 10)
    from langgraph_app.catalog.files import read_bytes
    from langgraph_app.catalog.loader import load_catalog
    from langgraph_app.service.checking import CheckOptions, check_draft, sources_on_disk
    from langgraph_app.service.draft_files import MAX_BYTES
    from langgraph_app.service.settings import load_settings

    settings = load_settings()
    data = read_bytes(draft, MAX_BYTES)
    found = sources_on_disk(sources, settings.research).without(draft.name, data)
    catalog = load_catalog(settings.catalog)
    report = check_draft(str(draft), data, found, catalog, CheckOptions(**options))
    if as_json:
        print_json(report)
    else:
        _print(report)
    if not report.passed:
        click.get_current_context().exit(1)


def _print(report: "DraftReport") -> None:
    for level, colour, found in (
        ("error", "red", report.findings),
        ("note", "yellow", report.notes),
    ):
        for finding in found:
            _print_finding(
                f"{report.file}:{finding.line}: {click.style(level, fg=colour)}", finding
            )
    for skipped in report.checks_not_run:
        if skipped.check in ("source", "claim_wording"):
            click.echo(f"Not checked: {skipped.reason}", err=True)
    verdicts = Counter(claim.verdict for claim in report.claims)
    counts = ", ".join(f"{verdicts[name]} {name}" for name in ("supported", "weak", "unsupported"))
    outcome = "Passed" if report.passed else f"Failed with {len(report.findings)} finding(s)"
    click.echo(f"{outcome}. Claims: {counts}.")


def _print_finding(opening: str, finding: "DraftFinding") -> None:
    click.echo(f"{opening}: {finding.message} [{finding.check}]")
    if finding.text:
        click.echo(f"    draft:   {finding.text}")
    if finding.quote:
        click.echo(f"    nearest: {finding.quote}" + (finding.source and f" ({finding.source})"))
