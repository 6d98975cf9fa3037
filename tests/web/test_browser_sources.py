"""Sources, downloads and costs, in Chromium."""

import asyncio
import json
import re
import zipfile

import pytest

from langgraph_app.service import collections, runs
from tests.fixtures.serving import HIVE_NOTES
from tests.research.samples import pdf
from tests.service.callers import acting
from tests.web import fernway
from tests.web.browsing import (
    SHOWN,
    assert_for_an_editor,
    downloaded,
    expect,
    exported,
    follow,
    press,
    published,
)
from tests.web.rig import serving


async def test_sources_are_required_replaced_kept_opened_and_used_again(tab, hive_notes, tmp_path):
    page = await tab("/new")
    await page.get_by_label("Topic").fill("Rooftop beekeeping")
    await page.get_by_label("Length in words").fill("300")
    await page.get_by_label("Template").select_option("explainer")
    await expect(page.get_by_text("It needs sources.").filter(visible=True)).to_have_count(1)
    await press(page, "Write the article")
    await expect(page.locator("#files-help")).to_contain_text("This template needs sources")
    (broken := tmp_path / "broken.pdf").write_text("%PDF-1.7 and no more")
    await page.get_by_label("Files", exact=True).set_input_files([hive_notes, broken])
    await page.get_by_label("Template").select_option("press-release")
    await press(page, "Write the article")
    required = page.get_by_role("textbox", name=re.compile(r"Organization \(required"))
    await expect(required).to_have_attribute("aria-invalid", "true")
    await expect(page.get_by_label("hives.md (uploaded)")).to_be_checked()
    await expect(page.locator("#files-help")).to_contain_text("broken.pdf")
    await assert_for_an_editor(page)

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


@pytest.mark.parametrize(
    ("kind", "template"), [("post", "social-post"), ("newsletter", "newsletter")]
)
async def test_an_article_is_the_one_source_of_another(kind, template, write_run, tab, tmp_path):
    run = await write_run(words=300, disclosures=["The co-op is invented."])
    page = await tab("/new")
    async with page.expect_response(re.compile("/unsent")):
        await page.get_by_label("Topic").fill("An idea for later")
    await page.goto(page.url.replace("/new", f"/runs/{run.run_id}"))
    await page.get_by_text("More", exact=True).click()
    await press(page, f"A {kind} from this article")
    await expect(page.get_by_role("link", name="another brief that you have not")).to_be_visible()
    await expect(page.get_by_label("rooftop-beekeeping.md (uploaded)")).to_be_checked()
    await page.reload()
    await expect(page.get_by_label("Template")).to_have_value(template)
    await press(page, "Write the article")
    await published(page)
    assert "The co-op is invented." in await exported(page, tmp_path)
    record = json.loads((tmp_path / "assurance.json").read_text())
    assert [source["name"] for source in record["sources"]] == ["rooftop-beekeeping.md"]


async def test_an_article_is_translated(simulator, write_run, tab, tmp_path):
    fernway.teach(simulator.script)
    run = await write_run(**fernway.brief(tier="standard").model_dump())
    page = await tab(f"/runs/{run.run_id}")
    await page.get_by_text("More", exact=True).click()
    await press(page, "A translation of this article")
    await press(page, "Write the article")
    await expect(page.get_by_label("Translate into")).to_be_focused()
    await page.get_by_label("Translate into").fill("French")
    await page.get_by_label("Length in words").fill("130")
    simulator.script.rules.clear()
    fernway.teach(simulator.script, fernway.FRENCH, fernway.FRENCH_TITLES)
    await press(page, "Write the article")
    await published(page)
    await page.locator(".statement", has_text="3 jours").click()
    await expect(page.locator(f"{SHOWN} mark")).to_contain_text("3 days")
    await expect(page.locator(f"{SHOWN} figcaption")).to_contain_text(fernway.TITLE)
    text = await exported(page, tmp_path)
    assert f"# {fernway.FRENCH_TITLES[0]}" in text and "## Références" in text


@pytest.mark.parametrize("given", ["upload", "path", "collection"])
async def test_a_claim_opens_its_pdf_at_the_page_and_marks_its_quote(
    given, service, write_run, tab, tmp_path
):
    lines = [line for line in HIVE_NOTES.splitlines() if line.endswith(".")][1:]
    pages = [[(20, 700 - 14 * n, 6, x) for n, x in enumerate(p)] for p in (lines[:3], lines[3:])]
    (file := tmp_path / "hives.pdf").write_bytes(pdf(*pages))
    if given == "upload":
        upload = await collections.upload(
            *acting(service.database, "default"), file.name, file.read_bytes()
        )
        run = await write_run(sources=[upload])
    elif given == "path":
        run = await write_run(sources=[str(file)])
    else:
        await collections.add_paths(*acting(service.database, "default"), "Bees", [str(file)])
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


@pytest.mark.parametrize("model", ["openai:gpt-4o"], indirect=True)
async def test_stages_counts_no_refused_call_as_spent_and_no_failed_retry_as_repaired(
    model, simulator, write_run, tab, tmp_path
):
    async def stages():
        await page.goto(page.url.partition("/desk")[0] + "/desk/stages")
        names = await page.locator("thead").first.locator("th").all_inner_texts()
        cells = await page.locator("tbody tr").first.locator("th, td").all_inner_texts()
        return dict(zip(map(str.lower, names), cells, strict=True))

    simulator.script.fault("broken_json", "planner")
    await write_run()
    page = await tab("/stages")
    before = await stages()
    assert (before["stage"], before["repairs"], before["failures"]) == ("Planner", "1", "0")

    simulator.script.fault("bad_key", "planner")
    refused = await write_run()
    after = await stages()
    assert (after["cost"], after["tokens"]) == (before["cost"], before["tokens"])
    await expect(page.locator(".figures dd").nth(1)).to_have_text("50%")

    simulator.script.fault("refusal", "planner", times=None)
    assert (await write_run()).status == "failed"
    after = await stages()
    assert (after["repairs"], after["failures"]) == ("1", "2")
    assert after["tokens"] != before["tokens"]
    await expect(page.locator("tr", has=page.locator(".repaired"))).to_contain_text(["1"])
    await expect(page.locator(".pill.repaired")).to_have_count(1)

    simulator.script.rules.clear()
    await follow(page, refused.run_id)
    await expect(page.locator(".outcome")).to_contain_text("was refused")
    await assert_for_an_editor(page)
    await press(page, "Resume")
    await published(page)
    await exported(page, tmp_path)


class TestWithNoWorker:
    @pytest.fixture
    async def url(self, service):
        async with serving(service, worker=False) as address:
            yield address

    async def test_a_queued_run_is_under_its_tab(
        self, service, operator, hive_brief, write_run, finish, tab, tmp_path
    ):
        await write_run()
        run = await runs.create(
            service, operator, hive_brief(topic="Rooftop honey"), for_workers=True
        )
        page = await tab()
        await follow(page, "Queued")
        await expect(page.locator(".runs a")).to_have_text(["Rooftop honey"])
        await follow(page, "Rooftop honey")
        await finish(run.run_id)
        await published(page)
        await exported(page, tmp_path)
