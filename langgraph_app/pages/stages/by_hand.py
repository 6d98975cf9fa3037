"""The state of a page that its owner changed by hand. What they typed counts as given."""

from collections.abc import Iterator
from typing import Any

from langgraph_app.core.errors import BadInput
from langgraph_app.pages.checks.custom import custom_lines, custom_links
from langgraph_app.pages.checks.invention import row_of
from langgraph_app.pages.page import Page
from langgraph_app.pages.stages.grounds import PLACED
from langgraph_app.pages.state import MAX_IMAGES, Copy, Design, Fact, PageEdit, PageState, Slot


def edited_state(parent: PageState, edit: PageEdit) -> dict[str, Any]:
    """All that assembly and the gate need, so that no model has to run."""
    assert parent.page and parent.inventory and parent.strategy and parent.slots
    page, slots = edit.page, {slot.id: slot for slot in parent.slots}
    held = {image.file: image for image in (*parent.brief.images, *edit.images)}
    shown = dict.fromkeys(picture.file for section in page.sections for picture in section.pictures)
    if missing := sorted(shown.keys() - held.keys()):
        raise BadInput(f"There is no picture {missing[0]}.", remedy="Send its file with the edit.")
    if len(shown) > MAX_IMAGES:
        raise BadInput(f"A page may have {MAX_IMAGES} pictures.", remedy="Take some out.")
    before, copy = {*_words(parent.page)}, Copy(sections=page.sections)
    typed = [line for line in _words(page) if line not in before]
    facts = (*parent.inventory.facts, *_new_rows(parent.page, page))
    images = tuple(held[file] for file in shown)
    return {
        "brief": parent.brief.model_copy(update={"images": images, "domains": page.domains}),
        "instructions": tuple(dict.fromkeys((*parent.instructions, *typed))),
        "inventory": parent.inventory.model_copy(
            update={"facts": facts, "language": page.language}
        ),
        "strategy": parent.strategy.model_copy(update={"name": page.name}),
        "slots": tuple(slots.get(s.id) or Slot(id=s.id, kind=s.kind) for s in page.sections),
        "copy": copy,
        "design": Design(theme=page.theme, sections=page.sections, made_from=copy.digest()),
    }


def _words(page: Page) -> Iterator[str]:
    yield page.name
    for section in page.sections:
        yield from section.lines()
        if section.custom:
            yield from (*custom_lines(section.custom), *custom_links(section.custom))


def _new_rows(old: Page, new: Page) -> Iterator[Fact]:
    before = {(row_of(item), item.href) for section in old.sections for item in section.items}
    for section in new.sections:
        for item in section.items:
            if (row_of(item), item.href) not in before:
                text = " ".join(filter(None, row_of(item)))
                yield Fact(text=text, topic=PLACED.get(section.kind, "offer"), items=(item,))
