"""Replays a case that `copydesk replay RUN --save FILE` wrote, from your own tests."""

import asyncio
from pathlib import Path

from langgraph_app.service.extensions import NO_EXTENSIONS, Extensions
from langgraph_app.service.replay import Case, replay


async def assert_replays(path: Path, extensions: Extensions = NO_EXTENSIONS) -> None:
    """Fails unless the recorded calls still lead to the case's `expected` outcome."""
    case = Case.model_validate_json(await asyncio.to_thread(path.read_bytes))
    outcome = await replay(case, extensions)
    if outcome != case.expected:
        raise AssertionError(
            f"{path.stem} was to end as {case.expected!r}, and ended as {outcome!r}"
        )
