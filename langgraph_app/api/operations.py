"""Routes about the installation: its catalog, keys, audit log, health and metrics."""

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import ConfigDict

from langgraph_app.api.auth import Before, Limit, TheCaller, TheService
from langgraph_app.api.errors import RESPONSES
from langgraph_app.catalog.catalog import Listing
from langgraph_app.core.types import Line, Value
from langgraph_app.service import access, worker
from langgraph_app.service.access import AccessRole, AuditEntry, Key

catalog_router = APIRouter(tags=["catalog"])
keys_router = APIRouter(tags=["access"])
health_router = APIRouter(tags=["operations"])


@catalog_router.get("/catalog")
def read_catalog(service: TheService, _: TheCaller) -> Listing:
    """The templates, styles, verticals and platforms that a brief may name."""
    return service.catalog.describe()


class KeyRequest(Value):
    model_config = ConfigDict(extra="forbid")

    role: AccessRole
    name: Line = ""
    """Whose it is. Records and the audit log show this."""


class NewKey(Key):
    key: str
    """It cannot be shown again."""


@keys_router.post("/keys", status_code=201)
async def create_key(service: TheService, caller: TheCaller, asked: KeyRequest) -> NewKey:
    """Make a key for this workspace."""
    key, secret = await access.create_key(service, caller, asked.role, asked.name)
    return NewKey(**dict(key), key=secret)


@keys_router.get("/keys")
async def list_keys(service: TheService, caller: TheCaller) -> list[Key]:
    """This workspace's keys, without their secrets."""
    return await access.list_keys(service, caller)


@keys_router.delete("/keys/{key_id}")
async def revoke_key(service: TheService, caller: TheCaller, key_id: str) -> Key:
    """Revoke a key, at once."""
    return await access.revoke_key(service, caller, key_id)


@keys_router.get("/audit")
async def read_audit_log(
    service: TheService, caller: TheCaller, before: Before = None, limit: Limit = 100
) -> list[AuditEntry]:
    """Reviews, releases and key changes, newest first. `before` is an entry's id."""
    return await access.audit_log(service, caller, before=before, limit=limit)


class Health(Value):
    status: str = "ok"


@health_router.get("/health")
async def health() -> Health:
    """The process is alive. It needs no key."""
    return Health()


@health_router.get("/ready", responses={503: RESPONSES[503]})
async def ready(service: TheService) -> Health:
    """The database answers, and its disk is not full. It needs no key."""
    await service.database.check(seconds=2)
    return Health()


@health_router.get("/metrics", response_class=PlainTextResponse, responses=RESPONSES)
async def read_metrics(service: TheService, caller: TheCaller) -> PlainTextResponse:
    """Prometheus metrics. They cover all workspaces, so they need an admin of `default`."""
    return PlainTextResponse(
        await worker.read_metrics(service, caller), media_type=CONTENT_TYPE_LATEST
    )
