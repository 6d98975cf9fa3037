import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from langgraph_app.audit.checker import Checker, CheckOptions
from langgraph_app.audit.drafts import BibliographyEntry, parse_draft, read_draft
from langgraph_app.audit.sources import sources_in_memory
from langgraph_app.catalog.loader import load_catalog
from langgraph_app.core.errors import BadInput

DRAFT = """\
---
title: Bees
---
# Keeping bees

**Contents**

- [Hives](#hives)

## Hives

We keep *240* hives. [1] They stand
on a hill.[2, 3] Each is white.

- One item [1-2]

## References

1. Notes
"""


@pytest.fixture(scope="module")
def checker():
    sources = sources_in_memory({"notes.md": b"We keep 240 hives on a hill."})
    return Checker(sources, load_catalog(), CheckOptions(figures_only=True))


@pytest.mark.parametrize("saved", [DRAFT, "\ufeff" + DRAFT.replace("\n", "\r\n")])
def test_a_draft_gives_its_sentences_with_their_markers_and_lines(saved):
    draft = parse_draft(saved)
    assert [(s.text, s.passages, [*draft.lines[at]]) for at, _, s in draft.document.walk()] == [
        ("We keep 240 hives.", (1,), [12]),
        ("They stand on a hill.", (2, 3), [12, 13]),
        ("Each is white.", (), [13]),
        ("One item", (1, 2), [15]),
    ]
    assert (draft.document.title, draft.title_line) == ("Keeping bees", 4)
    assert draft.references == {1: BibliographyEntry("Notes")}


@pytest.mark.parametrize(
    ("markup", "prose"),
    [
        ("<details><summary>Why</summary>\n\nIt is cold.\n</details>", ["Why", "It is cold."]),
        ("Press <kbd>Esc</kbd> now.", ["Press `Esc` now."]),
        ("<Callout type='tip'>\n  It is cold.\n</Callout>", ["It is cold."]),
        ("> [!NOTE]\n> It is cold.", ["It is cold."]),
        (":::tip[Hint]\nIt is cold.\n:::", ["It is cold."]),
        ('!!! note "Mind"\n\n    It is cold.', ["Mind", "It is cold."]),
        ("{% raw %}It is cold.{% endraw %}\n\n{{< figure src='a.png' >}}", ["It is cold."]),
        ("Type `{% raw %}` first.", ["Type `{% raw %}` first."]),
        ("import {\n  Tabs } from '@theme/Tabs';\n\nexport const n = 4;\n\nHi.", ["Hi."]),
        ("import duties rose 4%.", ["import duties rose 4%."]),
        ("{/* We keep 900. */}\nIt is cold.", ["It is cold."]),
        ("It is ~~warm~~ cold.", ["It is cold."]),
        (
            "<table><tr><th>Site</th><th>Hives</th></tr>\n<tr><td>Hill</td><td>140</td></tr></table>",
            ["Site: Hill; Hives: 140;"],
        ),
        ("- [x] It is cold.", ["It is cold."]),
        ("*By Ada Finch, keeper · 3 March 2026 · 4 min read*\n\nHi.", ["Hi."]),
        ("Last updated: 2026-03-03\n\nHi.", ["Hi."]),
        ("By March we had 40 hives", ["By March we had 40 hives"]),
        ("- 3 March 2026", ["3 March 2026"]),
        ("## Sources\n\nCoal gives 40% of it.", ["Coal gives 40% of it."]),
    ],
)
def test_what_a_reader_sees_is_checked_and_markup_is_not(markup, prose):
    draft = read_draft("draft.mdx", markup.encode())
    assert [sentence.text for _, _, sentence in draft.document.walk()] == prose


PIECES = st.sampled_from(
    [
        *("\n", "\n\n", " ", "    ", "# ", "## ", "- ", "1. ", "> ", "---\n", "+++\n", "```", "|"),
        *("|-|-|\n", "*", "**", "~~", "`", "[", "]", "(", ")", "[1]", "[^a]", "[^a]: ", "[1]: "),
        *("[a](notes.md)", "[a](#b)", "[a](%00.md)", "![a](b.png)", "![](b)", "<http://a.example>"),
        *("<!--", "-->", "<!-- copydesk-ignore -->", "<details>", "</p>", "<a href='x'>", "</a>"),
        *(
            "<tr><th>a<th>b</tr>",
            "<td>",
            "<br>",
            "<sup>",
            "&#10;",
            "\\",
            "!!! note\n",
            ":::",
            "{% a\n%}",
            "title: a\n",
            "\u2028",
        ),
        *("References", "We keep 240 hives.", "We keep 9 hives", "é"),
    ]
)


@settings(max_examples=300)
@given(st.lists(PIECES, max_size=25).map("".join))
def test_any_markup_gives_a_report_on_its_own_lines_or_a_message(checker, tmp_path_factory, text):
    with contextlib.suppress(BadInput):
        report = checker.check("draft.md", text.encode(), tmp_path_factory.getbasetemp())
        lines = {item.line for item in (*report.findings, *report.notes, *report.claims)}
        assert lines <= set(range(1, text.count("\n") + 2))


@given(
    st.lists(
        st.sampled_from(
            [
                *("<!-- a\nb -->", "<div>\n<p>Hi.</p>\n</div>", "{% a\nb %}", ":::tip\nHi.\n:::"),
                *("```\na\n```", "|a|\n|-|\n|b|", "- a\n- b", "![a](b.png)", "## Hives"),
            ]
        ),
        max_size=5,
    ),
    st.sampled_from(
        ["", "Hi,\nyou. ", "~~a\nb~~ ", "Go <a\nhref='#'>up</a>. ", "Run `a\nb`. ", "![a\nb](c) "]
    ),
)
def test_a_wrong_figure_is_found_on_its_line_after_any_markup(checker, blocks, lead):
    text = "\n\n".join([*blocks, f"{lead}We keep 420 hives."])
    report = checker.check("draft.md", text.encode())
    assert [f.line for f in report.findings if "420" in f.text] == [text.count("\n") + 1]
