import httpx
import pytest

from langgraph_app.core.errors import BadSettings
from langgraph_app.core.types import sha256
from langgraph_app.delivery.release.payload import ReleaseFailed, Unclear
from langgraph_app.delivery.release.settings import NotifySettings
from langgraph_app.service import runs
from langgraph_app.service.executor import notify
from tests.delivery import samples
from tests.delivery.releases import EDITOR, kill_when_held, open_releaser
from tests.delivery.servers import WEBHOOK_SECRET, Receiver, Relay, serve


@pytest.fixture
def receiver():
    return Receiver()


@pytest.fixture
def relay(receiver):
    with serve(receiver) as upstream, serve(relay := Relay(upstream)) as relay.url:
        yield relay


@pytest.fixture
async def releaser(database_url, monkeypatch, relay):
    async with open_releaser(
        monkeypatch, "webhook", f"{relay.url}/t0ken", WEBHOOK_SECRET
    ) as releaser:
        yield releaser


def distinct(relay):
    return {(request.headers["webhook-id"], request.body) for request in relay.writes}


async def test_each_version_is_one_signed_message_with_the_exact_text(releaser, receiver, relay):
    second = await releaser.publish(
        "second", parent="first", ending="Begin at the quay, café 太陽."
    )
    outcomes = [await releaser.release(run) for run in ("first", "first", "second")]
    (first_id, first), (second_id, message) = receiver.messages
    data = message["data"]
    assert first_id != second_id and first["data"]["article_id"] == data["article_id"]
    assert (message["type"], data["version"], data["live"]) == ("article.released", 2, False)
    assert data["markdown"] == second.text and sha256(second.text) == data["text_sha256"]
    assert data["figures"] == [samples.figure().image.model_dump(exclude={"drawn_from"})]
    assert samples.QUOTE not in str(message), "sources stay here"
    assert outcomes[0].url == relay.url, "the path may be a secret"


async def test_retries_carry_one_id_even_across_commands(releaser, relay):
    relay.faults = ["cut before saving", "cut after saving", "429 before saving"]
    with pytest.raises(Unclear):
        await releaser.release()
    assert await releaser.statuses() == ["unclear"]
    await releaser.release()
    assert (len(relay.writes), len(distinct(relay))) == (4, 1)


@pytest.mark.parametrize("fault", ["hold before saving", "hold after saving"])
async def test_the_retry_after_kill_9_carries_the_same_id(releaser, relay, fault):
    relay.faults = [fault]
    await kill_when_held(relay)
    await releaser.release()
    assert (len(relay.writes), len(distinct(relay))) == (2, 1)


async def test_a_receiver_that_is_gone_is_not_asked_again(releaser, relay):
    relay.faults = ["410 before saving"]
    with pytest.raises(ReleaseFailed, match="410"):
        await releaser.release()
    assert (len(relay.writes), await releaser.statuses()) == (1, ["failed"])


async def test_a_redirect_is_not_followed(database_url, monkeypatch, relay):
    with serve(lambda _: httpx.Response(307, headers={"location": relay.url})) as url:
        async with open_releaser(monkeypatch, "webhook", url, WEBHOOK_SECRET) as releaser:
            with pytest.raises(ReleaseFailed, match="redirects"):
                await releaser.release()
    assert relay.writes == []


@pytest.mark.parametrize("secret", ["", "my pass phrase!", "whsec_", "whsec_abcde"])
async def test_a_secret_that_cannot_sign_sends_nothing(releaser, relay, monkeypatch, secret):
    monkeypatch.setenv("SITE_SECRET", secret)
    with pytest.raises(BadSettings):
        await releaser.release()
    assert relay.writes == []


async def test_a_notice_goes_only_where_asked_and_never_fails_the_run(
    releaser, relay, receiver, caplog
):
    run = await runs.get(releaser.service, EDITOR, "first")
    hook = {"url": relay.url, "secret_env": "SITE_SECRET"}
    await notify(None, run)
    await notify(NotifySettings(**hook, events=["failed"]), run)
    assert relay.writes == []

    relay.faults = ["cut before saving"]
    await notify(NotifySettings(**hook), run)
    [(_, message)] = receiver.messages
    assert (message["type"], message["data"]["run_id"]) == ("run.published", "first")
    assert len(distinct(relay)) == 1

    relay.faults = ["500 before saving"] * 3
    await notify(NotifySettings(**hook), run)
    assert "notice about run first was not delivered" in caplog.text
