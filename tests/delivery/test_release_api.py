import httpx
import pytest

from langgraph_app.api.app import create_app
from langgraph_app.service.access import create_key, operator
from tests.delivery.releases import open_releaser
from tests.delivery.servers import GhostStandIn, Relay, serve

RELEASES = "/v1/runs/first/releases"


@pytest.fixture
def relay():
    with serve(GhostStandIn()) as upstream, serve(relay := Relay(upstream)) as relay.url:
        yield relay


@pytest.fixture
async def ask(database_url, monkeypatch, relay):
    async with open_releaser(monkeypatch, "ghost", relay.url, GhostStandIn.secret) as releaser:
        transport = httpx.ASGITransport(create_app(releaser.service))

        async def ask(role, path, body=None):
            _, key = await create_key(releaser.service, operator(), role, name=f"A {role}")
            headers = {"authorization": f"Bearer {key}"}
            async with httpx.AsyncClient(transport=transport, headers=headers) as client:
                url = f"http://localhost{path}"
                return await (client.post(url, json=body) if body else client.get(url))

        yield ask


async def test_a_reviewer_releases_once_and_the_run_shows_it(ask, relay):
    assert (await ask("writer", "/v1/targets")).json() == [{"name": "site", "kind": "ghost"}]
    first, second = [(await ask("reviewer", RELEASES, {"to": "site"})).json() for _ in range(2)]
    assert (first["sent"], second["sent"], len(relay.writes)) == (True, False, 1)
    [listed] = (await ask("writer", RELEASES)).json()
    assert (listed["state"], listed["released_by"]) == ("draft", "A reviewer")
    run = (await ask("writer", "/v1/runs/first")).json()
    assert (run["status"], run["releases"]) == ("published", [listed])


async def test_each_refusal_has_its_status(ask, relay):
    relay.faults = ["422 before saving"]
    answers = [
        await ask("writer", RELEASES, {"to": "site"}),
        await ask("reviewer", RELEASES, {"to": "nowhere"}),
        await ask("reviewer", RELEASES, {"to": "site", "url": relay.url}),
        await ask("reviewer", RELEASES, {"to": "site"}),
    ]
    assert [answer.status_code for answer in answers] == [403, 404, 422, 502]
    assert len(relay.writes) == 1
