"""Starts a landing page from a form."""

import asyncio
from collections.abc import Sequence
from typing import Any

from langgraph_app.core.page_state import MAX_IMAGES, PageBrief
from langgraph_app.service.access import Caller
from langgraph_app.service.brief_fields import fields_from
from langgraph_app.service.context import Service
from langgraph_app.service.forms import Form, start
from langgraph_app.storage.runs import Run

_LISTS = ("custom", "domains")
_CHOOSE_AGAIN = "Choose the images again."


def form_of(brief: PageBrief) -> Form:
    values = brief.model_dump(exclude={"images"}, exclude_none=True)
    values |= {name: "\n".join(values[name]) for name in _LISTS}
    return Form(values, errors={"images": _CHOOSE_AGAIN} if brief.images else {})


async def submit(
    service: Service, caller: Caller, form: Form, files: Sequence[tuple[str, bytes]], nonce: str
) -> Run | None:
    """None if the form now has errors."""
    brief = await asyncio.to_thread(_brief, form, files)
    if brief and not form.errors:
        with form.blaming("description"):
            return await start(service, caller, brief, nonce)
    if files:
        form.refuse("images", _CHOOSE_AGAIN)
    return None


def _brief(form: Form, files: Sequence[tuple[str, bytes]]) -> PageBrief | None:
    from langgraph_app.delivery.page.images import prepare_image

    fields: dict[str, Any] = {**form.values, "language": None, "images": []}
    for name in _LISTS:
        fields[name] = [line.strip() for line in fields[name].splitlines() if line.strip()]
    with form.blaming("language"):
        fields |= fields_from({"language": form.values["language"]})
    for name, data in files[: MAX_IMAGES + 1]:  # One too many is enough to be refused.
        with form.blaming("images"):
            fields["images"].append(prepare_image(name, data))
    return form.validated(PageBrief, fields)
