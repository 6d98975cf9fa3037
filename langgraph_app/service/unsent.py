"""Each person's unsent work. No one else sees it."""

from collections.abc import Mapping

from langgraph_app.core.errors import BadInput
from langgraph_app.service import runs
from langgraph_app.service.access import Caller
from langgraph_app.service.context import Service
from langgraph_app.storage.reviews import Unsent

_MAX_CHARACTERS = 4_000_000


def of_form(service: Service, caller: Caller, form: str, run_id: str | None = None) -> Unsent:
    caller.require("writer")
    return Unsent(service.database, caller.workspace, caller.name, form, run_id)


async def notes(service: Service, caller: Caller, run_id: str) -> Unsent:
    """They follow the article from round to round, and from version to version."""
    return of_form(service, caller, "notes", (await runs.get(service, caller, run_id)).root_id)


async def edits(service: Service, caller: Caller, run_id: str) -> Unsent:
    return of_form(service, caller, "edit", (await runs.get(service, caller, run_id)).run_id)


async def keep(work: Unsent, fields: Mapping[str, str]) -> None:
    kept = {**await work.read(), **fields}
    if sum(len(name) + len(text) for name, text in kept.items() if text) > _MAX_CHARACTERS:
        raise BadInput(
            f"There are over {_MAX_CHARACTERS:,} characters of unsent work here.",
            remedy="Send or discard some of it.",
            kind="too_large",
        )
    await work.write(fields)
