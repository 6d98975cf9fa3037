import os
import re
from importlib.util import find_spec

import httpx
import pytest

from langgraph_app.service.access import Caller, create_key
from langgraph_app.storage.location import home
from tests.web import fernway
from tests.web.rig import DESKTOP, chromium, chromium_path, desk_app, serving

_HIDDEN = re.compile(r'<input type="hidden" name="(\w+)" value="([^"]*)"')


@pytest.fixture(autouse=True)
def site(isolated_environment):
    """A folder to release to, named in the settings before the service reads them."""
    (home() / "copydesk.toml").write_text('[targets.site]\nkind = "folder"\nurl = "site"\n')
    (home() / "site").mkdir()
    return home() / "site"


@pytest.fixture
def key_for(service):
    async def make(role="reviewer", name="Rae", workspace="default"):
        return (await create_key(service, Caller("tests", "admin", workspace), role, name))[1]

    return make


class Person(httpx.AsyncClient):
    async def send_form(self, page, action, files=None, /, **fields):
        """Opens `page`, and posts its hidden fields and `fields`, as a browser would."""
        return await self.post(action, data=await self.hidden(page) | fields, files=files)

    async def hidden(self, page):
        return dict(_HIDDEN.findall((await self.get(page)).text))


@pytest.fixture
def person(service, key_for):
    """Makes an HTTP client that is signed in. The role None is not."""
    transport = httpx.ASGITransport(desk_app(service))

    async def make(role="reviewer", **key):
        client = Person(transport=transport, base_url="http://127.0.0.1/desk")
        if role:
            await client.post("/sign-in", data={"key": await key_for(role, **key)})
        return client

    return make


@pytest.fixture
def finish(service, operator):
    from langgraph_app.service import executor

    return lambda run_id: executor.finish(service, operator, run_id)


@pytest.fixture
async def waiting(service, simulator, operator, finish):
    """The id of a run whose scripted text awaits review."""
    from langgraph_app.service import runs

    fernway.teach(simulator.script)
    run = await finish((await runs.create(service, operator, fernway.brief())).run_id)
    assert run.status == "awaiting_review", run.error
    return run.run_id


@pytest.fixture
async def browser():
    if not (chromium_path() and find_spec("playwright") and find_spec("axe_playwright_python")):
        refuse = pytest.fail if os.environ.get("CI", "").lower() == "true" else pytest.skip
        refuse(
            "This needs chromium on PATH, and the packages playwright and axe-playwright-python."
        )
    async with chromium() as launched:
        yield launched


@pytest.fixture
async def url(service):
    async with serving(service) as address:
        yield address


@pytest.fixture
async def tab(browser, url, key_for):
    """Makes a signed-in tab. A script error, or a request to another host, fails the test."""
    from playwright.async_api import expect

    expect.set_options(timeout=30_000)
    faults = []

    def watch(request):
        if not request.url.startswith((f"{url}/", "data:")):
            faults.append(request.url)

    async def make(path="/", *, role="reviewer", name="Rae", viewport=DESKTOP):
        page = await browser.new_page(viewport=viewport)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda m: "Content Security Policy" in m.text and faults.append(m.text))
        page.on("request", watch)
        await page.goto(f"{url}/desk{path}")
        if role:
            await page.get_by_label("Your key").fill(await key_for(role, name))
            await page.get_by_role("button", name="Sign in").click()
            await page.wait_for_url(f"{url}/desk{path}")
        return page

    yield make
    assert faults == []
