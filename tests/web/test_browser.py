"""The desk in Chromium."""

import asyncio
import re
import zipfile

import pytest
from PIL import Image

from langgraph_app.audit.verify import verify
from langgraph_app.service import indexing, runs
from tests.fixtures.serving import HIVE_NOTES
from tests.research.samples import pdf
from tests.web import fernway
from tests.web.rig import DESKTOP, PHONE, serving

SHOWN = ".evidence:visible"
STICKING_OUT = """[...document.querySelectorAll("main *")]
    .filter((e) => e.getBoundingClientRect().right > innerWidth)
    .map((e) => e.outerHTML.slice(0, 60))"""
ADVICE = "Here is what a small fleet can borrow."
ADDRESS = "14 Kirkgate, Leeds LS1 6BY"
MINE = "Ask your drivers before you decide."
WRONG = "The vans saved 93% in fuel."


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


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
async def test_an_editors_whole_job(simulator, tab, site, tmp_path, viewport):
    fernway.teach(simulator.script)
    page = await tab("/new", viewport=viewport)
    await page.get_by_label("Files", exact=True).set_input_files(sorted(fernway.SOURCES.iterdir()))
    await page.get_by_label("Length in words").fill("400")
    await page.get_by_label("Premium").check()
    await press(page, "Write the article")
    await expect(page.get_by_label("Topic")).to_have_accessible_description("Fill this in.")
    await expect(page.get_by_label("Topic")).to_be_focused()
    await page.get_by_label("Topic").fill(fernway.brief().topic)
    await press(page, "Write the article")

    await review_ready(page, 1)
    await page.locator(".statement", has_text=fernway.LOOSE).click()
    file = await page.locator(SHOWN).get_by_text("Open the file").get_attribute("href")
    assert "no oil changes" in await page.evaluate("at => fetch(at).then(r => r.text())", file)
    await press(page, "Note on this sentence")
    await page.keyboard.type("Tighten it.")
    await press(page, "Keep for later")
    await page.keyboard.press("Escape")
    await press(page, "Note on section 3")
    await page.keyboard.type('Leave out "coldest week".')
    await press(page, "Keep for later")

    await follow(page, "Edit section 1")
    await swap(page, ADVICE, f"{ADVICE} {MINE}\n\n### Read on")
    await swap(page, "taught Fernway Grocers", "taught Fernway")
    await page.get_by_label("Address").fill("electric-vans")
    await page.evaluate("body.setSelectionRange(at = body.value.indexOf('your drivers'), at + 12)")
    await press(page, "Bold")
    await press(page, "Check my edit")

    await review_ready(page, 2)
    await expect(page.locator("#note-count")).to_contain_text("2 unsent notes")
    await press(page, "Reject")
    await page.get_by_label("The whole article").fill('Leave out "night tariff".')
    await page.keyboard.press("Control+Enter")

    await review_ready(page, 3)
    await expect(page.locator(".statement.changed")).to_contain_text(fernway.TIGHTER)
    await expect(page.locator("#note-count")).to_be_hidden()
    await approve(page)
    text = await exported(page, tmp_path / "first")
    assert "Ask **your drivers** before you decide.\n\n### Read on" in text
    assert "taught Fernway\n" in text and "coldest week" not in text and "tariff" not in text
    await press(page, "Release")
    await press(page, "Send it")
    await expect(page.locator(".release")).to_contain_text("holds version 1")
    post = site / "electric-vans" / "index.md"
    post.write_text(theirs := text.replace("Read on", "Read on Their words"))

    await follow(page, "Edit")
    await swap(page, "\n\n### Read on\n\n", "\n\n")
    await page.evaluate("body.setSelectionRange(at = body.value.indexOf('Before the charg'), at)")
    await press(page, "List")
    await press(page, "Check my edit")
    await review_ready(page, 1)
    await approve(page)
    await press(page, "Release")
    await press(page, "Send it")
    await expect(page.locator(".difference ins")).to_have_text("Their words")
    assert post.read_text() == theirs
    await page.get_by_label("Overwrite it").check()
    await press(page, "Send it")
    await expect(page.locator(".release")).to_contain_text("holds version 2")
    assert post.read_text() == await exported(page, tmp_path / "second")
    await follow(page, "Compare versions")
    await expect(page.locator(".changes")).to_contain_text("paragraph became list")
    await expect(page.locator(".version").last).to_contain_text("Edited by hand")


async def test_each_sentences_quote_is_one_click_or_key_away(waiting, tab):
    page = await tab(f"/runs/{waiting}")
    await page.locator(".statement", has_text="19 cents").click()
    await expect(page.locator(f"{SHOWN} mark")).to_contain_text("compared with 34 cents a mile")
    await expect(page.locator(f"{SHOWN} blockquote")).to_contain_text("Most of the saving")
    await expect(page.locator(f"{SHOWN} figcaption")).to_contain_text("pilot-report.md")
    await expect(page.locator(f"{SHOWN} .pill")).to_have_text("Supported")

    await page.keyboard.press("n")
    await expect(page.locator(f"{SHOWN} mark")).to_contain_text("32,400")
    await page.keyboard.press("o")
    await expect(page.get_by_role("dialog")).to_contain_text("8 days there")
    await expect(page.get_by_role("dialog").locator("mark")).to_contain_text("32,400")
    await page.keyboard.press("Escape")

    seen, total = set(), await page.locator(".statement").count()
    for _ in range(total):
        await page.keyboard.press("j")
        seen.add(await page.locator(SHOWN).get_attribute("id"))
    assert len(seen) == total > 20


async def test_on_a_phone_the_quote_rises_over_the_article(waiting, tab):
    page = await tab(f"/runs/{waiting}", viewport=PHONE)
    await page.locator(".statement", has_text=fernway.LOOSE).click()
    await expect(page.locator(f"{SHOWN} mark")).to_contain_text("no oil changes")
    await expect(page.locator(f"{SHOWN} mark")).to_be_in_viewport(ratio=1)
    await expect(page.locator(".statement[aria-current]")).to_be_in_viewport()
    await press(page, "Hide the evidence")
    await expect(page.locator(SHOWN)).to_have_count(0)


async def test_an_edit_that_fails_can_be_vouched_for_and_the_vouch_withdrawn(
    waiting, tab, tmp_path
):
    page = await tab(f"/runs/{waiting}")
    await expect(page.get_by_text("I vouch for this")).to_have_count(0)
    await page.keyboard.press("e")
    await page.wait_for_url(re.compile("/edit"))
    await swap(page, ADVICE, WRONG)
    await page.keyboard.press("Control+Enter")

    for number, standing in enumerate(["Blocked", "Vouched for by Rae", "Blocked"], 2):
        await review_ready(page, number)
        await page.locator(".statement", has_text=WRONG).click()
        await expect(page.locator(f"{SHOWN} .pill").first).to_have_text(standing)
        await page.keyboard.press("v")
        await expect(page.locator("#approving")).to_be_hidden()
        await press(page, "Check again")

    await review_ready(page, 5)
    await approve(page)
    assert WRONG in await exported(page, tmp_path)
    await page.goto(f"{page.url}/record")
    await expect(page.get_by_text("Rae answers for")).to_contain_text(WRONG)


async def test_unsent_work_outlives_a_closed_tab_and_a_colleagues_approval(waiting, tab, tmp_path):
    page = await tab(f"/runs/{waiting}")
    await press(page, "Reject")
    async with page.expect_response(re.compile("/unsent")):
        await page.get_by_label("The whole article").fill("Name the depot.")
    await press(page, "Keep for later")
    await follow(page, "Edit")
    await swap(page, ADVICE, MINE)
    await expect(page.locator("#saved")).to_have_text("Your unsent edit is kept.")
    await page.close()

    colleague = await tab(f"/runs/{waiting}", name="Sol")
    await expect(colleague.locator("#note-count")).to_be_hidden()
    await approve(colleague)

    page = await tab(f"/runs/{waiting}")
    await expect(page.locator("#notes")).to_have_value("Name the depot.")
    await follow(page, "Go on with it")
    await press(page, "Discard")
    await press(page, "Cancel")
    await press(page, "Check my edit")
    await review_ready(page, 1)
    await expect(page.locator("#notes")).to_have_value("Name the depot.")
    await approve(page)
    assert MINE in await exported(page, tmp_path)


async def test_a_brief_outlives_an_ended_sign_in(service, tab, key_for):
    page = await tab("/new")
    await service.database.execute("delete from desk_sessions")
    await page.get_by_label("Topic").fill("Keeping bees")
    await expect(page.locator("#unsaved")).to_be_visible()
    await press(page, "Write the article")
    await page.get_by_label("Your key").fill(await key_for())
    await press(page, "Sign in")
    await expect(page.get_by_label("Topic")).to_have_value("Keeping bees")
    await press(page, "Start afresh")
    await press(page, "Discard it")
    await expect(page.get_by_label("Topic")).to_have_value("")


@pytest.fixture
def one_rejection(site):
    (site.parent / "copydesk.toml").write_text("[ceilings]\nreview_rounds = 1\n")


async def test_the_last_rejection_is_announced_and_the_review_stays_open(
    one_rejection, waiting, tab, tmp_path
):
    page = await tab(f"/runs/{waiting}")
    await press(page, "Reject")
    await expect(page.get_by_role("dialog")).to_contain_text("This is the last time")
    await page.get_by_label("The whole article").fill("Tighten it.")
    await press(page, "Reject and send notes")
    await review_ready(page, 2)
    await expect(page.get_by_text("This text cannot go back to the writer")).to_be_visible()
    await expect(page.locator("[value=reject]")).to_have_count(0)
    await approve(page)
    assert fernway.TIGHTER in await exported(page, tmp_path)


async def test_an_older_version_is_revised_only_on_purpose(simulator, write_run, tab, tmp_path):
    fernway.teach(simulator.script)
    first = await write_run(**fernway.brief(tier="quick").model_dump())
    page, stale = [await tab(f"/runs/{first.run_id}") for _ in range(2)]
    await follow(page, "Edit")
    await swap(page, ADVICE, MINE)
    await press(page, "Check my edit")
    await published(page)
    assert MINE in await exported(page, tmp_path / "second")

    await press(stale, "Revise")
    await stale.get_by_label("The whole article").fill("Tighten it.")
    await press(stale, "Write a new version")
    await expect(stale.get_by_role("alert")).to_contain_text("Version 2 came later")
    await press(stale, "Write a new version")
    meant = stale.get_by_label("I mean to go on from version 1")
    await expect(meant).to_be_focused()
    await meant.check()
    await press(stale, "Write a new version")
    await expect(stale.locator(".version b").first).to_have_text("Version 3")
    text = await exported(stale, tmp_path / "third")
    assert fernway.TIGHTER in text and MINE not in text


async def test_sources_are_required_replaced_kept_opened_and_used_again(tab, hive_notes, tmp_path):
    page = await tab("/new")
    await page.get_by_label("Topic").fill("Rooftop beekeeping")
    await page.get_by_label("Length in words").fill("300")
    await page.get_by_label("Files", exact=True).set_input_files(hive_notes)
    await page.get_by_label("Template").select_option("press-release")
    await press(page, "Write the article")
    required = page.get_by_role("textbox", name=re.compile(r"Organization \(required"))
    await expect(required).to_have_attribute("aria-invalid", "true")
    await expect(page.get_by_label("hives.md (uploaded)")).to_be_checked()

    hive_notes.write_text(corrected := HIVE_NOTES.replace("310", "325"))
    await page.get_by_label("Template").select_option("blog-post")
    await page.get_by_label("Files", exact=True).set_input_files(hive_notes)
    await page.get_by_text("Save these files as a collection").click()
    await page.get_by_label("Save as a collection").fill("Bees")
    await press(page, "Write the article")
    await published(page)
    await page.locator(".statement", has_text="325").first.click()
    async with page.expect_popup() as opened:
        await page.locator(SHOWN).get_by_text("Open the file").first.click()
    await expect((await opened.value).locator("body")).to_have_text(corrected)
    assert "310" not in await exported(page, tmp_path / "first")

    article = page.url
    await page.goto(f"{article.partition('/runs')[0]}/new")
    await expect(page.get_by_label("Bees (1 file)")).to_be_visible()
    await page.get_by_text("Use earlier uploads").click()
    await expect(page.get_by_label("hives.md")).to_be_visible()
    await page.goto(article)
    await page.get_by_text("More", exact=True).click()
    await press(page, "Another from these sources")
    await expect(page.get_by_label("hives.md (uploaded)")).to_be_checked()
    await page.get_by_label("Topic").fill("Rooftop honey")
    await press(page, "Write the article")
    await published(page)
    text = await exported(page, tmp_path / "second")
    assert "# Rooftop honey" in text and "325" in text and "310" not in text


@pytest.mark.parametrize("given", ["upload", "path", "collection"])
async def test_a_claim_opens_its_pdf_at_the_page_and_marks_its_quote(
    given, service, write_run, tab, tmp_path
):
    lines = [line for line in HIVE_NOTES.splitlines() if line.endswith(".")][1:]
    pages = [[(20, 700 - 14 * n, 6, x) for n, x in enumerate(p)] for p in (lines[:3], lines[3:])]
    (file := tmp_path / "hives.pdf").write_bytes(pdf(*pages))
    where = {"settings": service.settings.research, "workspace": "default"}
    if given == "upload":
        upload = await indexing.upload(service.database, file.name, file.read_bytes(), **where)
        run = await write_run(sources=[upload])
    elif given == "path":
        run = await write_run(sources=[str(file)])
    else:
        await indexing.add_paths(service.database, "Bees", [str(file)], **where)
        run = await write_run(sources=[], collections=["Bees"])
    file.unlink()

    page = await tab(f"/runs/{run.run_id}")
    await page.locator(".statement", has_text="310 kilograms").first.click()
    await press(page, "Whole passage")
    passage = page.get_by_role("dialog")
    await expect(passage.locator("mark")).to_contain_text("310 kilograms")
    await expect(passage).to_contain_text("lime trees")
    await press(page, "Close")
    async with page.expect_popup() as opened:
        await page.locator(SHOWN).get_by_role("link", name="Open the file at pp. 1–2").click()
    # The passage begins on page 1, so the viewer is on page 2 only if it has found the quote.
    await expect((await viewer_in(await opened.value)).locator("#pageSelector")).to_have_value("2")
    assert await (await page.request.get((await opened.value).url)).body() == pdf(*pages)
    await exported(page, tmp_path / "export")

    await service.database.execute("delete from originals")
    await page.reload()
    await page.locator(".statement", has_text="310 kilograms").first.click()
    await expect(page.locator(SHOWN)).to_contain_text("there is no file to open")


async def viewer_in(tab):
    """The frame of Chromium's own PDF viewer."""
    for _ in range(300):
        if viewers := [frame for frame in tab.frames if frame.url.startswith("chrome-extension:")]:
            return viewers[0]
        await asyncio.sleep(0.1)
    pytest.fail("The PDF viewer did not start.")


async def test_a_download_is_named_and_readable_with_its_figure_and_no_record(
    simulator, write_run, hive_notes, tab, tmp_path
):
    (table := tmp_path / "yield.csv").write_text("Hive,Kilograms\nNorth,120\nSouth,110\nEast,80\n")
    chart = {"sql": "select * from t1", "kind": "bar", "title": "Kilograms by hive", "section": 1}
    simulator.script.on("planner", change=lambda reply: {"plan": reply["plan"] | {"chart": chart}})
    run = await write_run(sources=(str(hive_notes), str(table)))
    page = await tab(f"/runs/{run.run_id}")
    assert (await downloaded(page, "Word")).suggested_filename == "rooftop-beekeeping.docx"
    download = await downloaded(page, "Markdown")
    assert download.suggested_filename == "rooftop-beekeeping.zip"
    with zipfile.ZipFile(await download.path()) as archive:
        modes = {one.filename: one.external_attr >> 16 & 0o777 for one in archive.infolist()}
        text = archive.read("article.md").decode()
    assert modes == {"article.md": 0o644, re.search(r"!\[.*\]\((.+)\)", text)[1]: 0o644}
    assert text == await exported(page, tmp_path / "whole")


@pytest.fixture(params=["openai:gpt-4o", "openai:simulated"])
def model(request, simulator, monkeypatch):
    """One with a price, and one without."""
    monkeypatch.setenv("COPYDESK_MODEL", request.param)
    return request.param


async def test_a_stopped_run_shows_what_it_spent_and_stages_counts_it(
    model, service, operator, simulator, hive_brief, tab, tmp_path
):
    simulator.script.fault("stall", "writer")
    run = await runs.create(service, operator, hive_brief(), for_workers=True)
    page = await tab(f"/runs/{run.run_id}")
    await expect(page.locator(".writing").first).to_be_visible()
    await press(page, "Stop the run")
    await press(page, "Stop it")
    await expect(page.get_by_text("This run was stopped.")).to_be_visible()
    await expect(page.locator("main")).to_contain_text("2 calls")
    cost = (await runs.get(service, operator, run.run_id)).cost
    spent = f"${cost.dollars:.4f}" if model == "openai:gpt-4o" else "no price set"
    await expect(page.locator("main")).to_contain_text(spent)
    stopped = page.url

    await follow(page, "Stages")
    await expect(page.locator(".figures dd")).to_have_text(["1", "None ended", spent, spent])
    await expect(page.get_by_text("0 failed and 1 stopped")).to_be_visible()
    await expect(page.get_by_text(re.compile(r"\$0\.0+\b"))).to_have_count(0)
    await page.goto(stopped)
    await press(page, "Resume")
    await published(page)
    await exported(page, tmp_path)


class TestWithNoWorker:
    @pytest.fixture
    async def url(self, service):
        async with serving(service, worker=False) as address:
            yield address

    async def test_a_queued_run_is_under_its_tab(
        self, service, operator, hive_brief, write_run, tab
    ):
        await write_run()
        await runs.create(service, operator, hive_brief(topic="Rooftop honey"), for_workers=True)
        page = await tab()
        await follow(page, "Queued")
        await expect(page.locator(".runs a")).to_have_text(["Rooftop honey"])


async def test_markup_from_people_and_sources_stays_text(write_run, hive_notes, tab):
    markup = '"><img class=injected src=x></textarea><b class=injected>'
    hive_notes.write_text(hive_notes.read_text().replace("## ", f"## `{markup}` "))
    run = await write_run(tier="premium", details=markup, audience=markup)
    page = await tab(f"/runs/{run.run_id}", name=markup)
    await page.keyboard.press("r")
    await page.get_by_label("The whole article").fill(markup)
    await press(page, "Reject and send notes")
    await review_ready(page, 2)
    await expect(page.locator(".changes q")).to_have_text(markup)
    assert markup in await page.locator(".passage").evaluate_all(
        "p => p.map(x => x.textContent).join()"
    )
    home = page.url.partition("/runs")[0]
    for address in (
        page.url,
        f"{page.url}/edit",
        f"{home}/new?like={run.run_id}",
        f"{home}/?search={markup}",
    ):
        await page.goto(address)
        assert await page.locator(".injected").count() == 0


async def test_every_page_passes_axe(service, operator, simulator, waiting, write_run, tab, url):
    await audit(await tab("/sign-in", role=None))
    page = await tab(f"/runs/{waiting}", role="admin")
    await page.keyboard.press("j")
    await audit(page)
    for key in "ra?":
        await page.keyboard.press(key)
        await audit(page)
        await page.keyboard.press("Escape")

    simulator.script.rules.clear()
    published = await write_run()
    simulator.script.fault("bad_key", "editor", times=None)
    failed = await write_run()
    own = [f"{published.run_id}{part}" for part in ("/record", "/edit", "/compare", "")]
    for path in (failed.run_id, *own):
        await page.goto(f"{url}/desk/runs/{path}")
        await audit(page)
    await press(page, "Release")
    await audit(page)
    for path in ("", "stages", "nowhere", "new"):
        await page.goto(f"{url}/desk/{path}")
        await audit(page)

    await press(page, "Write the article")
    await expect(page.locator(".error")).to_be_visible()
    await audit(page)
    simulator.script.fault("stall", "writer", times=None)
    await page.get_by_label("Topic").fill("Keeping bees")
    await press(page, "Write the article")
    await expect(page.locator(".writing").first).to_be_visible()
    await audit(page)
    await expect(page.locator("[aria-current=step]")).to_contain_text("Writer")
    await expect(page.get_by_text("Draft: not yet checked")).to_be_visible()
    await press(page, "Stop the run")
    await press(page, "Stop it")
    await expect(page.get_by_text("This run was stopped.")).to_be_visible()
    await audit(page)


async def test_a_landing_page_is_drafted_previewed_in_a_sandbox_and_edited(
    tab, simulator, tmp_path
):
    page = await tab("/new-page")
    await press(page, "Draft the page")
    await expect(page.locator("#description-help .error")).to_have_text("Fill this in.")
    await audit(page)
    await page.get_by_label("Description").fill(f"{fernway.BUSINESS} Find us at {ADDRESS}.")
    await press(page, "Draft the page")

    await expect(page.frame_locator("iframe").locator("body")).to_contain_text("$24")
    await expect(page.locator("iframe")).to_have_attribute("sandbox", "")
    opened_alone = await page.request.get(page.frames[1].url)
    assert opened_alone.headers["content-security-policy"].startswith("sandbox;")
    await page.locator("iframe").evaluate("frame => frame.remove()")  # No script runs in it.
    await audit(page)

    calls = len(simulator.script.asked)
    Image.new("RGB", (400, 300), "green").save(photo := tmp_path / "van.png")
    await follow(page, "Edit")
    await audit(page)
    hero, contact = (page.get_by_role("region", name=name) for name in ("Hero", "Contact"))
    await hero.get_by_label("Heading").fill("")
    await page.get_by_label("Price", exact=True).first.fill("$26")
    await contact.get_by_label("Text").last.fill("Call 0113 496 0123")
    await press(page, "Check my edit")
    await expect(page.get_by_role("alert")).to_contain_text("needs a heading")
    await hero.get_by_label("Heading").fill("Award-winning boxes since 1998")
    await hero.get_by_text("Add a photo").click()
    await hero.get_by_label("Photo", exact=True).set_input_files(photo)
    await hero.get_by_label("What it shows").fill("Our green van")
    await press(page, "Check my edit")
    shown = page.frame_locator("iframe")
    await expect(shown.locator("h1")).to_have_text("Award-winning boxes since 1998")
    await expect(shown.get_by_alt_text("Our green van")).to_be_visible()
    await expect(shown.locator("#contact")).to_contain_text(ADDRESS)
    await expect(shown.locator("#contact [href='tel:01134960123']")).to_be_visible()
    assert "$26" in await exported(page, tmp_path / "site", "index.html")
    assert len(simulator.script.asked) == calls

    await press(page, "Revise")
    await page.get_by_label("Section").select_option("2")
    await page.get_by_label("What should change").fill("Make it shorter.")
    await press(page, "Write a new version")
    await expect(page.get_by_role("link", name="Version 2")).to_be_visible()
    await expect(shown.locator("h1")).to_have_text("Award-winning boxes since 1998")
    await follow(page, "Compare versions")
    await page.get_by_label("From").select_option("1")
    await press(page, "Compare")
    await expect(page.locator(".changes")).to_contain_text("Our green van")
