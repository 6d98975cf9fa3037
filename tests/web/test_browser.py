"""Reviewing, editing and releasing, in Chromium."""

import json
import re

import pytest
from PIL import Image

from langgraph_app.core.types import sha256
from tests.delivery.blogs import WordPressBlog
from tests.delivery.servers import WordPressStandIn, serve
from tests.fixtures.serving import HIVE_NOTES
from tests.web import fernway
from tests.web.browsing import (
    SHOWN,
    approve,
    assert_for_an_editor,
    audit,
    expect,
    exported,
    follow,
    press,
    published,
    release,
    review_ready,
    swap,
)
from tests.web.rig import DESKTOP, PHONE

ADVICE = "Here is what a small fleet can borrow."
ADDRESS = "14 Kirkgate, Leeds LS1 6BY"
MINE = "Ask your drivers before you decide."
LISTING = "Fernway Grocers swapped 12 of its 40 diesel vans for electric ones."
WRONG = "The vans saved 93% in fuel."


def body_of(markdown):
    """What follows the title, which a folder's page has in its front matter."""
    return re.split(r"(?m)^# .*\n\n", markdown, maxsplit=1)[1]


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
    post.write_text(theirs := post.read_text().replace("Read on", "Read on Their words"))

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
    text = await exported(page, tmp_path / "second")
    assert post.read_text().endswith(body_of(text))
    record = f"{page.url}/record"
    await follow(page, "Compare versions")
    await expect(page.locator(".changes")).to_contain_text("paragraph became list")
    await expect(page.locator(".version").last).to_contain_text("Edited by hand")
    await page.goto(record)
    await expect(page.get_by_text("approved the text")).to_contain_text([sha256(text)[:12]])
    await expect(page.get_by_text("approved the text")).to_have_count(1)


@pytest.mark.parametrize("tier", ["quick", "standard", "premium"])
async def test_any_part_is_changed_by_hand_and_the_rest_stays(
    simulator, write_run, tab, tmp_path, tier
):
    async def send(folder):
        await press(page, "Check my edit")
        await (approve if tier == "premium" else published)(page)
        return await exported(page, tmp_path / folder)

    fernway.teach(simulator.script)
    page = await tab(f"/runs/{(await write_run(**fernway.brief(tier=tier).model_dump())).run_id}")
    await (approve if tier == "premium" else published)(page)
    first, calls = await exported(page, tmp_path / "first"), len(simulator.script.asked)
    await follow(page, "Edit")
    await swap(page, "Cheaper by the mile", "Running costs")
    assert await send("heading") == first.replace("Cheaper by the mile", "Running costs")

    await follow(page, "Edit")
    body = await page.get_by_label("Text", exact=True).input_value()
    opening, costs, _winter, power, advice = body.split("\n## ")
    await swap(page, body, "\n## ".join([opening, power, costs, advice]))
    await swap(page, "taught Fernway Grocers", "taught us")
    await swap(page, "night tariff", "[night tariff](https://power.example/night)")
    await swap(page, " Ask about your power supply", "\n\n> Ask about your *power supply*")
    if tier != "quick":  # Quick makes no search listing.
        await page.get_by_label("Search title").fill("Electric vans at Fernway Grocers")
        await page.get_by_label("Search description").fill(LISTING)
    text = await send("form")
    assert "taught us\n" in text and "Winter" not in text and "140 miles" not in text
    assert text.index("## Call the power") < text.index("## Running costs")
    assert "[night tariff](https://power.example/night)" in text
    assert "\n> Ask about your *power supply*" in text
    assert tier == "quick" or ("Electric vans at Fernway Grocers" in text and LISTING in text)
    assert len(simulator.script.asked) == calls


async def test_the_references_close_up_when_a_cited_sentence_goes(write_run, tab, tmp_path):
    def references(text):
        return re.findall(r"^(\d+)([.)]) ", text.partition("## References")[2], re.M)

    for n, part in enumerate(HIVE_NOTES.split("\n## ")[1:]):
        (tmp_path / f"part-{n}.md").write_text(f"# Rooftop beekeeping: {part}")
    run = await write_run(
        sources=[str(path) for path in sorted(tmp_path.glob("part-*"))], words=200
    )
    page = await tab(f"/runs/{run.run_id}")
    assert len(references(await exported(page, tmp_path / "first"))) == 3
    await follow(page, "Edit")
    body = await page.get_by_label("Text", exact=True).input_value()
    await swap(page, body, re.sub(r" ?[A-Z][^.\n]*\. \[2\]", "", body))
    await press(page, "Check my edit")
    await published(page)
    text = await exported(page, tmp_path / "second")
    assert references(text) == [("1", "."), ("2", ".")]
    # An article from files shows no markers, and its manuscript has them all.
    await follow(page, "Edit")
    body = await page.get_by_label("Text", exact=True).input_value()
    assert "[2]" in body and "[3]" not in body


async def test_revise_changes_the_title_and_description_as_a_note_says(
    simulator, write_run, tab, tmp_path
):
    fernway.teach(simulator.script)
    run = await write_run(**fernway.brief(tier="standard").model_dump())
    page = await tab(f"/runs/{run.run_id}")
    await press(page, "Revise")
    notes = 'Write "showed" for "taught". Write "Notes on" for "Lessons on".'
    await page.get_by_label("The whole article").fill(notes)
    await press(page, "Write a new version")
    await expect(page.locator(".version b").first).to_have_text("Version 2")
    text = await exported(page, tmp_path)
    assert f"# {fernway.TITLE.replace('taught', 'showed')}\n" in text
    assert 'title: "What a year of electric vans showed' in text
    assert "Notes on running costs" in text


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


async def test_a_vouch_goes_with_the_sentence_that_she_corrects(waiting, tab, tmp_path):
    page = await tab(f"/runs/{waiting}/edit")
    await swap(page, ADVICE, WRONG)
    await press(page, "Check my edit")
    await review_ready(page, 2)
    await page.set_viewport_size(PHONE)
    await expect(page.locator("#recheck")).to_be_in_viewport(ratio=1)
    await page.set_viewport_size(DESKTOP)
    await page.get_by_label("I vouch for this").check()
    await press(page, "Check again")
    await review_ready(page, 3)
    await expect(page.locator(".tally")).to_contain_text("1 vouched for")
    await follow(page, "Edit")
    await swap(page, WRONG, MINE)
    await press(page, "Check my edit")
    await review_ready(page, 4)
    await approve(page)
    assert MINE in await exported(page, tmp_path)
    assert json.loads((tmp_path / "assurance.json").read_text())["vouches"] == []
    await expect(page.locator(".tally")).not_to_contain_text("vouched")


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


async def test_a_brief_outlives_an_ended_sign_in(service, simulator, tab, key_for, tmp_path):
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
    await page.get_by_label("Topic").fill("Keeping bees")
    await page.get_by_label("Length in words").fill("150")
    await press(page, "Write the article")
    await published(page)
    await exported(page, tmp_path)


@pytest.fixture
def one_rejection(site):
    (site.parent / "copydesk.toml").write_text("[ceilings]\nreview_rounds = 1\n")


async def test_the_last_rejection_is_announced_and_the_review_stays_open(
    one_rejection, waiting, tab, tmp_path
):
    page = await tab(f"/runs/{waiting}/edit")
    await swap(page, ADVICE, MINE)
    await press(page, "Check my edit")
    await press(page, "Reject")
    await expect(page.get_by_role("dialog")).to_contain_text("This is the last time")
    await page.get_by_label("The whole article").fill("Tighten it.")
    await press(page, "Reject and send notes")
    await review_ready(page, 3)
    await expect(page.get_by_text("This text cannot go back to the writer")).to_be_visible()
    await expect(page.locator("[value=reject]")).to_have_count(0)
    await press(page, "Reject")
    await page.get_by_label("The whole article").fill("Once more.")
    await page.evaluate("recheck.value = 'reject'; decision.requestSubmit(recheck)")
    await expect(page.get_by_role("alert")).to_contain_text("Your decision was not taken")
    await assert_for_an_editor(page)
    await approve(page)
    text = await exported(page, tmp_path)
    assert fernway.TIGHTER in text and MINE in text


async def test_an_older_version_is_revised_and_released_only_on_purpose(
    simulator, write_run, tab, site, tmp_path
):
    fernway.teach(simulator.script)
    first = await write_run(**fernway.brief(tier="quick").model_dump())
    page, stale = [await tab(f"/runs/{first.run_id}") for _ in range(2)]
    await follow(page, "Edit")
    await swap(page, ADVICE, MINE)
    await press(page, "Check my edit")
    await published(page)
    await release(page)
    await expect(page.locator(".release")).to_contain_text("holds version 2")
    (post,) = site.glob("*/index.md")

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
    await release(stale)
    await expect(stale.get_by_role("alert")).to_contain_text("version 2", ignore_case=True)
    await assert_for_an_editor(stale)
    assert MINE in post.read_text()
    await stale.get_by_label("Overwrite it").check()
    await press(stale, "Send it")
    await expect(stale.locator(".release")).to_contain_text("holds version 3")
    text = await exported(stale, tmp_path)
    assert fernway.TIGHTER in text and MINE not in text
    assert post.read_text().endswith(body_of(text))

    await follow(stale, "Compare versions")
    await stale.get_by_label("From").select_option("2")
    await press(stale, "Compare")
    await expect(stale.locator(".changes")).to_contain_text(MINE)
    await expect(stale.locator(".version")).to_have_text(
        [re.compile(r"Rae, .*\d:\d\d.*Edited by hand"), re.compile(r"from version 1\s+Tighten it")]
    )


@pytest.fixture
def blog(site, monkeypatch):
    with serve(WordPressStandIn()) as address:
        monkeypatch.setenv("BLOG_SECRET", WordPressStandIn.secret)
        target = (
            f'[targets.blog]\nkind = "wordpress"\nurl = "{address}"\nsecret_env = "BLOG_SECRET"'
        )
        (site.parent / "copydesk.toml").write_text(target)
        yield WordPressBlog(address, WordPressStandIn.secret)


async def test_a_live_post_and_an_edit_on_the_blog_are_replaced_only_on_purpose(
    blog, simulator, write_run, tab, tmp_path
):
    fernway.teach(simulator.script)
    run = await write_run(**fernway.brief(tier="quick").model_dump())
    page = await tab(f"/runs/{run.run_id}", viewport=PHONE)
    await release(page, "Go live")
    await expect(page.locator(".release")).to_contain_text("holds version 1 Live")
    await follow(page, "Edit")
    await swap(page, ADVICE, MINE)
    await press(page, "Check my edit")
    await published(page)
    await release(page)
    await expect(page.get_by_role("alert")).to_contain_text("tick “Go live”")
    await assert_for_an_editor(page)

    blog.reword(blog.posts()[0], "html", "small fleet", "modest fleet")
    await page.get_by_label("Go live").check()
    await press(page, "Send it")
    await expect(page.locator(".difference ins")).to_have_text("modest")
    await expect(page.locator(".difference ins")).to_be_in_viewport()
    assert "modest fleet" in blog.posts()[0].html and MINE not in blog.posts()[0].html
    await page.get_by_label("Overwrite it").check()
    await press(page, "Send it")
    await expect(page.locator(".release")).to_contain_text("holds version 2 Live")
    assert MINE in blog.posts()[0].html and MINE in await exported(page, tmp_path)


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
