"""Options that several commands share."""

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from langgraph_app.cli.files import check_folder
from langgraph_app.cli.output import json_option

if TYPE_CHECKING:
    from langgraph_app.core.review import Note

run_argument = click.argument("run_id", metavar="RUN")
yes_option = click.option("--yes", is_flag=True, help="Do not ask.")
run_id_option = click.option(
    "--run-id", metavar="ID", help="Name the run. The same id again continues it."
)
note_option = click.option(
    "--note",
    "notes",
    type=(str, str),
    multiple=True,
    metavar="WHERE TEXT",
    help="One more note, on a section's number or on a sentence, word for word. Repeatable.",
)
from_older_option = click.option(
    "--from-older", is_flag=True, help="Go on from this version, though there is a later one."
)


def confirm(warning: str) -> None:
    from langgraph_app.core.errors import BadInput

    if not sys.stdin.isatty():
        raise BadInput(warning, remedy="Confirm it with --yes.")
    click.confirm(f"{warning} Go on?", abort=True, err=True)


def comments_of(notes: Iterable[tuple[str, str]]) -> list["Note"]:
    from pydantic import ValidationError

    from langgraph_app.core.errors import BadInput
    from langgraph_app.core.review import Note

    try:
        return [
            Note(text=text, section=int(where) - 1)
            if where.isdecimal()
            else Note(text=text, sentence=where)
            for where, text in notes
        ]
    except ValidationError as error:
        raise BadInput(
            "A --note is empty or too long, or names section 0.", remedy="Sections count from 1."
        ) from error


@dataclass(frozen=True)
class Output:
    """What the user asked to be given. A run remembers it for the command that finishes it."""

    folder: Path | None = None
    formats: tuple[str, ...] = ()
    quotes: bool = False
    as_json: bool = False

    def stored(self) -> dict[str, Any]:
        return {"folder": str(self.folder), "formats": self.formats, "quotes": self.quotes}

    def over(self, stored: dict[str, Any] | None, default: Path) -> "Output":
        stored = stored or {}
        return Output(
            (self.folder or Path(stored.get("folder", default))).absolute(),
            self.formats or tuple(stored.get("formats", ())),
            self.quotes or stored.get("quotes", False),
            self.as_json,
        )


def output_options(function: Callable[..., None]) -> Callable[..., None]:
    """Adds --out, --format, --quotes and --json, and passes them on as `output`."""

    @click.option(
        "--out",
        type=click.Path(path_type=Path),
        metavar="DIR",
        help="Where the files go, once published.  [default: out/RUN]",
    )
    @click.option(
        "--format",
        "formats",
        multiple=True,
        type=click.Choice(["md", "html", "docx", "pdf"], case_sensitive=False),
        help="A format to write beside article.md. Repeatable.",
    )
    @click.option("--quotes", is_flag=True, help="Show each claim's supporting quote in the HTML.")
    @json_option
    @wraps(function)
    def with_output(
        out: Path | None, formats: tuple[str, ...], quotes: bool, as_json: bool, **others: object
    ) -> None:
        folder = out and out.expanduser()
        if folder:
            check_folder(folder)
        function(output=Output(folder, formats, quotes, as_json), **others)

    return with_output
