import re
import runpy
import shlex

import click
import pytest

from langgraph_app.cli.main import main
from tests.generated_docs import DOCS, regenerated

PAGES = [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    ("page", "printed"),
    [
        ("contracts.md", "\n\nThe support team"),
        ("pipeline.md", "## References"),
        ("testing.md", "('rewrite', 'claims')"),
    ],
)
def test_a_pages_example_runs(page, printed, simulator, tmp_path, monkeypatch, capsys):
    (code,) = blocks(DOCS / page, "python")
    (tmp_path / "example.py").write_text(code)
    monkeypatch.chdir(DOCS.parent)
    runpy.run_path(str(tmp_path / "example.py"), run_name="__main__")
    assert printed in capsys.readouterr().out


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
