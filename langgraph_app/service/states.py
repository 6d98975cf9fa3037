"""A run's state on its way in and out of storage. What cannot be read fails loudly."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from pydantic import ValidationError

from langgraph_app.core.errors import RunFailure, explain
from langgraph_app.service.context import Service
from langgraph_app.service.pipelines import PIPELINES, Pipeline
from langgraph_app.storage import results
from langgraph_app.storage.runs import Run


class UnreadableState(RunFailure):
    kind = "unreadable_state"
    remedy = "Use the version of Copydesk that saved it or a later one, or start a new run."


@contextmanager
def reading_state() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        detail = explain(error) if isinstance(error, ValidationError) else str(error)
        raise UnreadableState("The run's saved state cannot be read.", detail=detail) from error


def state_from(pipeline: Pipeline, values: Mapping[str, Any]) -> Any:
    """LangGraph returns a checkpoint's values without checking them."""
    with reading_state():
        return pipeline.state(**values)


def state_json(state: Any) -> str:
    return str(state.__pydantic_serializer__.to_json(state).decode())


async def stored_state(service: Service, run: Run) -> Any | None:
    """As it was when the run last failed, paused or published. None if it never has."""
    stored = await results.state_json(service.database, run.run_id)
    with reading_state():
        return stored and PIPELINES[run.pipeline].state.__pydantic_validator__.validate_json(stored)
