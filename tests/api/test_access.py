"""Walks every route that the OpenAPI page lists, so a new route is tested without being named."""

import re

import pytest

from langgraph_app.api.app import create_app
from langgraph_app.pages.page import Palette
from langgraph_app.service.settings import ServiceSettings
from langgraph_app.service.wiring import Service

OPEN = {"/health", "/ready"}
LEAST_ROLE = {
    ("post", "/v1/runs/{run_id}/review"): "reviewer",
    ("post", "/v1/runs/{run_id}/releases"): "reviewer",
    ("get", "/v1/keys"): "admin",
    ("post", "/v1/keys"): "admin",
    ("delete", "/v1/keys/{key_id}"): "admin",
    ("get", "/v1/audit"): "admin",
    ("get", "/metrics"): "admin",
}
PAGE = {
    "name": "Hives",
    "theme": {
        "palette": dict.fromkeys(Palette.model_fields, "#000000"),
        "typeface": "warm",
        "emblem": "",
    },
    "sections": [{"id": "hero", "kind": "hero"}],
}
BODIES = {
    "review": {"json": {"review": 1, "text_sha256": "0", "action": "approve"}},
    "revisions": {"json": {"section": 1, "instruction": "Plainer"}},
    "edits": {"json": {"markdown": "Mine.", "text_sha256": "0"}},
    "/v1/pages/{run_id}/edits": {"json": {"page": PAGE}},
    "releases": {"json": {"to": "blog"}},
    "keys": {"json": {"role": "writer"}},
    "files": {"files": {"file": ("a.md", b"Bees fly far.")}},
    "search": {"params": {"text": "honey"}},
}


@pytest.fixture
def routes(service):
    paths = create_app(service).openapi()["paths"]
    return [(method, path) for path in paths.keys() - OPEN for method in paths[path]]


async def ask(client, method, path, **names):
    address = re.sub(r"{(\w+)}", lambda name: names.get(name[1], "x"), path)
    body = BODIES.get(path) or BODIES.get(path.rpartition("/")[2], {})
    return await client.request(method, address, **body)


async def test_no_route_is_open_without_a_good_key(api_client, routes):
    revoked = await api_client()
    (key,) = (await revoked.get("/v1/keys")).json()
    await revoked.delete(f"/v1/keys/{key['id']}")
    keyless, wrong = await api_client(None), await api_client(None)
    wrong.headers["Authorization"] = "Bearer cdk_wrong"
    assert len(routes) > 20
    for client in (keyless, wrong, revoked):
        for route in routes:
            reply = await ask(client, *route)
            assert (reply.status_code, reply.json()["error"]["kind"]) == (401, "unauthenticated")
    for path in (*OPEN, "/docs", "/docs/assets/swagger-ui.css", "/openapi.json"):
        assert (await keyless.get(path)).status_code == 200


@pytest.mark.parametrize("role", ["writer", "reviewer", "admin"])
async def test_each_route_refuses_exactly_the_roles_below_it(api_client, routes, role):
    ranks, client = ["writer", "reviewer", "admin"], await api_client(role)
    for route in routes:
        too_low = ranks.index(role) < ranks.index(LEAST_ROLE.get(route, "writer"))
        assert ((await ask(client, *route)).status_code == 403) == too_low, route


async def test_another_workspace_sees_nothing(api_client, routes, write_run, hive_notes):
    ours, theirs = await api_client(), await api_client(workspace="other")
    file = {"file": ("hives.md", hive_notes.read_bytes())}
    await ours.post("/v1/collections/notes/files", files=file)
    source = (await ours.post("/v1/uploads", files=file)).json()["source"]
    key_id = (await ours.get("/v1/keys")).json()[0]["id"]
    for run in (await write_run(), await write_run(tier="premium")):
        for method, path in routes:
            if (method, path) == ("post", "/v1/collections/{name}/files"):
                continue  # It makes a collection of their own.
            reply = await ask(theirs, method, path, run_id=run.run_id, name="notes", key_id=key_id)
            assert reply.status_code == 404 or "{" not in path, path
            if reply.is_success:
                assert not re.search(f"{run.run_id}|{key_id}|hives|notes|planner", reply.text), path
    for named in ({"sources": [source]}, {"collections": ["notes"]}):
        assert (await theirs.post("/v1/runs", json={"topic": "Bees", **named})).status_code == 404
    assert (await ours.get("/v1/collections/notes/files")).json() == ["hives.md"]


async def test_only_the_operators_admins_share_a_collection(api_client, hive_notes):
    file, path = {"file": ("hives.md", hive_notes.read_bytes())}, "/v1/collections/facts"
    others = [await api_client("reviewer"), await api_client(workspace="other")]
    assert (await (await api_client()).post(f"{path}/files?shared=true", files=file)).is_success
    for client in others:
        assert (await client.get(f"{path}/search?text=honey")).json()["passages"]
        assert (await client.post(f"{path}/files?shared=true", files=file)).status_code == 403
        assert (await client.delete(f"{path}?shared=true")).status_code == 403
        assert (await client.delete(path)).is_error


async def test_keys_are_stored_hashed_and_their_changes_audited(api_client, service):
    admin = await api_client(name="Ada")
    made = (await admin.post("/v1/keys", json={"role": "writer"})).json()
    await admin.delete(f"/v1/keys/{made['id']}")
    log = (await admin.get("/v1/audit?limit=2")).json()
    assert [(e["actor"], e["action"]) for e in log] == [
        ("Ada", "key.revoke"),
        ("Ada", "key.create"),
    ]
    for table in ("api_keys", "audit_log"):
        assert made["key"] not in str(await service.database.rows(f"table {table}"))


async def test_size_and_rate_are_limited_in_the_one_error_shape(api_client, service):
    tight = ServiceSettings(max_body_mb=0.001, writes_per_minute=2)
    settings = service.settings.model_copy(update={"service": tight})
    app = create_app(Service(settings, service.database))
    client = await api_client(app=app)

    async def without_a_length():
        yield b" " * 2000

    replies = [
        await client.post("/v1/runs", json={"topic": "Bees", "details": "x" * 2000}),
        await client.post("/v1/runs", content=without_a_length()),
        await client.post("/v1/runs", json={"topic": "Bees"}),
        await client.get("/v1/nothing"),
    ]
    assert [(reply.status_code, reply.json()["error"]["kind"]) for reply in replies] == [
        (413, "too_large"),
        (413, "too_large"),
        (429, "rate_limited"),
        (404, "not_found"),
    ]
    assert (await (await api_client(app=app)).post("/v1/runs", json={"topic": "Bees"})).is_success
