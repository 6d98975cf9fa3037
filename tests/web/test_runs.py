"""Deciding, failing and publishing, over HTTP."""

import asyncio
import io
import json
import re
import zipfile
from html import unescape

import pytest

from langgraph_app.core.types import sha256
from langgraph_app.service import executor, results, reviews, runs, statistics, versions
from langgraph_app.service.wiring import open_service
from tests.fixtures.serving import HIVE_NOTES
from tests.research.samples import pdf
from tests.web import fernway


def note_on(page, label):
    return re.search(rf'data-name="([^"]+)"[^>]*aria-label="{label}"', page.text)[1]


async def test_of_two_reviewers_one_wins_and_the_other_keeps_their_notes(person, waiting, finish):
    people, page = [await person(name=name) for name in ("Rae", "Sol")], f"/runs/{waiting}"
    form = await people[0].hidden(page) | {"action": "reject"}
    forms = [form | await who.hidden("/") | {"notes": f"Note {n}"} for n, who in enumerate(people)]
    answers = await asyncio.gather(
        *(who.post(f"{page}/review", data=data) for who, data in zip(people, forms, strict=True))
    )
    assert sorted(answer.status_code for answer in answers) == [303, 409]
    lost = next(n for n, answer in enumerate(answers) if answer.status_code == 409)
    assert "Someone else decided first" in answers[lost].text
    assert f"<b>{('Sol', 'Rae')[lost]}</b> rejected" in answers[lost].text
    await finish(waiting)
    kept = [re.findall(r"Note \d(?=</textarea>)", (await who.get(page)).text) for who in people]
    assert (kept[lost], kept[1 - lost]) == ([f"Note {lost}"], [])


async def test_a_stale_page_cannot_approve_or_edit_the_next_round(person, waiting, finish):
    slow, quick, page = await person(name="Rae"), await person(name="Sol"), f"/runs/{waiting}"
    stale = await slow.hidden(page)
    await quick.send_form(page, f"{page}/review", action="reject", notes="Tighten it.")
    await finish(waiting)
    assert (
        await slow.post(f"{page}/review", data=stale | {"action": "approve"})
    ).status_code == 409
    late = await slow.post(
        f"{page}/edit", data=stale | {f"edit.{stale['text_sha256']}.body": "Mine."}
    )
    assert late.status_code == 409 and "Mine.</textarea>" in late.text
    assert "Mine.</textarea>" in (await slow.get(f"{page}/edit")).text
    assert "Mine." not in (await quick.get(f"{page}/edit")).text
    assert (await finish(waiting)).review.number == 2


async def test_a_refused_decision_or_edit_loses_nothing(service, operator, person, waiting):
    reviewer, page = await person(), f"/runs/{waiting}"
    for action, words in {
        "reject": "Say what",
        "edit": "Nothing has",
        "bless": "not valid",
    }.items():
        answer = await reviewer.send_form(page, f"{page}/review", action=action)
        assert answer.status_code == 422 and words in answer.text
    answer = await reviewer.send_form(page, f"{page}/review", action="edit", notes="Mind")
    assert "Mind</textarea>" in answer.text

    body = f"edit.{(await reviewer.hidden(page))['text_sha256']}.body"
    answer = await reviewer.send_form(page, f"{page}/edit", **{body: "## **Mine**"})
    assert "cannot hold bold" in answer.text and "## **Mine**</textarea>" in answer.text
    assert (await runs.get(service, operator, waiting)).review.number == 1


async def test_an_unsent_note_follows_its_section(service, operator, person, waiting, finish):
    reviewer, page = await person(), f"/runs/{waiting}"
    note = {note_on(await reviewer.get(page), "Note on section 2"): "Tighten it."}
    await reviewer.send_form(page, f"{page}/unsent", **note)
    text = (await versions.manuscript(service, operator, waiting)).markdown
    added = "## First\n\nAsk your drivers.\n\n## Cheaper to run"
    await versions.edit(service, operator, waiting, text.replace("## Cheaper by the mile", added))
    await finish(waiting)
    await reviewer.send_form(page, f"{page}/review", action="reject", **note)
    (comment,) = (await reviews.history(service, operator, waiting))[-1].decision.comments
    assert (comment.section, comment.text) == (2, "Tighten it.")


async def test_downloads_are_named_readable_and_without_the_record(person, write_run):
    run, reader = await write_run(), await person("writer")
    page = f"/runs/{run.run_id}"
    record = json.loads((await reader.get(f"{page}/assurance.json")).text)
    assert sha256((await reader.get(f"{page}/export?format=md")).text) == record["text_sha256"]
    assert record["text_sha256"] in (await reader.get(f"{page}/record")).text

    links = re.findall(r'href="/desk([^"]*/export[^"]*)"', (await reader.get(page)).text)
    files = [await reader.get(unescape(link)) for link in links]
    assert [file.headers["content-disposition"] for file in files] == [
        f'attachment; filename="rooftop-beekeeping.{suffix}"'
        for suffix in ("docx", "pdf", "html", "html", "md", "zip")
    ]
    entries = zipfile.ZipFile(io.BytesIO(files[-1].content)).infolist()
    assert {entry.filename: entry.external_attr >> 16 & 0o777 for entry in entries} == {
        "article.md": 0o644,
        "assurance.json": 0o644,
    }


async def test_a_figure_is_downloaded_with_the_markdown_and_stays_where_a_person_puts_it(
    service, operator, simulator, person, write_run, finish, hive_notes, tmp_path
):
    (table := tmp_path / "yield.csv").write_text("Hive,Kilograms\nNorth,120\nSouth,110\nEast,80\n")
    chart = {"sql": "select * from t1", "kind": "bar", "title": "Kilograms by hive", "section": 1}
    simulator.script.on("planner", change=lambda reply: {"plan": reply["plan"] | {"chart": chart}})
    run, reader = await write_run(sources=(str(hive_notes), str(table))), await person("writer")
    text = (await versions.manuscript(service, operator, run.run_id)).markdown
    figure = re.search(r"!\[.*\n\n", text)[0]
    moved = text.replace(figure, "").replace(
        "\n# Rooftop beekeeping\n\n", f"\n# Rooftop beekeeping\n\n{figure}"
    )
    run = await finish((await versions.edit(service, operator, run.run_id, moved)).run_id)

    answer = await reader.get(f"/runs/{run.run_id}/export?format=md")
    assert "rooftop-beekeeping-v2.zip" in answer.headers["content-disposition"]
    archive = zipfile.ZipFile(io.BytesIO(answer.content))
    assert [name.rpartition(".")[2] for name in archive.namelist()] == ["md", "png"]
    markdown = archive.read("article.md").decode()
    assert markdown.count("![") == 1 and f"beekeeping\n\n{figure}" in markdown


async def test_a_revision_is_a_version_that_shows_its_changes(person, waiting, finish):
    reviewer, page = await person(), f"/runs/{waiting}"
    await reviewer.send_form(page, f"{page}/review", action="approve")
    await finish(waiting)
    refused = await reviewer.send_form(page, f"{page}/revise", section="9", notes="Keep me")
    assert "There is no section 9" in refused.text and "Keep me</textarea>" in refused.text

    started = await reviewer.send_form(page, f"{page}/revise", notes="Tighten it.")
    second = await finish(started.headers["location"].rpartition("/")[2])
    shown = (await reviewer.get(f"/runs/{second.run_id}")).text
    assert "1 change since the published version" in shown
    assert f"<ins>{fernway.TIGHTER}</ins>" in shown
    assert f'{second.run_id}">Version 2' in (await reviewer.get(page)).text
    backwards = (await reviewer.get(f"{page}/compare?old=2&new=1")).text
    assert f"<del>{fernway.TIGHTER}</del>" in backwards and ">Tighten it.</q>" in backwards

    refused = await reviewer.send_form(page, f"{page}/revise", notes="Again.")
    assert "Version 2 is under way" in refused.text and "--" not in refused.text


async def test_a_release_that_fails_says_why_and_one_repeated_sends_once(person, write_run):
    reviewer, page = await person(), f"/runs/{(await write_run()).run_id}"
    refused = await reviewer.send_form(page, f"{page}/release", to="moon")
    assert refused.status_code == 404 and "There is no target" in refused.text
    sent = [await reviewer.send_form(page, f"{page}/release", to="site") for _ in range(2)]
    assert [answer.headers["location"].partition("=")[2] for answer in sent] == [
        "sent",
        "sent_before",
    ]


async def test_a_failure_shows_its_cause_and_draft_and_can_be_resumed(
    service, operator, simulator, person, write_run, finish
):
    simulator.script.fault("bad_key", "editor", times=None)
    run, writer = await write_run(), await person("writer")
    page = f"/runs/{run.run_id}"
    shown = unescape((await writer.get(page)).text)
    draft = (await results.last_state(service, operator, run.run_id)).draft.document
    assert "variable" in run.error.message and "variable" not in shown and "was refused" in shown
    assert "Last draft: not published" in shown
    assert draft.sections[1].sentences[0].text in shown
    assert 'class="failed" data-stage="editor"' in shown and "for admins" not in shown
    assert (await writer.get(f"{page}/export?format=md")).status_code == 409
    assert run.run_id in (await writer.get("/stages")).text

    simulator.script.rules.clear()
    await writer.send_form(page, f"{page}/resume")
    assert (await finish(run.run_id)).status == "published"


@pytest.mark.parametrize("model", ["openai:gpt-4o", "openai:simulated"])
async def test_a_stopped_run_shows_what_it_spent_and_stages_counts_it(
    monkeypatch, database_url, operator, simulator, hive_brief, model
):
    monkeypatch.setenv("COPYDESK_MODEL", model)
    simulator.script.fault("stall", "writer")
    async with open_service(database_url) as service:
        run = await runs.create(service, operator, hive_brief())
        driver = asyncio.create_task(executor.execute(service, run.run_id))
        async for _, event in runs.events(service, operator, run.run_id):
            if event.kind == "draft_text":
                await runs.cancel(service, operator, run.run_id)
        await driver
        cost = (await runs.get(service, operator, run.run_id)).cost
        stages = {each.stage: each for each in await statistics.by_stage(service, operator)}
        outcomes = await statistics.outcomes(service, operator, 1)
    assert cost.calls == 2 == sum(stage.calls for stage in stages.values())
    assert cost.dollars == pytest.approx(sum(stage.dollars for stage in stages.values()))
    assert stages["planner"].visits == 1 and stages["writer"].tokens > 0
    assert stages["writer"].unpriced == (model == "openai:simulated") == (not cost.dollars)
    assert (outcomes.runs, outcomes.stopped, outcomes.failed) == (1, 1, 0)


async def test_stages_counts_no_refused_call_as_spent_and_no_failed_retry_as_repaired(
    service, operator, simulator, person, write_run
):
    await write_run()
    before = await statistics.by_stage(service, operator)
    simulator.script.fault("broken_json", "planner")
    simulator.script.fault("quota", "planner", times=None)
    assert (await write_run()).error.kind == "quota_spent"
    simulator.script.rules[0].times = 0
    refused = await write_run()
    after = await statistics.by_stage(service, operator)
    assert (refused.cost.calls, refused.cost.tokens) == (1, 0)
    assert (after[0].repairs, after[0].failures) == (before[0].repairs, 2)
    shown = (await (await person()).get("/stages")).text
    assert "<dd>67%</dd>" in shown and "<dd>no price set</dd>" in shown and "$0.00" not in shown
    assert not re.search(r"Planner</td>\s*<td><span class=.pill repaired", shown)


async def test_a_quick_run_shows_the_stages_that_it_skipped(person, write_run):
    run = await write_run(tier="quick")
    shown = (await (await person()).get(f"/runs/{run.run_id}/record")).text
    skipped = re.findall(r'class="skipped" data-stage="(\w+)"', shown)
    assert skipped == ["editor", "seo", "human_review"]


async def test_the_library_searches_filters_and_pages(service, operator, person, hive_brief):
    for n in range(52):
        last = await runs.create(
            service, operator, hive_brief(topic=f"Hive number{n}x", sources=())
        )
    reader = await person("writer")
    await reader.send_form("/", f"/runs/{last.run_id}/cancel")

    async def titles(path):
        return re.findall(r">Hive (\w+)</a>", (await reader.get(path)).text)

    older = re.search(r'rel="next" href="/desk([^"]+)"', (await reader.get("/")).text)[1]
    assert await titles(unescape(older)) == ["number1x", "number0x"]
    assert await titles("/?search=NUMBER17") == ["number17x"]
    assert "status=queued" in (await reader.get("/")).text
    assert await titles("/?status=cancelled") == ["number51x"]
    assert "This run was stopped" in (await reader.get(f"/runs/{last.run_id}")).text


async def test_a_run_is_deleted_after_a_confirmation(person, write_run):
    admin, page = await person(role="admin"), f"/runs/{(await write_run()).run_id}"
    assert "Delete for good" in (await admin.get(f"{page}/delete")).text
    assert (await admin.send_form(f"{page}/delete", f"{page}/delete")).status_code == 303
    assert (await admin.get(page)).status_code == 404


async def test_a_file_sent_again_with_notes_replaces_the_old_figures(
    service, operator, person, write_run, finish, hive_notes, planner_keeps_all
):
    reviewer, first = await person(), await write_run(words=300)
    page, files = (
        f"/runs/{first.run_id}",
        [("files", ("hives.md", hive_notes.read_bytes().replace(b"310", b"325")))],
    )
    assert "310" in (await results.publication(service, operator, first.run_id)).text
    started = await reviewer.send_form(page, f"{page}/revise", files, notes="Use the new figures.")
    second = await finish(started.headers["location"].rpartition("/")[2])
    published = await results.publication(service, operator, second.run_id)
    assert "325" in published.text and "310" not in published.text
    assert len(published.record.sources) == 1


@pytest.fixture
def planner_keeps_all(simulator):
    """A planner that would change nothing in a draft."""

    def keep(reply):
        sections = [one | {"keep": "was" in one} for one in reply["plan"]["sections"]]
        return {"plan": reply["plan"] | {"sections": sections}}

    simulator.script.on("planner", change=keep)


async def test_a_claim_opens_its_pdf_at_the_page(person, finish):
    lines = [line for line in HIVE_NOTES.splitlines() if line.endswith(".")][1:]
    data = pdf(
        *(
            [(20, 700 - 14 * n, 6, line) for n, line in enumerate(part)]
            for part in (lines[:3], lines[3:])
        )
    )
    writer, brief = await person("writer"), {"topic": "Rooftop beekeeping", "words": "150"}
    started = await writer.send_form("/new", "/new", [("files", ("hives.pdf", data))], **brief)
    run = await finish(started.headers["location"].rpartition("/")[2])
    shown = (await writer.get(f"/runs/{run.run_id}")).text
    file = await writer.get(re.search(r'href="/desk([^"]+)#page=2\b', shown)[1])
    assert (file.content, file.headers["content-type"]) == (data, "application/pdf")
    assert file.headers["content-disposition"] == 'inline; filename="hives.pdf"'
    assert (await writer.get(f"/runs/{run.run_id}/sources/{'0' * 64}")).status_code == 404
