"""Tests each part that a run depends on. One failure does not stop the other tests."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Literal

from langgraph_app.core.errors import CopydeskError
from langgraph_app.core.types import Tier, Value, one_line
from langgraph_app.research.lookups import probe_retrievers
from langgraph_app.service.settings import settings_file
from langgraph_app.service.wiring import Wiring
from langgraph_app.storage.database import open_database, run_async
from langgraph_app.storage.location import database_server

_MODEL_SECONDS = 120


class Diagnosis(Value):
    part: str
    status: Literal["ok", "failed"]
    detail: str


def examine(show: Callable[[Diagnosis], None], *, calls: bool = True) -> list[Diagnosis]:
    """Without `calls`, no model or retriever is contacted and nothing is downloaded."""

    async def collect() -> list[Diagnosis]:
        found = []
        async for diagnosis in _diagnoses(calls):
            show(diagnosis)
            found.append(diagnosis)
        return found

    return run_async(collect())


async def _diagnoses(calls: bool) -> AsyncIterator[Diagnosis]:
    yield await _diagnose("database", _database())
    try:
        wiring = Wiring()
    except CopydeskError as error:
        yield Diagnosis(part="settings", status="failed", detail=str(error))
        return
    yield await _diagnose("settings", asyncio.to_thread(_settings, wiring))
    yield await _diagnose("catalog", asyncio.to_thread(_catalog, wiring))
    if not calls:
        return
    for model in wiring.gateway.names():
        yield await _diagnose(model, _model(wiring, model))
    for query in await probe_retrievers(wiring.research):
        status: Literal["ok", "failed"] = "failed" if query.status == "failed" else "ok"
        yield Diagnosis(part=query.retriever, status=status, detail=query.detail or "It answers.")


async def _diagnose(part: str, test: Awaitable[str]) -> Diagnosis:
    try:
        return Diagnosis(part=part, status="ok", detail=await test)
    except CopydeskError as error:
        return Diagnosis(part=part, status="failed", detail=one_line(f"{error} {error.detail}"))


async def _database() -> str:
    with database_server() as url:
        async with open_database(url()) as database:
            await database.check(seconds=10)
            (row,) = await database.rows("show server_version")
    return f"PostgreSQL {row['server_version']}, with its tables up to date."


def _settings(wiring: Wiring) -> str:
    for tier in Tier:
        wiring.check_models(tier)
    path = settings_file()
    return f"Read from {path}." if path.exists() else f"The defaults: there is no {path}."


def _catalog(wiring: Wiring) -> str:
    templates = len(wiring.catalog.describe().templates)
    return f"{templates} templates, with {wiring.settings.catalog or 'no team folder'}."


async def _model(wiring: Wiring, model: str) -> str:
    try:
        # The embedded model may first have to be downloaded.
        async with asyncio.timeout(None if model.startswith("local:") else _MODEL_SECONDS):
            await wiring.gateway.probe(model)
    except TimeoutError:
        raise CopydeskError(f"It did not answer in {_MODEL_SECONDS} seconds.") from None
    return "It answers."
