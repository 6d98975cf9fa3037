"""What several stages of the page share."""

from collections.abc import Iterable

from langgraph_app.checks.claims import MEANING
from langgraph_app.core.scope import Ports
from langgraph_app.pages.checks.invention import Given
from langgraph_app.pages.page import Item, Kind
from langgraph_app.pages.state import Inventory, PageBrief, PageState, Topic

GIVEN_REQUIRES = {"brief": PageBrief, "inventory": Inventory, "instructions": tuple[str, ...]}
PLACED: dict[Kind, Topic] = {
    "pricing": "price",
    "testimonials": "testimonial",
    "contact": "contact",
}
"""The sections whose rows code copies from the inventory, so that no model can alter them."""
_ORDER = {"phone": 1, "mail": 2, "globe": 3, "at-sign": 3, "map-pin": 4, "clock": 5}


def given_of(state: PageState, ports: Ports | None = None) -> Given:
    """With the ports of a stage that was granted it, the checks have the local model."""
    meaning = ports.tool(MEANING) if ports and ports.has_tool(MEANING) else None
    assert state.inventory
    more = (*state.inventory.names, *state.brief.custom, *state.instructions)
    return Given(state.inventory.facts, more, state.inventory.language, meaning)


def rows_of(inventory: Inventory, facts: Iterable[int]) -> tuple[Item, ...]:
    rows = dict.fromkeys(item for n in facts for item in inventory.facts[n].items)
    return tuple(sorted(rows, key=lambda item: _ORDER.get(item.icon, 0)))
