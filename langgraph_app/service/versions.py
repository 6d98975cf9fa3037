"""The versions of an article or page, each with what was asked of it."""

from dataclasses import dataclass

from langgraph_app.article.outputs import Revision
from langgraph_app.service import runs
from langgraph_app.service.access import Caller
from langgraph_app.service.context import Service
from langgraph_app.storage.runs import Run, origin_of


@dataclass(frozen=True)
class Version:
    run: Run
    revision: Revision | None
    made_from: int | None
    """The number of the version that it was made from."""

    @property
    def has_text(self) -> bool:
        return self.run.status in ("published", "awaiting_review")


async def history(service: Service, caller: Caller, run_id: str) -> list[Version]:
    every = await runs.versions(service, caller, run_id)
    numbers = {run.run_id: run.version for run in every}
    return [
        Version(
            run,
            (await origin_of(service.database, run.run_id)).revision,
            numbers.get(run.parent_id or ""),
        )
        for run in every
    ]
