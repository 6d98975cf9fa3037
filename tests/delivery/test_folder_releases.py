import asyncio
import signal
from datetime import date

import pytest
import yaml

from langgraph_app.article.document import Section
from langgraph_app.core.errors import Conflict
from langgraph_app.delivery.exports.published import png_of
from langgraph_app.delivery.release.payload import EditedAtTarget, ReleaseFailed
from tests.delivery import samples
from tests.delivery.releases import open_releaser, start_release
from tests.delivery.samples import block, published, said

DIE_AT = """
import os, pathlib
move = pathlib.Path.{0}
def dying(source, target):
    if {1}:
        move(source, target)
    os.kill(os.getpid(), 9)
pathlib.Path.{0} = dying
"""


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "content" / "posts"


@pytest.fixture
async def releaser(database_url, monkeypatch, folder):
    async with open_releaser(
        monkeypatch, "folder", folder, more="link_base = '/posts/'"
    ) as releaser:
        yield releaser


def visible(folder):
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return sorted(str(path) for path in paths if "/." not in f"/{path}")


def body_of(publication):
    """All that passed the gate, after the title."""
    return publication.text.split(f"# {publication.record.article.document.title}\n", 1)[1]


@pytest.mark.parametrize("seo", [samples.SEO.model_copy(update={"date": "2026-03-01"}), None])
async def test_the_front_matter_has_the_title_and_dates_that_sites_need(releaser, folder, seo):
    title = 'Why: "stored" #power pays'
    publication = await releaser.publish("other", title=title, seo=seo)
    await releaser.release("other")
    [page] = folder.glob("*/index.md")
    _, front, body = page.read_text().split("---\n", 2)
    day = date(2026, 3, 1 if seo else 4)
    expected = {"title": title, "description": "", "date": day, "pubDate": day}
    if seo:
        expected |= {"description": seo.description, "metaTitle": seo.title, "slug": seo.slug}
        expected |= {"keywords": list(seo.keywords)}
    assert yaml.safe_load(front) == expected
    assert body == body_of(publication)


async def test_a_bundle_that_holds_the_plain_article_is_no_outside_edit(releaser, folder):
    """That is what the first release of Copydesk wrote."""
    older = await releaser.publish("older")
    await releaser.release("older")
    page = folder / "harbour-batteries/index.md"
    page.write_text(older.text)
    second = await releaser.publish("second", parent="older", ending="Begin at the quay.")
    await releaser.release("second")
    assert page.read_text().endswith(body_of(second))


async def test_the_bundle_is_the_text_and_its_figures(releaser, folder):
    second = await releaser.publish("second", parent="first", north=50, ending="Begin at the quay.")
    assert (await releaser.release()).url == "/posts/harbour-batteries/"
    assert not (await releaser.release(live=True)).sent
    await releaser.release("second")
    assert visible(folder) == ["harbour-batteries/figure-1.png", "harbour-batteries/index.md"]
    bundle = folder / "harbour-batteries"
    assert (bundle / "index.md").read_text().endswith(body_of(second))
    assert (bundle / "figure-1.png").read_bytes() == png_of(samples.figure(50).image)


async def test_a_new_version_follows_a_renamed_bundle_and_removes_only_its_own_files(
    releaser, folder
):
    await releaser.release()
    bundle = (folder / "harbour-batteries").rename(folder / "renamed")
    (bundle / "cover.png").write_bytes(b"theirs")
    bare = published(Section(blocks=(block("paragraph", said("No figure now.")),)), title="New")
    await releaser.publish("second", parent="first", publication=bare)
    await releaser.release("second")
    assert visible(folder) == ["renamed/cover.png", "renamed/index.md"]
    assert (bundle / "index.md").read_text().endswith("---\n\nNo figure now.\n")


@pytest.mark.parametrize(("name", "shown"), [("index.md", "+ Mine."), ("figure-1.png", "picture")])
async def test_a_persons_edit_in_the_folder_survives(releaser, folder, name, shown):
    await releaser.release()
    file = folder / "harbour-batteries" / name
    file.write_bytes(theirs := file.read_bytes() + b"Mine.\n")
    await releaser.publish("second", parent="first", north=50, ending="Begin at the quay.")
    with pytest.raises(EditedAtTarget) as refusal:
        await releaser.release("second")
    assert shown in str(refusal.value) and file.read_bytes() == theirs
    await releaser.release("second", overwrite=True)
    assert b"Mine." not in file.read_bytes()


async def test_other_line_endings_are_no_edit(releaser, folder):
    await releaser.release()
    page = folder / "harbour-batteries/index.md"
    page.write_bytes(page.read_bytes().replace(b"\n", b"\r\n"))
    await releaser.publish("second", parent="first", ending="Begin at the quay.")
    assert (await releaser.release("second")).sent


async def test_a_version_made_from_an_older_one_does_not_put_its_errors_back(releaser, folder):
    await releaser.publish("second", parent="first", ending="Corrected.")
    await releaser.publish("third", parent="first", north=50)
    await releaser.release("second")
    with pytest.raises(Conflict, match="version 3 was not made from it"):
        await releaser.release("third")
    assert "Corrected." in (folder / "harbour-batteries/index.md").read_text()
    assert (await releaser.release("third", overwrite=True)).sent


@pytest.mark.parametrize("theirs", ["harbour-batteries.md", "harbour-batteries/index.md"])
async def test_a_strangers_page_is_left_alone(releaser, folder, theirs):
    (folder / theirs).parent.mkdir(parents=True)
    (folder / theirs).write_text("Mine.")
    assert (await releaser.release()).url == "/posts/harbour-batteries-2/"
    assert (folder / theirs).read_text() == "Mine."


async def test_a_slug_cannot_leave_the_folder(releaser, folder):
    await releaser.publish("other", seo=samples.SEO.model_copy(update={"slug": "../../outside"}))
    await releaser.release("other")
    assert visible(folder.parent.parent)[-1] == "content/posts/outside/index.md"


@pytest.mark.parametrize("saved", [False, True])
async def test_kill_9_ends_with_one_post(releaser, folder, saved):
    second = await releaser.publish("second", parent="first", ending="Begin at the quay.")
    for run_id, move in [("first", "rename"), ("second", "replace")]:
        with start_release(run_id, "--to", "site", before=DIE_AT.format(move, saved)) as process:
            assert await asyncio.to_thread(process.wait) == -signal.SIGKILL, process.stderr.read()
        assert len(visible(folder)) == (2 if saved or run_id == "second" else 0)
        await releaser.release(run_id)
        assert [path.name for path in folder.iterdir()] == ["harbour-batteries"]
    assert (folder / "harbour-batteries/index.md").read_text().endswith(body_of(second))


async def test_many_at_once_send_once(releaser):
    outcomes = await asyncio.gather(*(releaser.release() for _ in range(15)))
    assert sum(outcome.sent for outcome in outcomes) == 1


async def test_a_folder_that_cannot_be_made_fails_and_can_be_retried(releaser, folder):
    folder.parent.write_text("A file is in the way.")
    with pytest.raises(ReleaseFailed, match="Cannot write to"):
        await releaser.release()
    assert await releaser.statuses() == ["failed"]
    folder.parent.unlink()
    assert (await releaser.release()).status == "released"
