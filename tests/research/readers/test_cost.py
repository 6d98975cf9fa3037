"""A costly file is refused early, a stranger's is parsed apart, and none is parsed twice."""

import json
import time

import pytest
from markdown_it import MarkdownIt

from langgraph_app.article.brief import Brief
from langgraph_app.core.concurrency import WORKSPACE
from langgraph_app.research import readers, uploads
from langgraph_app.research.readers import UnreadableFile, read_bytes
from langgraph_app.research.settings import ResearchSettings
from langgraph_app.service import collections, sources
from tests.research.samples import BEES, pdf, xlsx
from tests.service.callers import acting

SETTINGS = ResearchSettings()


def forbid_parsing(monkeypatch):
    monkeypatch.setattr(readers, "_parse", lambda *_: pytest.fail("It was parsed here."))


def test_a_vast_markdown_table_is_refused_before_it_is_parsed(monkeypatch):
    monkeypatch.setattr(MarkdownIt, "parse", lambda *_: pytest.fail("It was parsed."))
    with pytest.raises(UnreadableFile, match="save its tables as CSV"):
        read_bytes("a.md", b"a|b\n-|-\n" + b"1|2\n" * 200_000)


def _far_apart(book):
    for row in range(1, 200):
        book.active.cell(row, 16_000, 1)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", lambda: b"<table>" + b"<tr><td colspan=999 rowspan=999>1" * 999),
        ("a.xlsx", lambda: xlsx(_far_apart)),
    ],
)
def test_a_small_file_cannot_make_a_vast_table(name, content):
    with pytest.raises(UnreadableFile, match="2 million cells"):
        read_bytes(name, content())


def test_an_upload_is_parsed_in_another_process_to_the_same_reading(monkeypatch):
    data = pdf([(50, 700, 10, "The mill has 14 hives.")])
    expected = read_bytes("a.pdf", data)
    readers.forget()
    forbid_parsing(monkeypatch)
    assert uploads.Uploads().read("a.pdf", data) == expected


@pytest.mark.parametrize(
    ("limits", "message"),
    [({"MAX_MEMORY_MB": 5}, "over 5 MB"), ({"MAX_SECONDS": 0}, "over 0 seconds"), ({}, "broken")],
)
def test_an_upload_past_a_limit_or_broken_is_refused_with_the_cause(monkeypatch, limits, message):
    for name, value in limits.items():
        monkeypatch.setattr(uploads, name, value)
    with pytest.raises(UnreadableFile, match=f"a.docx .*{message}"):
        uploads.Uploads().read("a.docx", b"not an archive")


async def test_a_stored_file_is_not_parsed_again_by_another_process(
    database, tmp_path, monkeypatch
):
    (tmp_path / "bees.md").write_text(BEES)
    brief = Brief(topic="Bees", sources=(str(tmp_path / "bees.md"),))
    await sources.snapshot_sources(*acting(database, "a"), brief)
    readers.forget()
    forbid_parsing(monkeypatch)
    monkeypatch.setattr(collections, "parse_upload", lambda *_: pytest.fail("It was parsed apart."))
    [document] = (await sources.read_sources(database, brief, SETTINGS)).documents
    assert document.source.title == "Keeping bees on city roofs"
    assert await collections.upload(*acting(database, "b"), "copy.md", BEES.encode())


async def test_a_refused_upload_goes_by_the_name_that_its_sender_gave(database):
    with pytest.raises(UnreadableFile, match=r"^notes\.pdf is broken"):
        await collections.upload(*acting(database, "a"), "notes.pdf", b"%PDF")


def test_the_files_of_one_request_share_a_limit(monkeypatch):
    monkeypatch.setattr(uploads, "MAX_HELD_MB", 0.001)
    request = uploads.Uploads()
    assert request.read("a.md", BEES.encode()).title
    with pytest.raises(UnreadableFile, match=r"b\.md takes this request's sources past"):
        request.read("b.md", BEES.encode())


def parser_after(name, text, workspace="a"):
    token = WORKSPACE.set(workspace)
    try:
        assert json.loads(uploads.parse_upload(name, text.encode())[0])["title"]
    finally:
        WORKSPACE.reset(token)
    return [*uploads._idle][-1].process


def test_a_parser_serves_one_workspace_until_it_dies_or_idles(monkeypatch):
    monkeypatch.setattr(uploads, "_IDLE_SECONDS", 60)
    monkeypatch.setattr(uploads, "_idle", {})
    first = parser_after("a.md", BEES)
    assert parser_after("b.md", f"{BEES}\n\nMore.") == first
    second = parser_after("a.md", BEES, "b")
    assert second != first and not first.is_running()
    second.kill()
    second.wait(10)
    monkeypatch.setattr(uploads, "_IDLE_SECONDS", 0.5)
    third, deadline = parser_after("a.md", BEES, "b"), time.monotonic() + 30
    while third.is_running():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize(
    ("limit", "told"), [("MAX_MEMORY_MB", "0 MB"), ("MAX_SECONDS", "0 seconds")]
)
def test_a_file_past_a_limit_is_refused_and_the_next_is_read(monkeypatch, limit, told):
    with monkeypatch.context() as patch, pytest.raises(UnreadableFile, match=f"takes over {told}"):
        patch.setattr(uploads, limit, 0)
        uploads.parse_upload("long.md", BEES.encode() * 2000)
    with pytest.raises(UnreadableFile, match="is broken"):
        uploads.parse_upload("notes.pdf", b"%PDF")
    assert parser_after("a.md", BEES, WORKSPACE.get())


def test_a_second_request_with_the_same_file_parses_nothing(monkeypatch):
    data = f"{BEES}\n\nSent twice.".encode()
    first = uploads.Uploads().read("a.md", data)
    monkeypatch.setattr(uploads, "parse_upload", lambda *_: pytest.fail("It was parsed again."))
    assert uploads.Uploads().read("a.md", data) is first
