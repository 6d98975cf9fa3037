"""The FastAPI application, its OpenAPI document, and the server that runs it."""

import asyncio
import json
import socket
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from typing import Any

import uvicorn
from fastapi import FastAPI
from fastapi_offline import FastAPIOffline
from pydantic import TypeAdapter
from pydantic.warnings import UnsupportedFieldAttributeWarning

from langgraph_app.api import operations, pages, runs, sources
from langgraph_app.api.auth import AuthMiddleware
from langgraph_app.api.errors import RESPONSES, handle_errors
from langgraph_app.core.errors import BadInput
from langgraph_app.core.trail import AnyEvent
from langgraph_app.service.wiring import Service

_ROUTERS = (
    runs.runs_router,
    pages.router,
    runs.reviews_router,
    runs.results_router,
    runs.releases_router,
    sources.collections_router,
    sources.checks_router,
    operations.catalog_router,
    operations.keys_router,
)
_SCHEMA_NAMES = {
    "Image": "DocumentImage",
    "Section": "DocumentSection",
    "PageImage": "StateImage",
    "PagePicture": "Picture",
    "ReleaseOutcome": "Outcome",
}
"""Generated clients use these names, so they stay when a class is renamed."""
_REF = "#/components/schemas/"


def create_app(service: Service) -> FastAPI:
    # FastAPI hides this false alarm while it builds a body's model, but ours are built later.
    warnings.filterwarnings("ignore", category=UnsupportedFieldAttributeWarning)
    # Its OpenAPI page is served from here, and loads nothing from another host.
    app: FastAPI = FastAPIOffline(
        title="Copydesk",
        summary="Turns a brief and sources into an article whose every cited claim is checked.",
        version=version("copydesk"),
        redoc_url=None,
        static_url="/docs/assets",
        swagger_ui_parameters={"validatorUrl": None},
        generate_unique_id_function=lambda route: route.name,
        separate_input_output_schemas=False,
    )
    app.state.service = service
    app.add_middleware(AuthMiddleware, service=service)
    handle_errors(app)
    for router in _ROUTERS:
        app.include_router(router, prefix="/v1", responses=RESPONSES)
    app.include_router(operations.health_router)
    described = app.openapi
    app.openapi = cache(lambda: _for_generators(described()))  # type: ignore[method-assign]
    return app


def _for_generators(document: dict[str, Any]) -> dict[str, Any]:
    """Makes the OpenAPI document one that client generators can read."""
    _describe_events(document)
    return _with_public_names(document)


def _describe_events(document: dict[str, Any]) -> None:
    union = TypeAdapter(AnyEvent).json_schema(ref_template=_REF + "{model}")
    schemas = document["components"]["schemas"]
    schemas |= union.pop("$defs") | schemas | {"Event": {**union, "title": "Event"}}
    reply = document["paths"]["/v1/runs/{run_id}/events"]["get"]["responses"]["200"]
    stream = reply["content"]["text/event-stream"]
    stream["schema"] = {"type": "string"}
    stream["itemSchema"]["properties"]["data"] |= {
        "contentMediaType": "application/json",
        "contentSchema": {"$ref": f"{_REF}Event"},
    }


def _with_public_names(document: dict[str, Any]) -> dict[str, Any]:
    text = json.dumps(document)
    for name, public in _SCHEMA_NAMES.items():
        text = text.replace(f'"{_REF}{name}"', f'"{_REF}{public}"')
    renamed: dict[str, Any] = json.loads(text)
    schemas = {_SCHEMA_NAMES.get(k, k): v for k, v in renamed["components"]["schemas"].items()}
    renamed["components"]["schemas"] = {
        name: one | {"title": name} for name, one in schemas.items()
    }
    return renamed


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        raise BadInput(
            f"Cannot listen on {host}, port {port}: {error}.", remedy="Choose another --port."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The command handles signals, by cancelling `serve`."""
        yield


async def serve(app: FastAPI, listener: socket.socket) -> None:
    """Until cancelled. Requests under way then get two seconds to end."""
    # No access log: an address can hold a search for a confidential topic.
    config = uvicorn.Config(
        app, log_config=None, access_log=False, lifespan="off", timeout_graceful_shutdown=2
    )
    server = _Server(config)
    serving = asyncio.create_task(server.serve([listener]))
    try:
        await asyncio.shield(serving)
    finally:
        server.should_exit = True
        await serving
