"""Who may release what, and what is recorded."""

from dataclasses import replace

import httpx
import pytest
from pydantic import ValidationError

from langgraph_app.article.record import Publication
from langgraph_app.core.errors import Conflict, NotFound, explain
from langgraph_app.delivery.exports.published import Altered
from langgraph_app.delivery.release.payload import ReleaseFailed, ReleaseProgress, TargetUnreachable
from langgraph_app.delivery.release.settings import TargetSettings
from langgraph_app.service import releasing
from langgraph_app.service.access import Forbidden, audit_log
from langgraph_app.storage.releases import SenderLease
from tests.delivery import samples
from tests.delivery.real_blogs import free_port
from tests.delivery.releases import EDITOR, open_releaser
from tests.delivery.servers import GhostStandIn, WordPressStandIn, serve


@pytest.fixture
async def releaser(database_url, monkeypatch, tmp_path):
    async with open_releaser(monkeypatch, "folder", tmp_path) as releaser:
        yield releaser


async def test_only_the_exact_published_text_goes_out(releaser, tmp_path):
    good = samples.harbour()
    changed = Publication(text=good.text.replace("24%", "42%"), record=good.record)
    await releaser.publish("changed", publication=changed)
    with pytest.raises(Altered):
        await releaser.release("changed")
    await releaser.service.database.execute("update runs set status = 'awaiting_review'")
    with pytest.raises(Conflict, match="awaiting_review"):
        await releaser.release()
    assert list(tmp_path.iterdir()) == []


async def test_roles_and_workspaces_hold(releaser, tmp_path):
    await releaser.publish("theirs", workspace="other")
    outsider = replace(EDITOR, workspace="other")
    with pytest.raises(Forbidden):
        await releasing.release(releaser.service, replace(EDITOR, role="writer"), "first", "site")
    with pytest.raises(NotFound):
        await releaser.release("theirs")
    with pytest.raises(NotFound):
        await releasing.releases(releaser.service, outsider, "first")
    with pytest.raises(NotFound, match="no target 'site' for this workspace"):
        await releasing.release(releaser.service, outsider, "theirs", "site")
    assert list(tmp_path.iterdir()) == []


async def test_a_release_is_audited_once(releaser):
    sent = await releaser.release()
    await releaser.release()
    ended, asked = await audit_log(releaser.service, replace(EDITOR, role="admin"))
    assert (asked.action, ended.action) == ("release.requested", "release.sent")
    assert (ended.actor, ended.subject, ended.detail["url"]) == ("Editor", "first", sent.url)


async def test_a_sender_that_was_overtaken_can_write_nothing(releaser):
    frozen, successor = (
        SenderLease(releaser.service.database, "first", "there", 60) for _ in range(2)
    )
    assert await frozen.take() and not await successor.take()
    await frozen.intend("first", "site", "ghost", "hash", live=False, by="Editor")
    assert await releaser.statuses() == ["sending"]
    await frozen.extend(0)
    assert await releaser.statuses() == ["unclear"]
    assert await successor.take()
    with pytest.raises(Conflict):
        await frozen.save(ReleaseProgress(unanswered=True))


async def test_wordpress_is_reached_without_pretty_links(database_url, monkeypatch):
    blog = WordPressStandIn(pretty=False)
    with serve(blog) as url:
        address, user = f"{url}/wp-admin/", "user = 'editor'"
        async with open_releaser(monkeypatch, "wordpress", address, "wrong", user) as releaser:
            with pytest.raises(ReleaseFailed, match="Check the secret"):
                await releaser.release()
            monkeypatch.setenv("SITE_SECRET", blog.secret.partition(":")[2])
            await releaser.release()
    assert len(blog.posts) == 1


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (httpx.Response(200, html="<h1>Welcome</h1>"), "Check the target's url and kind"),
        (httpx.Response(404, html="<h1>Lost</h1>"), "404. Check the target's url"),
        (httpx.Response(429, headers={"retry-after": "3600"}), "429"),
        ((403, {"message": f"Bad key {GhostStandIn.secret}"}), r"Bad key \[secret\]\."),
    ],
)
async def test_a_wrong_server_fails_with_its_cause(database_url, monkeypatch, reply, message):
    with serve(lambda _: reply) as url:
        async with open_releaser(monkeypatch, "ghost", url, GhostStandIn.secret) as releaser:
            with pytest.raises(ReleaseFailed, match=message):
                await releaser.release()
            assert await releaser.statuses() == ["failed"]


async def test_a_target_that_is_down_is_not_left_in_doubt(database_url, monkeypatch):
    url = f"http://127.0.0.1:{free_port()}"
    async with open_releaser(monkeypatch, "ghost", url, GhostStandIn.secret) as releaser:
        with pytest.raises(TargetUnreachable, match="Cannot connect"):
            await releaser.release()
        assert await releaser.statuses() == ["failed"]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"url": "blog.test"}, "must start with https"),
        ({"url": "https://blog.test "}, "no spaces"),
        ({"url": "http://blog.test"}, "not encrypted"),
        ({"url": "https://me:hunter2@blog.test"}, "no user or password"),
        ({"secret_env": ""}, "secret_env must name"),
        ({"secret_env": "me:hunter2"}, "secret_env"),
        ({"kind": "folder"}, "its path"),
    ],
)
def test_bad_settings_are_explained_without_their_values(fields, message):
    with pytest.raises(ValidationError) as error:
        TargetSettings(**{"kind": "ghost", "url": "https://blog.test", "secret_env": "S"} | fields)
    assert message in explain(error.value) and "hunter2" not in explain(error.value)
