"""What every use case works with."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from langgraph_app.service.settings import AppSettings, load_settings
from langgraph_app.service.toolkit import Toolkit
from langgraph_app.storage.database import Database, open_database


@dataclass(frozen=True)
class Service:
    settings: AppSettings
    database: Database
    toolkit: Toolkit


@asynccontextmanager
async def open_service(url: str, settings: AppSettings | None = None) -> AsyncIterator[Service]:
    settings = settings or load_settings()
    async with open_database(url, connections=settings.service.connections) as database:
        yield Service(settings, database, Toolkit(settings))
