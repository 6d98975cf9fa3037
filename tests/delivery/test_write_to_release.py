"""From a brief to a blog, by the commands."""

import json

import docx
import pypdfium2
import pytest
from click.testing import CliRunner

from langgraph_app.cli.main import main
from langgraph_app.service.settings import settings_file
from tests.delivery.blogs import GhostBlog
from tests.delivery.servers import WEBHOOK_SECRET, GhostStandIn, Receiver, serve


@pytest.fixture
def site(database_url, simulator, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BLOG", GhostStandIn.secret)
    monkeypatch.setenv("HOOK", WEBHOOK_SECRET)
    with serve(GhostStandIn()) as blog, serve(operators := Receiver()) as hook:
        settings_file().write_text(
            f"[targets.blog]\nkind = 'ghost'\nurl = '{blog}'\nsecret_env = 'BLOG'\n"
            f"[notify]\nurl = '{hook}'\nsecret_env = 'HOOK'\n"
        )
        yield GhostBlog(blog, GhostStandIn.secret), operators


def run(*arguments, code=0):
    result = CliRunner().invoke(main, [*map(str, arguments), "--json"], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return json.loads(result.stdout)


def notices(operators):
    return [(message["type"], message["data"]["run_id"]) for _, message in operators.messages]


def test_a_reviewed_article_and_its_revision_are_one_post(site, apiary):
    blog, operators = site
    brief = ["Beekeeping at Orla Honey", "--source", apiary, "--words", 200, "--tier", "premium"]
    run("write", *brief, "--run-id", "one", code=3)
    assert run("release", "one", "--to", "blog", code=1)["error"]["kind"] == "conflict"
    run("review", "one", "--approve")
    assert run("release", "one", "--to", "nowhere", code=2)["error"]["kind"] == "not_found"
    assert blog.posts() == []

    first = run("release", "one", "--to", "blog", "--live")
    run("revise", "one", "--section", 2, "Say it more plainly.", "--run-id", "two", code=3)
    run("review", "two", "--approve")
    assert run("release", "two", "--to", "blog", code=1)["error"]["kind"] == "post_is_live"
    assert run("revise", "one", "Again.", code=1)["error"]["kind"] == "older_version"
    second = run("release", "two", "--to", "blog", "--live")
    assert (second["version"], second["url"], second["state"]) == (2, first["url"], "live")
    assert len(blog.posts()) == 1

    shown = run("show", "two")
    assert shown["status"] == "published"
    assert [release["url"] for release in shown["releases"]] == [first["url"]]
    assert notices(operators) == [
        (f"run.{status}", run_id)
        for run_id in ("one", "two")
        for status in ("awaiting_review", "published")
    ]


def test_operators_hear_of_a_failure_but_not_of_its_text(site, apiary, simulator):
    _, operators = site
    simulator.script.fault("refusal", times=100)
    failed = run("write", "Beekeeping at Orla Honey", "--source", apiary, "--run-id", "one", code=1)
    [(_, notice)] = operators.messages
    assert notice["type"] == "run.failed" and "Orla" not in str(notice)
    assert notice["data"]["error"]["kind"] == failed["error"]["kind"]


def test_the_author_in_the_settings_reaches_the_pdf_and_the_docx(site, apiary):
    settings_file().write_text("author = 'Orla Honey'")
    formats = ["--format", "pdf", "--format", "docx", "--out", "out"]
    run("write", "Beekeeping at Orla Honey", "--source", apiary, "--words", 200, *formats)
    assert pypdfium2.PdfDocument("out/article.pdf").get_metadata_value("Author") == "Orla Honey"
    assert docx.Document("out/article.docx").core_properties.author == "Orla Honey"
