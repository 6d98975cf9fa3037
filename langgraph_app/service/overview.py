"""How a run, or a workspace's work, stands at this moment."""

from dataclasses import dataclass, field

from langgraph_app.article.outputs import Revision
from langgraph_app.core.errors import NotFound
from langgraph_app.core.trail import Event
from langgraph_app.core.types import Value
from langgraph_app.service import runs
from langgraph_app.service.access import Caller
from langgraph_app.service.context import Service
from langgraph_app.storage import reviews
from langgraph_app.storage.results import FaultCount, Outcomes, count_faults, count_outcomes
from langgraph_app.storage.reviews import Review
from langgraph_app.storage.runs import current_events, origin_of


@dataclass
class SectionSoFar:
    heading: str = ""
    text: str = ""
    finished: bool = False


@dataclass
class Glance:
    """Its text is a model's, and has not passed the gate."""

    stage: str = ""
    """The one under way, if any."""
    title: str = ""
    sections: dict[int, SectionSoFar] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def see(self, event: Event) -> None:
        if event.section is not None and event.kind != "note":
            section = self.sections.setdefault(event.section, SectionSoFar())
            section.finished = event.kind == "section_finished"
            if event.kind == "section_started":
                section.heading = event.text
            else:
                section.text = event.text
        elif event.kind == "stage_started":
            self.stage = event.stage
        elif event.kind == "status" and event.text != "running":
            self.stage = ""
        elif event.kind == "plan":
            self.title = event.text
        elif event.kind == "note":
            self.notes.append(event.text)


async def glance(service: Service, caller: Caller, run_id: str) -> Glance:
    await runs.get(service, caller, run_id)
    seen = Glance()
    for event in await current_events(service.database, run_id):
        seen.see(event)
    return seen


async def asked(service: Service, caller: Caller, run_id: str) -> tuple[Value, Revision | None]:
    """What the run was asked for."""
    await runs.get(service, caller, run_id)
    origin = await origin_of(service.database, run_id)
    return runs.request_of(origin), origin.revision


async def review(service: Service, caller: Caller, run_id: str, number: int) -> Review:
    """One review, decided or not. Each holds the whole text and its evidence."""
    await runs.get(service, caller, run_id)
    for found in await reviews.of_run(service.database, run_id, number):
        return found
    raise NotFound("This run has no such review.", remedy="Open the run again.")


async def round_before(service: Service, caller: Caller, run_id: str, now: Review) -> Review | None:
    """A round can be asked more than once, as when its run was stopped and resumed."""
    for number in range(now.number - 1, 0, -1):
        earlier = await review(service, caller, run_id, number)
        if earlier.request.round < now.request.round:
            return earlier
    return None


async def outcomes(service: Service, caller: Caller, days: float) -> Outcomes:
    caller.require("writer")
    return await count_outcomes(service.database, caller.workspace, days)


async def troubles(service: Service, caller: Caller, days: float) -> list[FaultCount]:
    """How often each kind of fault failed a stage, or was repaired in it."""
    caller.require("writer")
    return await count_faults(service.database, caller.workspace, days)
