"""Pictures of every page of the desk, at desktop and phone width, light and dark.

    python -m benchmarks.desk_pictures FOLDER [light | dark]

The model is scripted (tests/web/fernway.py). The checks, verdicts and pages are the real ones.
"""

import asyncio
import os
import sys
import tempfile
from pathlib import Path

from langgraph_app.service import executor, reviews, runs
from langgraph_app.service.access import Caller
from langgraph_app.service.wiring import open_service
from langgraph_app.storage.embedded import EmbeddedPostgres
from langgraph_app.testing.simulator import Latency, Simulator
from langgraph_app.web.app import sign_in_link
from tests.web import fernway
from tests.web.rig import DESKTOP, PHONE, chromium, serving

EDITOR = Caller("Example editor", "admin", local=True)
SCHEMES = sys.argv[2:] or ["dark", "light"]
BLOCKS = """
| Van | Cost a mile |
| --- | --- |
| Electric | 19 cents [1] |
| Diesel | 34 cents [1] |

- Fernway Grocers delivers food to homes from a single depot. [1]
- Work out your own `saving` first.

```python
saving = miles * (0.34 - 0.19)
```
"""


class Camera:
    def __init__(self, page, folder):
        self.page, self.folder = page, folder

    async def take(self, name, *, whole=True):
        for size, viewport in (("phone", PHONE), ("desktop", DESKTOP)):
            await self.page.set_viewport_size(viewport)
            for scheme in SCHEMES:
                await self.page.emulate_media(color_scheme=scheme)
                path = self.folder / f"{name}-{size}-{scheme}.png"
                await self.page.screenshot(path=path, full_page=whole)

    async def press(self, name):
        await self.page.get_by_role("button", name=name, exact=True).first.click()


async def write(service, brief):
    run = await runs.create(service, EDITOR, brief)
    return await executor.finish(service, EDITOR, run.run_id)


async def first_visit(camera, service, url):
    page = camera.page
    await page.goto(url)
    await camera.take("sign-in")
    await page.goto(await sign_in_link(service, EDITOR, url))
    await camera.take("empty")
    await page.goto(f"{url}/desk/new")
    await page.set_input_files("#files", sorted(fernway.SOURCES.iterdir()))
    await page.fill("#words", "many")
    await camera.press("Write the article")
    await page.wait_for_selector(".error")
    await camera.take("new")


async def review(camera, simulator):
    page, brief = camera.page, fernway.brief()
    fernway.teach(simulator.script)
    simulator.latency = Latency(tokens_a_second=120)
    await page.fill("#topic", brief.topic)
    await page.fill("#words", str(brief.words))
    await page.click("summary:has-text('House style')")
    await page.fill("#disclosures", brief.disclosures[0])
    await page.check("[value=premium]")
    await camera.press("Write the article")
    await page.wait_for_selector(".writing:has-text('cents')")
    await camera.take("live")
    simulator.latency = Latency()
    await page.wait_for_selector("#decision")
    await camera.take("review", whole=False)
    await page.click(".statement:has-text('Servicing')")
    await camera.take("evidence", whole=False)
    await page.keyboard.press("r")
    await page.keyboard.type("Tighten it, and keep to what the report says.")
    await camera.take("reject", whole=False)
    await camera.press("Reject and send notes")
    await page.wait_for_selector(".changes")
    await camera.take("changes", whole=False)


def edit_at_the_target():
    for post in Path(os.environ["COPYDESK_HOME"]).rglob("index.md"):
        post.write_text(post.read_text().replace("a small fleet", "any fleet"))


async def edit_and_release(camera):
    page = camera.page
    await page.click("[aria-label='Edit section 2']")
    text = await page.input_value("#body")
    await camera.take("edit", whole=False)
    await page.fill("#body", text.replace("19 cents", "27 cents"))
    await camera.press("Check my edit")
    await page.wait_for_selector(".statement.blocked")
    await camera.take("refused", whole=False)
    await page.click(".bar a")
    await camera.take("edit-refused")
    await page.fill("#body", text)
    await camera.press("Check my edit")
    await camera.press("Approve")
    await camera.take("approve", whole=False)
    await camera.press("Approve and publish")
    await camera.press("Release")
    await camera.take("release", whole=False)
    await camera.press("Send it")
    await page.wait_for_selector(".release")
    await camera.take("published", whole=False)
    address = page.url.partition("?")[0]
    await page.click("summary:has-text('More')")
    await camera.take("more", whole=False)
    await camera.press("A translation of this article")
    await camera.take("translation")
    await page.goto(f"{address}/record")
    await camera.take("record")
    await page.goto(f"{address}/edit")
    await page.fill("#body", text.replace("Start with the routes", "**Start** with the routes"))
    await camera.press("Check my edit")
    await camera.press("Approve")
    await camera.press("Approve and publish")
    edit_at_the_target()
    await camera.press("Release")
    await camera.press("Send it")
    await page.wait_for_selector(".difference")
    await camera.take("edited-there", whole=False)
    await camera.press("Cancel")
    await camera.take("version", whole=False)
    await page.click("text=Compare versions")
    await camera.take("compare")


async def lost_race(camera, service, url):
    """The other reviewer's edit adds a table, a list and code."""
    run = await write(service, fernway.brief())
    await camera.page.goto(f"{url}/desk/runs/{run.run_id}")
    await camera.press("Reject")
    await camera.page.fill("#notes", "Open with the saving.")
    other, edits = Caller("Another editor", "reviewer"), [{"section": 0, "markdown": BLOCKS}]
    won = reviews.decision_of(other, action="edit", text_sha256=run.review.text_sha256, edits=edits)
    await reviews.decide(service, other, run.run_id, run.review.number, won)
    await executor.finish(service, other, run.run_id)
    await camera.press("Reject and send notes")
    await camera.page.wait_for_selector("text=Someone else decided first")
    await camera.take("late")
    await camera.page.click("a.primary")
    await camera.page.click("tr.statement")
    await camera.take("blocks", whole=False)


async def the_rest(camera, service, simulator, url):
    simulator.script.rules.clear()
    await write(service, fernway.brief(topic="Charging electric vans at the depot"))
    simulator.script.fault("refusal", "seo", "editor", times=None)
    failed = await write(service, fernway.brief(topic="Training drivers for electric vans"))
    pages = {"failure": f"runs/{failed.run_id}", "library": "", "stages": "stages", "missing": "x"}
    for name, path in pages.items():
        await camera.page.goto(f"{url}/desk/{path}")
        await camera.take(name)


async def landing_page(camera, simulator, url):
    simulator.script.rules.clear()
    await camera.page.goto(f"{url}/desk/new-page")
    await camera.page.fill("#description", fernway.BUSINESS)
    await camera.take("new-page")
    await camera.press("Draft the page")
    await camera.page.frame_locator("iframe").locator("h1").wait_for()
    await camera.take("page")
    await camera.page.get_by_role("link", name="Edit").click()
    await camera.take("page-edit")


async def main(database_url, simulator, folder):
    async with (
        open_service(database_url) as service,
        serving(service) as url,
        chromium() as browser,
    ):
        camera = Camera(await browser.new_page(), folder)
        camera.page.set_default_timeout(90_000)
        camera.page.on("pageerror", lambda error: print(error, file=sys.stderr))
        await first_visit(camera, service, url)
        await review(camera, simulator)
        await edit_and_release(camera)
        await lost_race(camera, service, url)
        await the_rest(camera, service, simulator, url)
        await landing_page(camera, simulator, url)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, Simulator().running() as simulator:
        Path(home, "copydesk.toml").write_text('[targets.site]\nkind = "folder"\nurl = "site"\n')
        Path(home, "site").mkdir()
        os.environ.update(
            COPYDESK_HOME=home, COPYDESK_MODEL="openai:simulated", OPENAI_BASE_URL=simulator.url
        )
        with EmbeddedPostgres(Path(home)) as postgres:
            asyncio.run(main(postgres.url(), simulator, Path(sys.argv[1])))
