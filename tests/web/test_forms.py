import io
import re
from html import unescape

import pytest
from PIL import Image

from langgraph_app.service import collections, results, runs
from tests.service.callers import acting
from tests.web import fernway

GOOD = {"topic": "Rooftop beekeeping", "template": "blog-post", "tier": "standard"}


def errors_in(answer):
    found = re.findall(r'<div id="(\w+)-help">\s*<p class="error">(.*?)</p>', answer.text, re.S)
    return {name: unescape(message) for name, message in found}


def run_id_of(answer):
    assert answer.status_code == 303, errors_in(answer)
    return answer.headers["location"].rpartition("/")[2]


@pytest.mark.parametrize(
    ("fields", "name", "words"),
    [
        ({"topic": " "}, "topic", "Fill this in"),
        ({"topic": "x" * 1001}, "topic", "1,000 characters"),
        ({"words": "many"}, "words", "whole number"),
        ({"words": "3"}, "words", "20 or more"),
        ({"words": "900", "platform": "x"}, "words", "cannot fit"),
        ({"language": "Elvish"}, "language", "not a known language"),
        ({"template": "sonnet"}, "template", "no template named"),
        ({"template": "press-release"}, "inputs", "organization"),
        ({"template": "press-release", "details": "It opens."}, "inputs", "organization"),
        ({"template": "white-paper", "tier": "quick", "collections": "x"}, "tier", "Choose"),
        ({"template": "white-paper"}, "files", "needs sources"),
        ({"collection": "Bees"}, "collection", "Add the files"),
        ({"translating": "yes"}, "language", "which language"),
        ({"kept": "collection:uploads/0123456789abcdef/a.md"}, "sources", "uploads"),
        ({"sources": "notes/hives.md"}, "sources", "https://"),
        ({"kept": "notes/hives.md"}, "sources", "path on the server"),
    ],
)
async def test_each_mistake_stands_beside_its_field(service, operator, person, fields, name, words):
    answer = await (await person("writer")).send_form("/new", "/new", **GOOD | fields)
    errors = errors_in(answer)
    assert (answer.status_code, list(errors)) == (422, [name])
    assert words in errors[name] and not re.search("--|copydesk|abcdef", errors[name])
    assert not (await runs.list_runs(service, operator)).runs


async def test_a_bad_file_is_named_and_the_good_ones_are_kept(
    service, operator, person, hive_notes
):
    writer = await person("writer")
    files = [("files", ("hives.md", hive_notes.read_bytes())), ("files", ("scan.pdf", b"no PDF"))]
    refused = await writer.send_form("/new", "/new", files, **GOOD, details="Keep it <b>calm</b>")
    assert errors_in(refused)["files"].startswith("scan.pdf")
    assert "Keep it &lt;b&gt;calm" in refused.text

    (kept,) = re.findall(r'name="kept" value="([^"]+)" checked', refused.text)
    started = await writer.send_form("/new", "/new", **GOOD, kept=kept, words="1,200 words")
    brief, _ = await runs.inputs(service, operator, run_id_of(started))
    assert (brief.sources, brief.words) == ((kept,), 1200)


async def test_a_file_sent_again_replaces_the_old_one_and_can_be_kept_and_reused(
    service, operator, person, hive_notes
):
    writer, old = await person("writer"), hive_notes.read_bytes()
    await writer.send_form("/new", "/new", [("files", ("hives.md", old))], **GOOD | {"topic": ""})
    (first,) = re.findall(r'name="kept" value="([^"]+)" checked', (await writer.get("/new")).text)
    files = [("files", ("hives.md", old.replace(b"310", b"320")))]
    started = await writer.send_form("/new", "/new", files, **GOOD, kept=first, collection="Bees")
    (second,) = (await runs.inputs(service, operator, run_id_of(started)))[0].sources
    assert second != first
    assert await collections.list_files(*acting(service.database, "default"), "Bees") == [
        "hives.md"
    ]
    assert re.findall(r'name="kept" value="([^"]+)">', (await writer.get("/new")).text) == [second]


async def test_a_published_article_starts_others(service, operator, person, write_run, finish):
    writer, page = (
        await person("writer"),
        f"/runs/{(await write_run(keep_out=['Oak Lane'])).run_id}",
    )
    for how, name, template in (
        ("sources", "hives.md", "blog-post"),
        ("social-post", "rooftop-beekeeping.md", "social-post"),
        ("translation", "rooftop-beekeeping.md", "blog-post"),
    ):
        shown = (await writer.send_form(page, f"{page}/reuse?how={how}")).text
        (kept,) = re.findall(r'name="kept" value="([^"]+)" checked', shown)
        assert kept.endswith(name) and re.search(f'value="{template}"[^>]* selected', shown)
        assert "Oak Lane</textarea>" in shown and ("Translate into" in shown) == (
            how == "translation"
        )
        if how != "translation":
            started = await writer.send_form("/new", "/new", **GOOD, kept=kept, words="100")
            record = await results.publication(
                service, operator, (await finish(run_id_of(started))).run_id
            )
            assert [(source.name, source.folder) for source in record.record.sources] == [
                (name, "")
            ]


async def test_only_the_chosen_templates_inputs_are_taken(service, operator, person):
    typed = {"input.press-release.organization": "Alder Street", "input.case-study.customer": "X"}
    fields = GOOD | typed | {"template": "press-release", "details": "It opens a roof."}
    started = await (await person()).send_form("/new", "/new", **fields, disclosures="A, b.\r\nC.")
    brief, _ = await runs.inputs(service, operator, run_id_of(started))
    assert (brief.inputs, brief.disclosures) == ({"organization": "Alder Street"}, ("A, b.", "C."))


async def test_a_form_sent_twice_starts_one_run(person):
    writer = await person("writer")
    form = await writer.hidden("/new") | GOOD
    once, twice = [run_id_of(await writer.post("/new", data=form)) for _ in range(2)]
    changed = run_id_of(await writer.post("/new", data=form | {"topic": "Honey"}))
    assert once == twice != changed


async def test_an_earlier_brief_fills_the_form_without_the_servers_paths(person, waiting):
    shown = await (await person()).get(f"/new?like={waiting}")
    assert 'value="What Fernway Grocers learned' in shown.text
    assert 'value="premium" checked' in shown.text
    assert "examples" not in shown.text and "Add them here again" in errors_in(shown)["files"]


async def test_a_landing_pages_mistakes_stand_beside_their_fields(service, operator, person):
    picture, writer = io.BytesIO(), await person("writer")
    Image.new("RGB", (40, 30)).save(picture, "PNG")
    good, bad = ("images", ("green-van.png", picture.getvalue())), ("images", ("a.png", b"text"))
    typed = {"description": fernway.BUSINESS, "domains": "not a host", "language": "Elvish"}
    errors = errors_in(await writer.send_form("/new-page", "/new-page", [good, bad], **typed))
    assert sorted(errors) == ["domains", "images", "language"]
    assert "a.png is not an image" in errors["images"]

    started = await writer.send_form("/new-page", "/new-page", [good], description=fernway.BUSINESS)
    brief, _ = await runs.inputs(service, operator, run_id_of(started))
    assert [image.alt for image in brief.images] == ["Green van"]
    assert "weekly vegetable box" in (await writer.get(f"/new-page?like={run_id_of(started)}")).text
