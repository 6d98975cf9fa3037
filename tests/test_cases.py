"""Recorded runs over invented sources. Their replies are model-written."""

from pathlib import Path

import pytest
from langgraph.graph.state import CompiledStateGraph

from langgraph_app.service import replay
from langgraph_app.service.replay import Case
from langgraph_app.testing.cases import assert_replays

FOLDER = Path(__file__).parent / "cases"


@pytest.mark.parametrize("case", sorted(FOLDER.glob("*.json")), ids=lambda path: path.stem)
async def test_a_saved_case_ends_as_expected(case):
    await assert_replays(case)


@pytest.mark.parametrize(
    ("name", "stated", "kept_out"),
    [
        (
            "an-off-the-record-remark",
            ["94 lifts", "£26,400"],
            ["Pellam", "Veltro", "120", "£25,200"],
        ),
        ("a-long-table-and-a-draft", ["71%", "19 days", "chart.png"], ["75%", "lease"]),
        ("two-editions-in-spanish", ["48 libras", "75 decibelios"], ["30 libras", "Faroles"]),
    ],
)
async def test_a_strong_models_article_has_the_right_facts(name, stated, kept_out, monkeypatch):
    texts, ainvoke = [], CompiledStateGraph.ainvoke

    async def keeping(*args, **kwargs):
        state = await ainvoke(*args, **kwargs)
        texts.append(state["publication"].text)
        return state

    monkeypatch.setattr(CompiledStateGraph, "ainvoke", keeping)
    await assert_replays(FOLDER / f"{name}.json")
    (text,) = texts
    assert [words for words in (*stated, *kept_out) if words in text] == stated


async def test_a_version_1_case_opens_whole_and_its_replay_says_that_the_calls_have_changed():
    case = Case.model_validate_json((FOLDER / "version-1/a-clean-press-release.json").read_bytes())
    assert case.research.passages and case.calls and case.expected.status == "published"
    assert (await replay.replay(case)).error == "replay_diverged"
