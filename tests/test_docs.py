import re
import runpy
import shlex
import subprocess
import sys

import click
import pytest

import langgraph_app
from langgraph_app.cli.main import main
from tests.generated_docs import DOCS, regenerated

PAGES = [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))]
PACKAGE = DOCS.parent / "langgraph_app"
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    ("page", "printed"),
    [
        ("check.md", "not “420”"),
        ("contracts.md", "\n\nThe support team"),
        ("extending.md", "'calm'"),
        ("pipeline.md", "## References"),
        ("testing.md", "('rewrite', 'claims')"),
    ],
)
def test_a_pages_example_runs(page, printed, simulator, tmp_path, monkeypatch, capsys):
    *_, code = blocks(DOCS / page, "python")
    (tmp_path / "example.py").write_text(code)
    monkeypatch.chdir(DOCS.parent)
    runpy.run_path(str(tmp_path / "example.py"), run_name="__main__")
    assert printed in capsys.readouterr().out


def test_the_tutorial_runs_as_it_is_written(simulator, database_url, tmp_path):
    page = DOCS / "tutorial.md"
    _install, *steps = blocks(page, "sh")
    script = re.sub(r" +# exits with (\d)", r" && exit 1 || test $? = \1", "".join(steps))
    command = f'copydesk() {{ {shlex.quote(sys.executable)} -m langgraph_app "$@"; }}\n'
    (tmp_path / "examples").symlink_to(DOCS.parent / "examples")
    ran = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", command + script],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert ran.returncode == 0, ran.stdout
    assert [shown for shown in blocks(page, "text") if shown.strip() not in ran.stdout] == []
    (post,) = tmp_path.glob("out/tutorial/site/*/index.md")
    assert "Ask your own drivers" in post.read_text() and "42,400" not in post.read_text()


def test_an_ordinary_agent_goes_under_contract_in_a_few_lines(chat_server, tmp_path, capsys):
    def printed(lines):
        chat_server.seen.clear()
        (tmp_path / "example.py").write_text("\n".join(lines))
        runpy.run_path(str(tmp_path / "example.py"))
        return capsys.readouterr().out

    page = DOCS / "contracts.md"
    lines = blocks(page, "python")[0].splitlines()
    assert printed(lines) == blocks(page, "text")[0]
    assert chat_server.seen.count("Hello.") <= 6
    plain = [line for line in lines if not line.endswith("# +")]
    assert len(lines) - len(plain) <= 15
    graph = plain[: plain.index("graph = builder.compile()") + 1]
    assert "Money" in printed([*graph, 'graph.invoke({"questions": ["Refund order 7."]})'])


def test_every_name_in_the_docs_and_examples_is_exported_from_the_top():
    for file in (*PAGES, *(DOCS.parent / "examples").rglob("*.py")):
        text = re.sub(r"python -m \S+", "", file.read_text())
        names = re.findall(
            r"\b(?:desk|langgraph_app(?:\.\w+)*)\.(?!md\b|png\b)(\w+)\b(?!\.\w| import)", text
        )
        for listed in re.findall(r"from langgraph_app\S* import (.*)", text):
            names += listed.split(", ")
        assert set(names) <= set(langgraph_app.__all__), file.name
    assert all(getattr(langgraph_app, name) for name in langgraph_app.__all__)


@each_page
def test_generated_parts_are_current(page):
    assert regenerated(page.read_text()) == page.read_text(), "Run python -m tests.generated_docs"


@each_page
def test_every_link_leads_to_a_file_and_a_heading(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`(?!\])", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


@each_page
def test_every_command_shown_has_the_options_that_it_uses(page):
    script = "\n".join(blocks(page, "sh")).replace("\\\n", " ")
    for line in re.findall(r"^(?:\.venv/bin/)?copydesk (.*)", script, re.MULTILINE):
        command, words = main, shlex.split(line, comments=True)
        while isinstance(command, click.Group):
            command = command.get_command(click.Context(command), words.pop(0))
        known = {"--help", *(flag for param in command.params for flag in param.opts)}
        assert {word.partition("=")[0] for word in words if word.startswith("--")} <= known, line


def path_in_the_map(path):
    return (
        DOCS.parent if path.startswith(("tests/", "docs/", "langgraph_app/")) else PACKAGE
    ) / path


def test_every_path_in_the_code_map_exists():
    text = (DOCS / "code.md").read_text()
    paths = re.findall(r"`([\w.]*/[\w./]*|\w+\.pyi?)`", text)
    assert [path for path in paths if not path_in_the_map(path).exists()] == []
    packages = {f"{file.parent.name}/" for file in PACKAGE.glob("*/__init__.py")}
    assert set(re.findall(r"^\| `(\w+/)` \|", text, re.MULTILINE)) == packages


def test_every_name_in_the_code_map_is_in_the_file_that_it_gives():
    named = re.findall(r"`(\w+)` in\s+`(\S+\.py)`", (DOCS / "code.md").read_text())
    assert named
    for name, path in named:
        defined = rf"\b(def|class) {name}\b|^\s*{name} ?[=:]"
        assert re.search(defined, path_in_the_map(path).read_text(), re.MULTILINE), (name, path)


def test_the_glossary_is_in_order_and_names_classes_that_exist():
    text = (DOCS / "glossary.md").read_text()
    _header, *words = re.findall(r"^\| (\w.*?) \|", text, re.MULTILINE)
    assert words == sorted(set(words))
    source = "\n".join(file.read_text() for file in PACKAGE.rglob("*.py"))
    classes = re.findall(r"^class (\w+)", source, re.MULTILINE)
    assert {name for name in re.findall(r"\(`(\w+)`\)", text) if name not in classes} == set()
