"""No code may run a stage around its contract, and no two classes share a name."""

import ast
from collections import Counter
from pathlib import Path

import pytest

from langgraph_app.testing import assert_no_bare_execute
from langgraph_app.testing.source import bare_executes

PACKAGE = Path(__file__).parents[1] / "langgraph_app"


def last_name(node):
    return getattr(node, "attr", None) or getattr(node, "id", None)


def test_only_the_runner_executes_a_stage():
    found = {
        path.relative_to(PACKAGE).as_posix(): len(lines)
        for path in PACKAGE.rglob("*.py")
        # Storage lies below the stages, and cannot import one.
        if path.parent.name != "storage" and (lines := bare_executes(path.read_bytes()))
    }
    assert found == {"core/runner.py": 1}


@pytest.mark.parametrize(
    "planted",
    [
        "await writer.execute(state, ports)",
        "STAGES['writer'].execute(\n    state, ports)",
        "run = self.editor.execute",
        "make_stage().execute(state, ports)",
    ],
)
def test_a_call_planted_in_a_users_source_is_caught(planted, tmp_path):
    (tmp_path / "app").mkdir()
    (tmp_path / "app/nodes.py").write_text(f"\ufeffimport os\n{planted}\n", encoding="utf-8")
    with pytest.raises(AssertionError, match=r"nodes\.py:2\."):
        assert_no_bare_execute(tmp_path)


def test_sql_comments_strings_and_allowed_names_are_not_stage_calls(tmp_path):
    (source := tmp_path / "app.py").write_text(
        "await self._read_db.execute('select 1')\nconnection.cursor().execute('select 1')\n"
        "# writer.execute(state)\nx = 'a.execute('\nrequest.execute()"
    )
    assert_no_bare_execute(source, allow=["request"])
    with pytest.raises(AssertionError, match=r"contract: \S+app\.py:5\."):
        assert_no_bare_execute(source)
    with pytest.raises(AssertionError, match="nothing was checked"):
        assert_no_bare_execute(tmp_path / "misspelt")


def test_nodes_is_the_one_caller_of_the_runner():
    callers = {
        path.relative_to(PACKAGE).as_posix()
        for path in PACKAGE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Call) and last_name(node.func) == "run_with_contract"
    }
    assert callers == {"graph/nodes.py"}


def test_no_two_classes_share_a_name():
    names = Counter(
        node.name
        for path in PACKAGE.rglob("*.py")
        for node in ast.parse(path.read_text(encoding="utf-8")).body
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_")
    )
    assert [name for name, count in names.items() if count > 1] == []
