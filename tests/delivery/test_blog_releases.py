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
from tests.delivery.releases import kill_when_held, open_releaser, start_release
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
async def releaser(database_url, monkeypatch, blog, relay, more):
    async with open_releaser(monkeypatch, blog.kind, relay.url, blog.secret, more) as releaser:
        yield releaser


async def test_a_release_is_a_whole_draft_and_is_sent_once(releaser, blog, relay):
    first, second = await releaser.release(), await releaser.release()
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


async def test_going_live_and_new_versions_keep_to_one_post(releaser, blog, relay):
    await releaser.release()
    assert (await releaser.release(live=True)).state == "live"
    await releaser.publish("second", parent="first", ending=SECOND_ENDING)
    with pytest.raises(PostIsLive, match="--live"):
        await releaser.release("second")
    assert "spills" in blog.posts()[0].html
    assert (await releaser.release("second", live=True)).state == "live"
    assert not (await releaser.release("second", live=True)).sent
    [post] = blog.posts()
    assert post.live and SECOND_ENDING in post.html and "spills" not in post.html
    assert (len(relay.writes), relay.uploads) == (3, 1)


async def test_a_deleted_version_leaves_no_text_with_its_post(releaser, blog, dump):
    await releaser.publish("second", parent="first", ending=SECOND_ENDING)
    await releaser.release("second")
    await deleting.delete(releaser.service, Caller("Ada", "admin"), "second")
    assert SECOND_ENDING not in dump()
    with pytest.raises(EditedAtTarget):
        await releaser.release()
    await releaser.release(overwrite=True)
    [post] = blog.posts()
    assert SECOND_ENDING not in post.html


async def test_a_new_version_keeps_what_an_editor_did_to_state_and_slug(releaser, blog):
    await releaser.release()
    blog.edit(blog.posts()[0], slug="chosen-by-the-editor")
    await releaser.publish("second", parent="first", ending=SECOND_ENDING)
    with pytest.raises(PostIsLive):
        await releaser.release("second")
    await releaser.release("second", live=True)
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
async def test_a_persons_edit_on_the_blog_survives(releaser, blog, field, old, new, shown):
    await releaser.release()
    blog.reword(blog.posts()[0], field, old, new)
    theirs = blog.posts()
    await releaser.publish("second", parent="first", ending=SECOND_ENDING)
    for run_id, options in (("first", {"again": True}), ("first", {"live": True}), ("second", {})):
        with pytest.raises(EditedAtTarget) as refusal:
            await releaser.release(run_id, **options)
        sent, found = refusal.value.difference
        assert (
            sent.startswith("-") and old in sent and shown in found and found in str(refusal.value)
        )
    assert blog.posts() == theirs
    assert (await releaser.statuses(), await releaser.statuses("second")) == (["released"], [])
    assert [(each.target, each.version) for each in await releaser.held()] == [("site", 1)]

    await releaser.release("second", overwrite=True)
    assert [SECOND_ENDING in post.html and new not in post.title for post in blog.posts()] == [True]
    assert [each.version for each in await releaser.held()] == [2]


async def test_an_edit_that_was_made_here_too_is_no_obstacle(releaser, blog):
    await releaser.release()
    blog.reword(blog.posts()[0], "html", "Start with the district that spills the most.", "Begin.")
    await releaser.publish("second", parent="first", ending="Begin.")
    assert (await releaser.release("second")).sent


@pytest.mark.parametrize("edited", [False, True])
async def test_a_post_whose_saved_text_was_not_kept_is_held_to_what_was_sent(
    releaser, blog, edited
):
    await releaser.release()
    await releaser.service.database.execute(
        "update posts set progress = (progress::jsonb #- '{post,lines}')::json"
    )
    await releaser.publish("second", parent="first", north=50, ending=SECOND_ENDING)
    if edited:
        blog.reword(blog.posts()[0], "html", "Leased", "Rented")
    with pytest.raises(EditedAtTarget, match="Rented") if edited else nullcontext():
        await releaser.release("second")
    assert [SECOND_ENDING in post.html for post in blog.posts()] == [not edited]


async def test_an_edit_made_after_a_lost_answer_is_not_taken_for_ours(releaser, blog, relay):
    relay.faults = ["hold after saving"]
    await kill_when_held(relay)
    blog.reword(blog.posts()[0], "html", "Leased", "Rented")
    await releaser.release()
    await releaser.publish("second", parent="first", ending=SECOND_ENDING)
    with pytest.raises(EditedAtTarget, match="Rented"):
        await releaser.release("second")


async def test_an_older_version_does_not_replace_a_newer(releaser, blog):
    await releaser.publish("second", parent="first", ending=SECOND_ENDING)
    await releaser.release("second")
    with pytest.raises(Conflict, match="Release run second"):
        await releaser.release(live=True)
    assert [SECOND_ENDING in post.html for post in blog.posts()] == [True]


@pytest.mark.parametrize("fault", ["none", "cut before saving", "cut after saving"])
async def test_a_strangers_post_with_the_same_slug_is_left_alone(releaser, blog, relay, fault):
    blog.add("harbour-batteries", "<p>Mine.</p>")
    [theirs] = blog.posts()
    relay.faults = [fault]
    await releaser.release(live=True)
    assert len(blog.posts()) == 2 and theirs in blog.posts()


async def test_two_articles_with_one_slug_are_two_posts(releaser, blog):
    await releaser.publish("other")
    await releaser.release()
    await releaser.release("other")
    assert len({post.slug for post in blog.posts()}) == 2


async def test_a_deleted_post_is_made_again_only_on_request(releaser, blog):
    await releaser.release()
    blog.delete(blog.posts()[0])
    await releaser.release()
    assert blog.posts() == []
    await releaser.release(again=True)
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
async def test_a_lost_answer_ends_with_one_post(releaser, blog, relay, fault, writes):
    relay.faults = [fault]
    await releaser.release()
    assert (len(blog.posts()), len(relay.writes)) == (1, writes)
    await releaser.publish("second", parent="first", ending=SECOND_ENDING)
    relay.faults = [fault]
    await releaser.release("second")
    assert [SECOND_ENDING in post.html for post in blog.posts()] == [True]
    assert len(relay.writes) == 2 * writes


@pytest.mark.parametrize("more", ["settle = 60"])
async def test_a_post_that_is_saved_after_the_cut_is_waited_for(releaser, blog, relay):
    relay.faults = ["saved late"]
    await releaser.release()
    assert (len(blog.posts()), len(relay.writes)) == (1, 1)


async def test_a_site_that_timed_out_is_not_written_to_again_at_once(releaser, blog, relay):
    relay.faults = ["504 before saving"]
    with pytest.raises(ReleaseFailed, match="safe to release again"):
        await releaser.release()
    assert (await releaser.statuses(), len(relay.writes)) == (["unclear"], 1)
    await releaser.release()
    assert (await releaser.statuses(), len(blog.posts())) == (["released"], 1)


async def test_a_refusal_that_left_a_post_behind_is_mended(releaser, blog, relay):
    relay.faults = ["400 after saving"]
    with pytest.raises(ReleaseFailed, match="400: Something broke"):
        await releaser.release()
    blog.edit(blog.posts()[0], slug="renamed-meanwhile")
    await releaser.release()
    assert [post.slug for post in blog.posts()] == ["renamed-meanwhile"]


@pytest.mark.parametrize(("fault", "writes"), [("hold before saving", 2), ("hold after saving", 1)])
async def test_kill_9_ends_with_one_post(releaser, blog, relay, fault, writes):
    relay.faults = [fault]
    await kill_when_held(relay)
    assert await releaser.statuses() in (["sending"], ["unclear"]), "the intent was recorded first"
    await releaser.release()
    assert (len(blog.posts()), len(relay.writes), relay.uploads) == (1, writes, 1)
    assert await releaser.statuses() == ["released"]


async def test_two_processes_send_once_even_when_sending_outlasts_the_lease(releaser, blog, relay):
    relay.faults = ["pause"]
    with start_release("first", "--to", "site", "--json") as process:
        assert await asyncio.to_thread(relay.held.wait, 60)
        asyncio.get_running_loop().call_later(1.5, relay.let_go.set)
        ours = await releaser.release()
        theirs = json.loads(process.communicate()[0])
    assert (theirs["sent"], ours.sent, theirs["url"]) == (True, False, ours.url)
    assert (len(blog.posts()), len(relay.writes)) == (1, 1)


async def test_text_stays_text_in_any_script(releaser, blog, relay):
    words = "Type [gallery] or [caption]x[/caption] & <b>see</b> C:\\new 太陽 🌞"
    piece = published(Section(blocks=(block("paragraph", said(words)),)), title="Солнце 太陽光")
    await releaser.publish("other", publication=piece)
    relay.faults = ["cut after saving"]
    await releaser.release("other")
    [post] = blog.posts()
    assert lxml.html.fromstring(post.html).text_content().strip() == words


async def test_a_wrong_secret_fails_without_showing_it(releaser, blog, monkeypatch):
    wrong = blog.secret[:-8] + "0badf00d"
    monkeypatch.setenv("SITE_SECRET", wrong)
    with pytest.raises(CopydeskError, match="Check the secret") as failure:
        await releaser.release()
    assert "0badf00d" not in str(failure.value)
    assert (await releaser.statuses(), blog.posts()) == (["failed"], [])
