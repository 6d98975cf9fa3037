import re

import pytest

from langgraph_app.service import access, runs
from langgraph_app.web import auth, briefs, editor, published, review
from langgraph_app.web import runs as run_pages
from langgraph_app.web.app import sign_in_link
from langgraph_app.web.auth import COOKIE

ROUTES = [
    (method, route.path.replace("{source_id}", "any"))
    for module in (auth, briefs, editor, published, review, run_pages)
    for route in module.router.routes
    for method in route.methods
    if route.path not in ("/sign-in", "/enter")
]


async def test_the_link_signs_in_once_and_leaves_the_address(service, operator, person):
    link = await sign_in_link(service, operator, "http://127.0.0.1")
    first, second = await person(None), await person(None)

    entered = await first.get(link)
    assert entered.headers["location"] == "/desk/"
    assert re.search("HttpOnly.*Path=/desk; SameSite=lax", entered.headers["set-cookie"])
    assert "Ada" in (await first.get("/")).text
    assert (await first.get(link)).headers["location"] == "/desk/"

    refused = await second.get(link, follow_redirects=True)
    assert "has been used or has expired" in refused.text
    assert "link=" not in str(refused.url) and not second.cookies


async def test_a_link_is_no_cookie_and_no_secret_is_stored(service, operator, person):
    link = await access.make_link(service, operator)
    stranger, known = await person(None), await person()
    assert (await stranger.get("/", headers={"cookie": f"{COOKIE}={link}"})).status_code == 303
    stored = str(await service.database.rows("select * from desk_sessions"))
    assert link not in stored and known.cookies[COOKIE] not in stored


async def test_links_and_sessions_expire(service, operator, person):
    link, known = await access.make_link(service, operator), await person()
    await service.database.execute("update desk_sessions set expires_at = now()")
    assert (await known.get("/")).status_code == 303
    with pytest.raises(access.Unauthenticated):
        await access.sign_in_by_link(service, link)


async def test_a_wrong_key_is_refused_and_not_echoed(person):
    refused = await (await person(None)).post("/sign-in", data={"key": "cdk_mistyped"})
    assert refused.status_code == 401
    assert "wrong, or was revoked" in refused.text and "cdk_mistyped" not in refused.text


async def test_revoking_a_key_or_signing_out_ends_the_session(service, operator, person):
    revoked, leaving = await person(name="One"), await person(name="Two")
    (key,) = [key for key in await access.list_keys(service, operator) if key.name == "One"]
    await access.revoke_key(service, operator, key.id)
    assert (await revoked.get("/")).status_code == 303

    cookie = {"cookie": f"{COOKIE}={leaving.cookies[COOKIE]}"}
    assert (await leaving.get("/", headers=cookie)).status_code == 200
    await leaving.send_form("/", "/sign-out")
    assert (await leaving.get("/", headers=cookie)).status_code == 303


async def test_signing_in_returns_only_to_the_desk(person, key_for):
    client, key = await person(None), await key_for()
    for wanted in ("https://example.com/desk/", "//example.com", "/v1/runs", "/desk/\r\nX: y"):
        answer = await client.post("/sign-in", data={"key": key, "next": wanted})
        assert answer.headers["location"] == "/desk/"
    answer = await client.post("/sign-in", data={"key": key, "next": "/desk/stages"})
    assert answer.headers["location"] == "/desk/stages"


async def test_every_route_needs_a_session_and_every_post_a_token(
    service, operator, person, waiting
):
    stranger, known, other = await person(None), await person("admin"), await person("admin")
    token, others_token = await known.hidden("/"), await other.hidden("/")
    for method, path in ROUTES:
        path = path.format(run_id=waiting)
        sent_to = (await stranger.request(method, path)).headers["location"]
        assert sent_to.startswith("/desk/sign-in"), path
        if method == "POST":
            for data, headers in (
                ({}, {}),
                (others_token, {}),
                (token, {"sec-fetch-site": "same-site"}),
                (token, {"origin": "http://127.0.0.1:9"}),
                (token, {"origin": "null"}),
            ):
                assert (await known.post(path, data=data, headers=headers)).status_code == 403, path
    assert (await runs.get(service, operator, waiting)).status == "awaiting_review"


async def test_the_address_of_every_form_leads_to_a_page(person, waiting):
    reviewer = await person("admin")
    for path in (path for method, path in ROUTES if method == "POST"):
        answer = await reviewer.get(path.format(run_id=waiting), follow_redirects=True)
        assert answer.status_code == 200, path


async def test_another_site_cannot_sign_a_browser_in(person, key_for):
    client = await person(None)
    sent = {"data": {"key": await key_for()}, "headers": {"sec-fetch-site": "cross-site"}}
    assert (await client.post("/sign-in", **sent)).status_code == 403


async def test_another_workspace_sees_nothing(person, waiting):
    outsider = await person("admin", workspace="other")
    token = await outsider.hidden("/")
    for method, path in (route for route in ROUTES if "{run_id}" in route[1]):
        address = path.format(run_id=waiting) + "?format=md"
        assert (await outsider.request(method, address, data=token)).status_code == 404, path
    assert (await outsider.get(f"/new?like={waiting}")).status_code == 404
    assert "Fernway" not in (await outsider.get("/")).text
    assert "No stage has run" in (await outsider.get("/stages")).text


async def test_a_writer_reads_but_cannot_decide_or_release(person, waiting, finish, site):
    writer, reviewer, page = await person("writer"), await person(), f"/runs/{waiting}"
    shown = (await writer.get(page)).text
    assert "Cheaper by the mile" in shown and 'value="approve"' not in shown
    assert (await writer.send_form(page, f"{page}/review", action="approve")).status_code == 403

    await reviewer.send_form(page, f"{page}/review", action="approve")
    await finish(waiting)
    assert (await writer.send_form(page, f"{page}/release", to="site")).status_code == 403
    assert not list(site.iterdir())


async def test_pages_and_errors_carry_a_strict_policy(person):
    client = await person()
    expected = {"/": 200, "/sign-in": 200, "/nowhere": 404, "/?before=x": 422, "/runs/%00": 404}
    for path, status in expected.items():
        answer = await client.get(path)
        policy = answer.headers["content-security-policy"]
        assert (answer.status_code, answer.headers["cache-control"]) == (status, "no-store")
        assert answer.headers["content-type"].startswith("text/html")
        assert "default-src 'none'" in policy and "unsafe" not in policy


@pytest.fixture
def two_writes_a_minute(site):
    (site.parent / "copydesk.toml").write_text("[service]\nwrites_per_minute = 2\n")


async def test_the_keys_rate_holds_on_the_desk(two_writes_a_minute, person):
    writer = await person("writer")
    answers = [await writer.send_form("/new", "/new") for _ in range(3)]
    assert [answer.status_code for answer in answers] == [422, 422, 429]
