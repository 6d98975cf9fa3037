"""No code may run a stage around its contract."""

import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "langgraph_app"
SQL_RECEIVERS = {
    "database",
    "connection",
    "conn",
    "cursor",
    "_database",
    "_connection",
    "_db",
    "db",
}


def last_name(node):
    return getattr(node, "attr", None) or getattr(node, "id", None)


def is_sql(call, path):
    if last_name(call.func.value) in SQL_RECEIVERS:
        return True
    # Storage lies below the stages, and cannot import one.
    return path.parent.name == "storage"


def bare_executes(source, path):
    """The lines that call a stage's `.execute`, or take it to call later."""
    tree = ast.parse(source)
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    sql = {
        c.func
        for c in calls
        if last_name(c.func) == "execute" and hasattr(c.func, "value") and is_sql(c, path)
    }
    return [
        node.lineno
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute) and node.attr == "execute" and node not in sql
    ]


def test_only_the_runner_executes_a_stage():
    found = {
        path.relative_to(PACKAGE).as_posix(): len(lines)
        for path in PACKAGE.rglob("*.py")
        if (lines := bare_executes(path.read_text(encoding="utf-8"), path))
    }
    assert found == {"core/runner.py": 1}


@pytest.mark.parametrize(
    "planted",
    [
        "await writer.execute(state, ports)",
        "STAGES['writer'].execute(\n    state, ports)",
        "run = self.editor.execute",
    ],
)
def test_a_planted_call_is_caught(planted):
    path = PACKAGE / "graph" / "nodes.py"
    source = path.read_text(encoding="utf-8")
    assert len(bare_executes(f"{source}\n{planted}\n", path)) == 1


def test_sql_comments_and_strings_are_not_stage_calls():
    source = "await connection.execute('select 1')\n# writer.execute(state)\nx = 'a.execute('"
    assert bare_executes(source, PACKAGE / "service" / "runs.py") == []


def test_nodes_is_the_one_caller_of_the_runner():
    callers = {
        path.relative_to(PACKAGE).as_posix()
        for path in PACKAGE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Call) and last_name(node.func) == "run_with_contract"
    }
    assert callers == {"graph/nodes.py"}
