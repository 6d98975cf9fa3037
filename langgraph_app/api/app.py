"""The FastAPI application."""

import warnings
from functools import cache
from importlib.metadata import version

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline
from pydantic.warnings import UnsupportedFieldAttributeWarning

from langgraph_app.api import (
    catalog,
    checks,
    collections,
    health,
    keys,
    pages,
    releases,
    results,
    reviews,
    runs,
)
from langgraph_app.api.auth import Door
from langgraph_app.api.description import for_generators
from langgraph_app.api.errors import RESPONSES, handle_errors
from langgraph_app.service.context import Service

_ROUTERS = (runs, pages, reviews, results, releases, collections, checks, catalog, keys)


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
    app.add_middleware(Door, service=service)
    handle_errors(app)
    for module in _ROUTERS:
        app.include_router(module.router, prefix="/v1", responses=RESPONSES)
    app.include_router(health.router)
    described = app.openapi
    app.openapi = cache(lambda: for_generators(described()))  # type: ignore[method-assign]
    return app
