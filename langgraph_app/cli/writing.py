"""Commands that execute a run: write, page, revise, review, edit and resume."""

from __future__ import annotations

import dataclasses
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from langgraph_app.cli.command import (
    Command,
    in_service,
    json_option,
    print_json,
    run_argument,
    with_service,
)
from langgraph_app.cli.output import Output, check_folder, out_option, output_options, write_files

if TYPE_CHECKING:
    from langgraph_app.core.review import Note
    from langgraph_app.core.types import Value
    from langgraph_app.service.access import Caller
    from langgraph_app.service.wiring import Service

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


def _named_values(_: object, __: object, pairs: tuple[str, ...]) -> dict[str, str]:
    if unnamed := [pair for pair in pairs if "=" not in pair]:
        raise click.BadParameter(f"{unnamed[0]!r} is not NAME=VALUE.")
    return dict(pair.split("=", 1) for pair in pairs)


def _repeatable(
    flag: str, field: str, metavar: str, text: str, **more: Any
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option(
        flag, field, metavar=metavar, multiple=True, help=f"{text} Repeatable.", **more
    )


def _comments_of(notes: Iterable[tuple[str, str]]) -> list[Note]:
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


@click.command("write", cls=Command)
@click.argument("topic", metavar="TOPIC_OR_BRIEF_FILE")
@_repeatable("--source", "sources", "PATH_OR_URL", "A file, folder or page to write from.")
@_repeatable("--require-source", "required_sources", "PATH_OR_URL", "One that must be cited.")
@_repeatable("--collection", "collections", "NAME", "An indexed collection to write from.")
@_repeatable("--search", "search", "NAME", "An outside search to turn on, such as openalex.")
@click.option(
    "--tier",
    type=click.Choice(["quick", "standard", "premium"], case_sensitive=False),
    help="Quick has no editor. Premium waits for a reviewer.  [default: standard]",
)
@click.option("--template", metavar="NAME", help="See `copydesk catalog`.  [default: blog-post]")
@click.option("--words", type=int, help="The length, in place of the template's.")
@click.option("--style", metavar="NAME", help="A voice from the catalog.")
@click.option("--vertical", metavar="NAME", help="A field with its own rules, such as health.")
@click.option("--platform", metavar="NAME", help="Where it will appear.")
@click.option("--audience", help="Who will read it.")
@click.option("--language", metavar="TAG", help="Such as en or pt-BR.  [default: en]")
@click.option("--details", help="Facts and wishes for the writer.")
@_repeatable("--input", "inputs", "NAME=VALUE", "What the template needs.", callback=_named_values)
@_repeatable("--key-message", "key_messages", "TEXT", "What the reader should come away with.")
@_repeatable("--heading", "outline", "TEXT", "A heading of the body, in order.")
@_repeatable("--keep-out", "keep_out", "TEXT", "What the article may not have.")
@_repeatable("--keyword", "keywords", "TEXT", "A keyword for search engines.")
@_repeatable("--disclosure", "disclosures", "TEXT", "Words to insert exactly as given.")
@run_id_option
@output_options
def write(topic: str, run_id: str | None, output: Output, **fields: object) -> None:
    """Write an article from a topic or a brief file.

    article.md and assurance.json are written only once the text has passed every check.
    """
    from langgraph_app.briefs.files import read_brief

    _start(read_brief(topic, **fields), run_id, output)


def _start(brief: Value, run_id: str | None, output: Output) -> None:
    async def work(service: Service, caller: Caller) -> int:
        from langgraph_app.cli.report import finish_and_report
        from langgraph_app.service import runs

        run = await runs.create(service, caller, brief, run_id=run_id)
        if not run.active:
            run = await runs.resume(service, caller, run.run_id)
        return await finish_and_report(service, caller, run, output)

    sys.exit(in_service(work, executes=True))


@click.command("page", cls=Command)
@click.argument("description")
@click.option("--name", default="", help="The business's name, if the description lacks it.")
@click.option("--language", metavar="TAG", help="Such as de.  [default: the description's]")
@click.option(
    "--image",
    "images",
    multiple=True,
    metavar="PATH[=ALT]",
    help="A picture to place, and what it shows. Repeatable.",
)
@click.option(
    "--custom", multiple=True, metavar="TEXT", help="A section to build in HTML. Repeatable."
)
@click.option(
    "--allow-domain",
    "domains",
    multiple=True,
    metavar="HOST",
    help="A host that a custom section may use. Repeatable.",
)
@out_option
@run_id_option
@json_option
def page(
    description: str,
    images: tuple[str, ...],
    out: Path | None,
    run_id: str | None,
    as_json: bool,
    **fields: object,
) -> None:
    """Draft a landing page from a description of a business.

    DESCRIPTION is the text itself, or a .txt or .md file. Given a page.json that you have edited,
    the command validates it and renders index.html again, with no model.
    """
    from langgraph_app.pages.files import names_a_file, read_page_brief

    if out:
        check_folder(out)
    if description.lower().endswith(".json") and names_a_file(description):
        if images or run_id or any(fields.values()):
            raise click.UsageError("With a page.json, make changes in the file itself.")
        _render(Path(description).expanduser(), out, as_json)
        return
    _start(read_page_brief(description, images, **fields), run_id, Output(out, as_json=as_json))


def _render(path: Path, folder: Path | None, as_json: bool) -> None:
    from langgraph_app.pages.files import render_again

    files, folder = render_again(path), folder or path.parent
    if folder.resolve() != path.parent.resolve():
        files["page.json"] = path.read_bytes()
    write_files(folder, files)
    click.echo(
        f"Rendered {folder / 'index.html'}. Its structure, links and contrast were checked. "
        "Your own words were not, and assurance.json does not cover them.",
        err=as_json,
    )
    if as_json:
        print_json({"error": None, "files": [str(folder / name) for name in files]})


@click.command("revise", cls=Command)
@click.argument("parent_id", metavar="RUN")
@click.argument("instruction", default="")
@click.option("--section", type=int, metavar="N", help="Change only this one, counted from 1.")
@click.option(
    "--source", "sources", multiple=True, metavar="PATH_OR_URL", help="More to read. Repeatable."
)
@note_option
@from_older_option
@run_id_option
@output_options
@with_service(executes=True)
async def revise(
    service: Service,
    caller: Caller,
    parent_id: str,
    notes: tuple[tuple[str, str], ...],
    output: Output,
    **options: Any,
) -> int:
    """Change a published run as the instruction asks, as a new version.

    The sources are read again. What the instruction does not touch stays as it is, and so does
    what a person typed. The gate, and any review, run again.
    `copydesk show RUN` lists the sections.
    """
    from langgraph_app.cli.report import finish_and_report
    from langgraph_app.service import runs, versions

    run = await versions.revise(service, caller, parent_id, comments=_comments_of(notes), **options)
    if not run.active:
        run = await runs.resume(service, caller, run.run_id)
    return await finish_and_report(service, caller, run, output)


@click.command("review", cls=Command)
@run_argument
@click.option("--approve", is_flag=True, help="Publish the text that is waiting.")
@click.option("--reject", metavar="NOTES", help="Send it back to the writer with these notes.")
@click.option("--section", type=click.IntRange(1), metavar="N", help="What the notes are about.")
@note_option
@click.option(
    "--source", "sources", multiple=True, metavar="PATH_OR_URL", help="More to read. Repeatable."
)
@click.option("--vouch", multiple=True, metavar="SENTENCE", help="Answer for a claim. Repeatable.")
@click.option(
    "--withdraw", multiple=True, metavar="SENTENCE", help="Take a vouch back. Repeatable."
)
@click.option("--hash", "shown", metavar="SHA256", help="Decide only if this text is waiting.")
@click.option("--reviewer", metavar="NAME", help="For the record.  [default: your login name]")
@output_options
def review(
    run_id: str,
    approve: bool,
    reject: str | None,
    section: int | None,
    notes: tuple[tuple[str, str], ...],
    sources: tuple[str, ...],
    vouch: tuple[str, ...],
    withdraw: tuple[str, ...],
    shown: str | None,
    reviewer: str | None,
    output: Output,
) -> None:
    """Decide a waiting review, and continue the run.

    Read the text first with `copydesk show RUN`. If someone else decides first, this exits with 1.
    With only --vouch or --withdraw, the text goes through the gate again.
    """
    began = time.monotonic()
    from langgraph_app.core.errors import BadInput

    rejects = reject is not None or bool(notes)
    if (approve and rejects) or not (approve or rejects or vouch or withdraw):
        raise BadInput("A review needs one decision.", remedy="Give --approve or --reject NOTES.")

    async def work(service: Service, caller: Caller) -> int:
        from langgraph_app.cli.report import finish_and_report
        from langgraph_app.service import reviews

        review = await reviews.waiting(service, caller, run_id, since=began)
        caller = dataclasses.replace(caller, name=reviewer or caller.name)
        decision = reviews.decision_of(
            caller,
            action="approve" if approve else "reject" if rejects else "edit",
            text_sha256=shown or review.request.text_sha256,
            notes=reject or "",
            section=section and section - 1,
            sources=sources,
            comments=_comments_of(notes),
            vouch=vouch,
            withdraw=withdraw,
        )
        run = await reviews.decide(service, caller, run_id, review.number, decision)
        return await finish_and_report(service, caller, run, output)

    sys.exit(in_service(work))


@click.command("edit", cls=Command)
@click.argument("edited_id", metavar="RUN")
@click.argument("file", type=click.File("rb"), required=False)
@from_older_option
@run_id_option
@output_options
@with_service()
async def edit(
    service: Service,
    caller: Caller,
    edited_id: str,
    file: BinaryIO | None,
    from_older: bool,
    run_id: str | None,
    output: Output,
) -> int:
    """Change a text by hand, in review or once it is published.

    Without FILE, this prints the text as Markdown. Save it, edit it, and give it as FILE; an edited
    article.md will do too. It goes through the gate, and no model rewrites it. For a published run,
    this makes a new version. If the gate refuses it, it waits for your next edit, with exit code 3.
    """
    from langgraph_app.cli.report import finish_and_report
    from langgraph_app.research.cleaning import decode
    from langgraph_app.service import versions

    if file:
        markdown = decode(file.read())
        run = await versions.edit(
            service, caller, edited_id, markdown, from_older=from_older, new_id=run_id
        )
        return await finish_and_report(service, caller, run, output)
    manuscript = await versions.manuscript(service, caller, edited_id)
    if output.as_json:
        print_json(manuscript)
        return 0
    click.echo(manuscript.markdown.encode(), nl=False)
    for number, reference in manuscript.references.items():
        click.echo(f"[{number}] {reference}", err=True)
    return 0


@click.command("resume", cls=Command)
@run_argument
@output_options
@with_service(executes=True)
async def resume(service: Service, caller: Caller, run_id: str, output: Output) -> int:
    """Continue a run that was stopped, was cancelled or failed.

    Calls that went well are reused. Those that failed are made anew.
    """
    from langgraph_app.cli.report import finish_and_report
    from langgraph_app.service import runs

    run = await runs.resume(service, caller, run_id)
    return await finish_and_report(service, caller, run, output)
