"""A person's edits, notes and vouches, through the use cases, the API and the commands."""

import asyncio
from dataclasses import replace
from functools import partial

import pytest

from langgraph_app.audit.verify import verify
from langgraph_app.core.errors import BadInput, Conflict
from langgraph_app.core.review import Note
from langgraph_app.service import executor, results, reviews, runs, versions
from langgraph_app.service.access import Forbidden
from langgraph_app.service.wiring import open_service
from tests.web import fernway

MINE = "Ask your drivers before you decide."
ADVICE = "Here is what a small fleet can borrow."
WRONG = "The vans saved 93% in fuel."


class Editor:
    def __init__(self, service, caller, finish, folder):
        self.service, self.caller, self.finish, self.folder = service, caller, finish, folder

    async def write(self, **fields):
        run = await runs.create(self.service, self.caller, fernway.brief(**fields))
        return await self._settled(run)

    async def edit(self, *swaps):
        text = (await versions.manuscript(self.service, self.caller, self.run.run_id)).markdown
        for old, new in zip(swaps[::2], swaps[1::2], strict=True):
            assert old in text
            text = text.replace(old, new)
        return await self._settled(
            await versions.edit(self.service, self.caller, self.run.run_id, text)
        )

    async def decide(self, action, **fields):
        run, shown = self.run, self.run.review
        made = reviews.decision_of(
            self.caller, action=action, text_sha256=shown.text_sha256, **fields
        )
        return await self._settled(
            await reviews.decide(self.service, self.caller, run.run_id, shown.number, made)
        )

    async def revise(self, instruction="", **more):
        run = await versions.revise(
            self.service, self.caller, self.run.run_id, None, instruction, **more
        )
        return await self._settled(run)

    async def _settled(self, run):
        """What waits for review, or else what was published, once its export has been verified."""
        self.run = await self.finish(run.run_id)
        assert not self.run.error
        if self.run.review:
            return (await reviews.waiting(self.service, self.caller, run.run_id)).request
        for name, data in (await results.files(self.service, self.caller, run.run_id)).items():
            (self.folder / name).write_bytes(data)
        assert verify(self.folder).problems == ()
        return await results.publication(self.service, self.caller, run.run_id)


@pytest.fixture
def editor(service, operator, finish, simulator, tmp_path):
    fernway.teach(simulator.script)
    return Editor(service, operator, finish, tmp_path)


@pytest.mark.parametrize("tier", ["quick", "standard"])
async def test_a_published_text_is_changed_by_hand_and_no_model_is_asked(editor, simulator, tier):
    first = await editor.write(tier=tier)
    calls, link = len(simulator.script.asked), "[Ask us](https://fernway.example/ask) **first**."
    second = await editor.edit("taught Fernway Grocers", "taught Fernway", ADVICE, link)
    assert second.text == first.text.replace("taught Fernway Grocers", "taught Fernway").replace(
        ADVICE, link
    )
    assert (editor.run.version, editor.run.title[-7:]) == (2, "Fernway")
    assert len(simulator.script.asked) == calls and "writer" not in second.record.route


async def test_a_person_can_number_steps_and_cite_a_source_that_the_writer_did_not(editor):
    await editor.write(tier="standard")
    opened = await versions.manuscript(editor.service, editor.caller, editor.run.run_id)
    assert opened.references[3].endswith("(not cited yet)")
    fact = "Fernway surveyed the 30 drivers who used the electric vans during the pilot."
    published = await editor.edit(ADVICE, f"{fact} [3]\n\n1. {MINE}")
    assert f"{fact}\n\n1. {MINE}" in published.text
    assert published.record.article.references[2].source.name == "driver-survey.txt"


async def test_an_edit_needs_no_key_for_a_model(editor, database_url, monkeypatch):
    await editor.write(tier="standard")
    monkeypatch.setenv("COPYDESK_MODEL", "anthropic:claude-sonnet-4-5")
    async with open_service(database_url) as editor.service:
        editor.finish = partial(executor.finish, editor.service, editor.caller)
        assert MINE in (await editor.edit(ADVICE, MINE)).text


async def test_sections_can_move_and_go_and_the_writer_then_finds_them(editor):
    await editor.write(tier="standard")
    text = (await versions.manuscript(editor.service, editor.caller, editor.run.run_id)).markdown
    _, cheaper, winter, power, _ = text.split("\n## ")
    moved = await editor.edit(f"{cheaper}\n## {winter}\n## {power}", f"{winter}\n## {cheaper}")
    headings = [section.heading for section in moved.record.article.document.sections]
    assert headings == [
        "",
        "Winter shortens the day",
        "Cheaper by the mile",
        "What to take from it",
    ]
    assert [reference.number for reference in moved.record.article.references] == [1]
    assert not [note for note in moved.record.notes if note.check == "length"]

    revised = await editor.revise(comments=[Note(text="Tighten it.", sentence=fernway.LOOSE)])
    assert revised.text == moved.text.replace(fernway.LOOSE, fernway.TIGHTER)


async def test_an_edit_that_fails_waits_in_any_tier_and_its_writer_can_mend_it(editor):
    editor.caller = replace(editor.caller, role="writer")
    await editor.write(tier="standard")
    waiting = await editor.edit(ADVICE, WRONG)
    assert [finding.text for finding in waiting.report.blocking] == [WRONG]
    with pytest.raises(Forbidden):
        await editor.decide("edit", vouch=[WRONG])
    assert MINE in (await editor.edit(WRONG, MINE)).text
    assert (editor.run.status, editor.run.version) == ("published", 2)


async def test_a_persons_words_outlive_rejections_and_revisions_until_a_note_names_them(editor):
    await editor.write()
    edited = await editor.edit(
        ADVICE, f"{ADVICE} {MINE}", "What a year", "What one year", "Lessons on", "Notes on"
    )
    doubted = [finding.text for finding in edited.report.blocking]
    waiting = await editor.decide("reject", notes="Tighten it.", vouch=doubted)
    await editor.decide("approve")
    later = await editor.revise('Leave out "night tariff".')
    for text in (waiting.text, later.text):
        assert f"{ADVICE} {MINE}" in text and "# What one year" in text and '"Notes on' in text
    assert fernway.TIGHTER in waiting.text and "night tariff" not in later.text
    asked = await editor.decide("reject", comments=[Note(text="Cut this.", sentence=MINE)])
    assert MINE not in asked.text


async def test_a_deleted_sentence_stays_out_until_a_note_quotes_it(editor):
    cut = "Check your own night tariff before you trust anyone else's sums."
    await editor.write()
    await editor.edit(f" {cut}", "", f" {ADVICE}", "")
    waiting = await editor.decide("reject", notes="Tighten it.")
    assert fernway.TIGHTER in waiting.text
    assert cut not in waiting.text and ADVICE not in waiting.text
    await editor.decide("approve")
    later = await editor.revise(f"Bring back: {ADVICE}")
    assert ADVICE in later.text and cut not in later.text
    assert cut in (await editor.decide("reject", notes=f"Bring back: {cut}")).text


async def test_their_blocked_sentence_comes_back_to_them_after_a_rejection(editor):
    await editor.write()
    await editor.edit(ADVICE, WRONG)
    waiting = await editor.decide("reject", notes="Tighten it.")
    assert [finding.text for finding in waiting.report.blocking] == [WRONG]


async def test_notes_on_several_places_each_reach_their_own(editor):
    before = await editor.write()
    comments = [
        Note(text="Tighten it.", sentence=fernway.LOOSE),
        Note(text=f'Add "{MINE}"', section=3),
    ]
    after = await editor.decide("reject", comments=comments)
    old, new = before.article.document.sections, after.article.document.sections
    assert [a == b for a, b in zip(old, new, strict=True)] == [True, False, True, False, True]
    assert after.text.count(MINE) == 1 and fernway.TIGHTER in after.text
    with pytest.raises(BadInput, match="not in the text"):
        await editor.decide("reject", comments=[Note(text="Cut.", sentence="No such words.")])


async def test_a_vouch_stands_only_while_its_sentence_does_and_it_is_not_withdrawn(editor):
    await editor.write()
    await editor.edit(ADVICE, WRONG)
    assert (await editor.decide("edit", vouch=[WRONG])).report.passed
    assert not (await editor.decide("edit", withdraw=[WRONG])).report.passed
    await editor.decide("edit", vouch=[WRONG])
    await editor.edit(WRONG, MINE)
    first = (await editor.decide("approve", vouch=[MINE])).record
    assert [vouch.text for vouch in first.vouches] == [MINE]
    assert [claim.text for claim in first.claims if claim.standing == "vouched"] == [MINE]

    await editor.edit("Cheaper by", "Cheaper for")
    second = (await editor.decide("approve")).record
    assert second.vouches == first.vouches
    assert [d.text_sha256 for d in second.decisions if d.action == "approve"] == [
        second.text_sha256
    ]


async def test_an_older_version_is_changed_only_on_purpose(editor):
    await editor.write(tier="quick")
    first = editor.run
    await editor.edit(ADVICE, MINE)
    editor.run = first
    for change in (editor.edit(ADVICE, "Read on."), editor.revise("Tighten it.")):
        with pytest.raises(Conflict, match="Version 2 came later"):
            await change
    assert MINE not in (await editor.revise("Tighten it.", from_older=True)).text


async def test_the_api_gives_a_manuscript_and_takes_it_back(api_client, waiting, finish):
    client, path = await api_client("reviewer"), f"/v1/runs/{waiting}"
    opened = (await client.get(f"{path}/manuscript")).json()
    asked = {"markdown": opened["markdown"], "text_sha256": opened["text_sha256"]}
    assert (await client.post(f"{path}/edits", json=asked)).json()["error"]["kind"] == "unchanged"
    asked["markdown"] = opened["markdown"].replace(ADVICE, MINE)
    assert (await client.post(f"{path}/edits", json=asked)).status_code == 202
    await finish(waiting)
    assert (await client.get(f"{path}/review")).json()["request"]["hand_written"] == [MINE]
    assert (await client.post(f"{path}/edits", json=asked)).status_code == 409


async def test_the_command_takes_the_exported_file_or_its_own(waiting, run_command, tmp_path):
    def commands():
        draft = tmp_path / "draft.md"
        draft.write_text(run_command("edit", waiting).stdout.replace(ADVICE, WRONG), "utf-16")
        refused = run_command("edit", waiting, draft)
        assert refused.exit_code == 3 and WRONG in refused.output
        assert "another text" in run_command("edit", waiting, draft).output
        assert "Vouched" in run_command("review", waiting, "--vouch", WRONG).output
        assert run_command("review", waiting, "--note", 2, "Tighten it.").exit_code == 3
        run_command("review", waiting, "--approve", "--out", "one")

        exported = tmp_path / "one" / "article.md"
        exported.write_text(
            wanted := exported.read_text().replace("Over the year,", "In that year,")
        )
        assert run_command("edit", waiting, exported, "--run-id", "two").exit_code == 3
        run_command("review", "two", "--approve", "--out", "two")
        assert (tmp_path / "two" / "article.md").read_text() == wanted
        assert fernway.TIGHTER in wanted and run_command("verify", "two").exit_code == 0

    await asyncio.to_thread(commands)
