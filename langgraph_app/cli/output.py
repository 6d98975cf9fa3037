"""Where a run's files go, and writing them there without losing any of the user's own."""

import itertools
import os
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from langgraph_app.cli.command import json_option

if TYPE_CHECKING:
    pass

_EXPORTS = {"article.html", "article.docx", "article.pdf"}

out_option = click.option(
    "--out",
    type=click.Path(path_type=Path),
    callback=lambda _, __, folder: folder and folder.expanduser(),
    metavar="DIR",
    help="Where the files go, once published.  [default: out/RUN]",
)


@dataclass(frozen=True)
class Output:
    """The output options. A run stores them, for whichever command finishes it."""

    folder: Path | None = None
    formats: tuple[str, ...] = ()
    quotes: bool = False
    as_json: bool = False

    def stored(self) -> dict[str, Any]:
        return {"folder": str(self.folder), "formats": self.formats, "quotes": self.quotes}

    def over(self, stored: dict[str, Any], default: Path) -> "Output":
        """These options, with the stored ones filling what was not given."""
        return Output(
            (self.folder or Path(stored.get("folder", default))).absolute(),
            self.formats or tuple(stored.get("formats", ())),
            self.quotes or stored.get("quotes", False),
            self.as_json,
        )


def output_options(function: Callable[..., None]) -> Callable[..., None]:
    """Adds --out, --format, --quotes and --json, and passes them on as `output`."""

    @out_option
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
        if out:
            check_folder(out)
        function(output=Output(out, formats, quotes, as_json), **others)

    return with_output


def check_folder(folder: Path) -> None:
    """Refuse a folder that could not be written to, without making it."""
    try:
        nearest = next(p for p in (folder, *folder.absolute().parents) if os.path.lexists(p))
        tempfile.TemporaryFile(dir=nearest).close()
        if any(len(os.fsencode(part)) > 255 for part in folder.parts):
            raise OSError(0, "Its name is too long")
    except OSError as error:
        raise _unwritable(folder, error) from error


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Each file appears whole or not at all. What they would replace moves to `previous-N`."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        new = {name: data for name, data in files.items() if not _holds(folder / name, data)}
        with tempfile.TemporaryDirectory(dir=folder, prefix=".writing-") as staging:
            for number, data in enumerate(new.values()):
                Path(staging, str(number)).write_bytes(data)
            # Exports of an older text move too, or they could be taken for this text's.
            older = _EXPORTS - files.keys() if "article.md" in new else set()
            _set_aside(folder, [n for n in {*new, *older} if os.path.lexists(folder / n)])
            for number, name in enumerate(new):
                _move(Path(staging, str(number)), folder / name)
    except OSError as error:
        raise _unwritable(folder, error) from error


def _holds(path: Path, data: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data


def _set_aside(folder: Path, names: list[str]) -> None:
    if not names:
        return
    numbered = (folder / f"previous-{number}" for number in itertools.count(1))
    aside = next(path for path in numbered if not os.path.lexists(path))
    aside.mkdir()
    for name in names:
        _move(folder / name, aside / name)
    click.echo(f"Moved the earlier {', '.join(sorted(names))} to {aside}.", err=True)


def _move(path: Path, to: Path) -> None:
    to.parent.mkdir(parents=True, exist_ok=True)
    path.replace(to)


def _unwritable(folder: Path, error: OSError) -> Exception:
    from langgraph_app.core.errors import BadInput

    return BadInput(
        f"Cannot write to the folder {folder}: {error.strerror}.", remedy="Choose another --out."
    )
