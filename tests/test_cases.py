"""Runs of the embedded model, with the faults that it really made."""

from pathlib import Path

import pytest

from langgraph_app.testing.cases import assert_replays

CASES = sorted((Path(__file__).parent / "cases").glob("*.json"))


@pytest.mark.parametrize("case", CASES, ids=lambda path: path.stem)
async def test_a_saved_case_ends_as_expected(case):
    await assert_replays(case)
