"""What a person does on the desk, as steps for the tests in Chromium."""

import re
import zipfile

from langgraph_app.audit.verify import verify
from tests.web.rig import DESKTOP, PHONE

SHOWN = ".evidence:visible"
STICKING_OUT = """[...document.querySelectorAll("main *")]
    .filter((e) => e.getBoundingClientRect().right > innerWidth)
    .map((e) => e.outerHTML.slice(0, 60))"""


def expect(thing):
    from playwright.async_api import expect

    return expect(thing)


async def press(page, name):
    await page.get_by_role("button", name=name, exact=True).click()


async def review_ready(page, number):
    await expect(page.get_by_role("heading", level=1)).to_contain_text(f"round {number}")
    await page.wait_for_load_state()


async def follow(page, name):
    await page.get_by_role("link", name=name, exact=True).click()
    await page.wait_for_load_state()


async def swap(page, old, new):
    text = page.get_by_label("Text", exact=True)
    before = await text.input_value()
    assert old in before
    await text.fill(before.replace(old, new))


async def approve(page):
    await press(page, "Approve")
    await press(page, "Approve and publish")
    await expect(page.get_by_text("Approved by")).to_be_visible()
    await page.wait_for_load_state()


async def published(page):
    await expect(page.get_by_text("Passed the gate.")).to_be_visible()
    await page.wait_for_load_state()


async def release(page, *ticks):
    await press(page, "Release")
    for label in ticks:
        await page.get_by_label(label).check()
    await press(page, "Send it")


async def assert_for_an_editor(page):
    """The page names no storage hash, flag or environment variable."""
    text = await page.locator("main").inner_text()
    assert not re.findall(r"[0-9a-f]{16}|--\w+|\b[A-Z]+_[A-Z_]+", text), text


async def downloaded(page, name):
    await page.reload()  # Closes any menu that is open.
    await page.get_by_text("Export", exact=True).click()
    async with page.expect_download() as download:
        await page.get_by_role("link", name=name).click()
    return await download.value


async def exported(page, folder, file="article.md"):
    """The text that the desk gives, once `verify` has passed it."""
    download = await downloaded(page, "ZIP, with the private record")
    with zipfile.ZipFile(await download.path()) as archive:
        archive.extractall(folder)
    assert verify(folder).problems == ()
    return (folder / file).read_text()


async def audit(page):
    """No serious violation and no sideways scroll, at both widths and in both schemes."""
    from axe_playwright_python.async_playwright import Axe

    await page.wait_for_load_state()
    for viewport, scheme in ((PHONE, "dark"), (DESKTOP, "light")):
        await page.set_viewport_size(viewport)
        await page.emulate_media(color_scheme=scheme)
        found = (await Axe().run(page)).response["violations"]
        serious = [v for v in found if v["impact"] in ("serious", "critical")]
        assert [(v["id"], v["nodes"][0]["html"]) for v in serious] == [], (page.url, scheme)
        width = await page.evaluate("document.documentElement.scrollWidth")
        assert width <= viewport["width"], (page.url, await page.evaluate(STICKING_OUT))
