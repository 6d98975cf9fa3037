"""Each test runs on a stand-in for both blogs, and on each real one that is opted in to."""

import asyncio
import json
from contextlib import nullcontext

import lxml.html
import pytest

from langgraph_app.article.document import Section
from langgraph_app.core.errors import Conflict, CopydeskError
from langgraph_app.delivery.release.payload import EditedAtTarget, PostIsLive, ReleaseFailed
from langgraph_app.service import deleting
from langgraph_app.service.access import Caller
from tests.delivery import samples
from tests.delivery.desk import kill_when_held, open_desk, start_release
from tests.delivery.samples import block, published, said
from tests.delivery.servers import Relay, serve

SECOND_ENDING = "Begin at the quay."


@pytest.fixture
def relay(blog):
    relay = Relay(blog.url)
    with serve(relay) as relay.url:
        yield relay


@pytest.fixture
def more():
    return ""


@pytest.fixture
async def desk(database_url, monkeypatch, blog, relay, more):
    async with open_desk(monkeypatch, blog.kind, relay.url, blog.secret, more) as desk:
        yield desk


async def test_a_release_is_a_whole_draft_and_is_sent_once(desk, blog, relay):
    first, second = await desk.release(), await desk.release()
    assert (first.sent, second.sent, first.state) == (True, False, "draft")
    assert first.url == second.url and first.url.startswith("http")
    assert (len(relay.writes), relay.uploads) == (1, 1)
    [post] = blog.posts()
    assert (post.slug, post.live) == ("harbour-batteries", False)
    assert post.title == "How the harbour learned to store its power"
    body = lxml.html.fromstring(post.html)
    assert body.text_content().count(samples.DISCLOSURE) == 1
    assert body.findtext(".//pre/code") == samples.CODE
    assert len(body.xpath("//td")) == 6 and len(body.xpath("//a[@href='#ref.1']")) == 3
    [figure] = body.xpath("//img/@src")
    assert "/uploads/" in figure or "/content/" in figure


async def test_going_live_and_new_versions_keep_to_one_post(desk, blog, relay):
    await desk.release()
    assert (await desk.release(live=True)).state == "live"
    await desk.publish("second", parent="first", ending=SECOND_ENDING)
    with pytest.raises(PostIsLive, match="--live"):
        await desk.release("second")
    assert "spills" in blog.posts()[0].html
    assert (await desk.release("second", live=True)).state == "live"
    assert not (await desk.release("second", live=True)).sent
    [post] = blog.posts()
    assert post.live and SECOND_ENDING in post.html and "spills" not in post.html
    assert (len(relay.writes), relay.uploads) == (3, 1)


async def test_a_deleted_version_leaves_no_text_with_its_post(desk, blog, dump):
    await desk.publish("second", parent="first", ending=SECOND_ENDING)
    await desk.release("second")
    await deleting.delete(desk.service, Caller("Ada", "admin"), "second")
    assert SECOND_ENDING not in dump()
    with pytest.raises(EditedAtTarget):
        await desk.release()
    await desk.release(overwrite=True)
    [post] = blog.posts()
    assert SECOND_ENDING not in post.html


async def test_a_new_version_keeps_what_an_editor_did_to_state_and_slug(desk, blog):
    await desk.release()
    blog.edit(blog.posts()[0], slug="chosen-by-the-editor")
    await desk.publish("second", parent="first", ending=SECOND_ENDING)
    with pytest.raises(PostIsLive):
        await desk.release("second")
    await desk.release("second", live=True)
    [post] = blog.posts()
    assert (post.live, post.slug) == (True, "chosen-by-the-editor") and SECOND_ENDING in post.html


@pytest.mark.parametrize(
    ("field", "old", "new", "shown"),
    [
        ("html", "an afternoon", "a morning", "loses a morning"),
        ("html", "an afternoon", "<em>an afternoon</em>", "*an afternoon*"),
        ("html", "Leased", '<a href="/leases">Leased</a>', "/leases>Leased"),
        ("title", "harbour", "port", "title: How the port"),
        ("summary", "three", "3", "How 3 districts"),
    ],
)
async def test_a_persons_edit_on_the_blog_survives(desk, blog, field, old, new, shown):
    await desk.release()
    blog.reword(blog.posts()[0], field, old, new)
    theirs = blog.posts()
    await desk.publish("second", parent="first", ending=SECOND_ENDING)
    for run_id, options in (("first", {"again": True}), ("first", {"live": True}), ("second", {})):
        with pytest.raises(EditedAtTarget) as refusal:
            await desk.release(run_id, **options)
        sent, found = refusal.value.difference
        assert (
            sent.startswith("-") and old in sent and shown in found and found in str(refusal.value)
        )
    assert blog.posts() == theirs
    assert (await desk.statuses(), await desk.statuses("second")) == (["released"], [])
    assert [(each.target, each.version) for each in await desk.held()] == [("site", 1)]

    await desk.release("second", overwrite=True)
    assert [SECOND_ENDING in post.html and new not in post.title for post in blog.posts()] == [True]
    assert [each.version for each in await desk.held()] == [2]


async def test_an_edit_that_was_made_here_too_is_no_obstacle(desk, blog):
    await desk.release()
    blog.reword(blog.posts()[0], "html", "Start with the district that spills the most.", "Begin.")
    await desk.publish("second", parent="first", ending="Begin.")
    assert (await desk.release("second")).sent


@pytest.mark.parametrize("edited", [False, True])
async def test_a_post_whose_saved_text_was_not_kept_is_held_to_what_was_sent(desk, blog, edited):
    await desk.release()
    await desk.service.database.execute(
        "update posts set progress = (progress::jsonb #- '{post,lines}')::json"
    )
    await desk.publish("second", parent="first", north=50, ending=SECOND_ENDING)
    if edited:
        blog.reword(blog.posts()[0], "html", "Leased", "Rented")
    with pytest.raises(EditedAtTarget, match="Rented") if edited else nullcontext():
        await desk.release("second")
    assert [SECOND_ENDING in post.html for post in blog.posts()] == [not edited]


async def test_an_edit_made_after_a_lost_answer_is_not_taken_for_ours(desk, blog, relay):
    relay.faults = ["hold after saving"]
    await kill_when_held(relay)
    blog.reword(blog.posts()[0], "html", "Leased", "Rented")
    await desk.release()
    await desk.publish("second", parent="first", ending=SECOND_ENDING)
    with pytest.raises(EditedAtTarget, match="Rented"):
        await desk.release("second")


async def test_an_older_version_does_not_replace_a_newer(desk, blog):
    await desk.publish("second", parent="first", ending=SECOND_ENDING)
    await desk.release("second")
    with pytest.raises(Conflict, match="Release run second"):
        await desk.release(live=True)
    assert [SECOND_ENDING in post.html for post in blog.posts()] == [True]


@pytest.mark.parametrize("fault", ["none", "cut before saving", "cut after saving"])
async def test_a_strangers_post_with_the_same_slug_is_left_alone(desk, blog, relay, fault):
    blog.add("harbour-batteries", "<p>Mine.</p>")
    [theirs] = blog.posts()
    relay.faults = [fault]
    await desk.release(live=True)
    assert len(blog.posts()) == 2 and theirs in blog.posts()


async def test_two_articles_with_one_slug_are_two_posts(desk, blog):
    await desk.publish("other")
    await desk.release()
    await desk.release("other")
    assert len({post.slug for post in blog.posts()}) == 2


async def test_a_deleted_post_is_made_again_only_on_request(desk, blog):
    await desk.release()
    blog.delete(blog.posts()[0])
    await desk.release()
    assert blog.posts() == []
    await desk.release(again=True)
    assert len(blog.posts()) == 1


@pytest.mark.parametrize(
    ("fault", "writes"),
    [
        ("cut before saving", 2),
        ("cut after saving", 1),
        ("500 before saving", 2),
        ("500 after saving", 1),
        ("429 before saving", 2),
        ("html after saving", 1),
    ],
)
async def test_a_lost_answer_ends_with_one_post(desk, blog, relay, fault, writes):
    relay.faults = [fault]
    await desk.release()
    assert (len(blog.posts()), len(relay.writes)) == (1, writes)
    await desk.publish("second", parent="first", ending=SECOND_ENDING)
    relay.faults = [fault]
    await desk.release("second")
    assert [SECOND_ENDING in post.html for post in blog.posts()] == [True]
    assert len(relay.writes) == 2 * writes


@pytest.mark.parametrize("more", ["settle = 60"])
async def test_a_post_that_is_saved_after_the_cut_is_waited_for(desk, blog, relay):
    relay.faults = ["saved late"]
    await desk.release()
    assert (len(blog.posts()), len(relay.writes)) == (1, 1)


async def test_a_site_that_timed_out_is_not_written_to_again_at_once(desk, blog, relay):
    relay.faults = ["504 before saving"]
    with pytest.raises(ReleaseFailed, match="safe to release again"):
        await desk.release()
    assert (await desk.statuses(), len(relay.writes)) == (["unclear"], 1)
    await desk.release()
    assert (await desk.statuses(), len(blog.posts())) == (["released"], 1)


async def test_a_refusal_that_left_a_post_behind_is_mended(desk, blog, relay):
    relay.faults = ["400 after saving"]
    with pytest.raises(ReleaseFailed, match="400: Something broke"):
        await desk.release()
    blog.edit(blog.posts()[0], slug="renamed-meanwhile")
    await desk.release()
    assert [post.slug for post in blog.posts()] == ["renamed-meanwhile"]


@pytest.mark.parametrize(("fault", "writes"), [("hold before saving", 2), ("hold after saving", 1)])
async def test_kill_9_ends_with_one_post(desk, blog, relay, fault, writes):
    relay.faults = [fault]
    await kill_when_held(relay)
    assert await desk.statuses() in (["sending"], ["unclear"]), "the intent was recorded first"
    await desk.release()
    assert (len(blog.posts()), len(relay.writes), relay.uploads) == (1, writes, 1)
    assert await desk.statuses() == ["released"]


async def test_two_processes_send_once_even_when_sending_outlasts_the_lease(desk, blog, relay):
    relay.faults = ["pause"]
    with start_release("first", "--to", "site", "--json") as process:
        assert await asyncio.to_thread(relay.held.wait, 60)
        asyncio.get_running_loop().call_later(1.5, relay.let_go.set)
        ours = await desk.release()
        theirs = json.loads(process.communicate()[0])
    assert (theirs["sent"], ours.sent, theirs["url"]) == (True, False, ours.url)
    assert (len(blog.posts()), len(relay.writes)) == (1, 1)


async def test_text_stays_text_in_any_script(desk, blog, relay):
    words = "Type [gallery] or [caption]x[/caption] & <b>see</b> C:\\new 太陽 🌞"
    piece = published(Section(blocks=(block("paragraph", said(words)),)), title="Солнце 太陽光")
    await desk.publish("other", publication=piece)
    relay.faults = ["cut after saving"]
    await desk.release("other")
    [post] = blog.posts()
    assert lxml.html.fromstring(post.html).text_content().strip() == words


async def test_a_wrong_secret_fails_without_showing_it(desk, blog, monkeypatch):
    wrong = blog.secret[:-8] + "0badf00d"
    monkeypatch.setenv("SITE_SECRET", wrong)
    with pytest.raises(CopydeskError, match="Check the secret") as failure:
        await desk.release()
    assert "0badf00d" not in str(failure.value)
    assert (await desk.statuses(), blog.posts()) == (["failed"], [])
