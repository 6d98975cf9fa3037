"""A model's Markdown becomes structure, and loses no word on the way."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from langgraph_app.agents.writing.replies import WrittenSection, blocks_of, sentences_of
from langgraph_app.article.markdown import inline_markdown


def read(text, heading=""):
    return blocks_of(WrittenSection(heading=heading, text=text), "en")


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("table", " | Diesel | Electric", " | Diesel | Electric"),
        ("table", "| Range | 400 |", "Range | 400"),
        ("paragraph", "The *Post* was **right**, *for now.*", "The Post was right, for now."),
        ("paragraph", "It is 2 * 3 * 4 in all. [1]", "It is 2 * 3 * 4 in all."),
        ("paragraph", "Use `rows[0]` or rows [sic] here. [1]", "Use `rows[0]` or rows [sic] here."),
        ("steps", "2. Plug in", "Plug in"),
    ],
)
def test_markup_comes_off_a_reply_and_no_word_with_it(kind, text, expected):
    assert [s.text for s in sentences_of(text, kind, "en")] == [expected]


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        (
            "paragraph",
            "It **rose [1] fast** and fell [2, 3]. Ask your drivers. See `a [4]`.[5][6]",
            [
                ("It **rose fast** and fell.", (1, 2, 3)),
                ("Ask your drivers.", ()),
                ("See `a [4]`.", (5, 6)),
            ],
        ),
        ("list", "One. [1] Two [2].", [("One. Two.", (1, 2))]),
        ("table", "| North [1] | 12 | [2]", [("North | 12", (1, 2))]),
        ("paragraph", "Use items[0] first. [7]", [(r"Use items\[0\] first.", (7,))]),
    ],
)
def test_a_citation_belongs_to_the_sentence_that_it_stands_in_or_after(kind, text, expected):
    sentences = sentences_of(text, kind, "en")
    assert [(inline_markdown(s), s.passages) for s in sentences] == expected


def test_each_sentence_has_its_own_passages_and_arithmetic():
    text = (
        "Costs fell **36%**. [3, 7; calc: (640 - 410) / 640 * 100] Ask your drivers. "
        "That is 6 a week [2; calc: 2 * 3; calc: 1 * 6]. *So it went.*[4]"
    )
    (block,), _ = read(text)
    assert [(s.text, s.passages, s.workings) for s in block.sentences] == [
        ("Costs fell 36%.", (3, 7), ("(640 - 410) / 640 * 100",)),
        ("Ask your drivers.", (), ()),
        ("That is 6 a week.", (2,), ("2 * 3", "1 * 6")),
        ("So it went.", (4,), ()),
    ]


def test_a_citation_covers_the_statements_before_it_in_its_paragraph():
    text = "It has 12 vans. Ask your drivers. They cost $9. [1] It grew 4%. [2] It has 3 depots."
    (block,), _ = read(text)
    assert [s.passages for s in block.sentences] == [(1,), (), (1,), (2,), ()]


def test_a_supposed_value_holds_for_its_paragraph_alone():
    text = "Say it costs $900. [calc: suppose $900] Half is $450. [calc: 900 / 2]\n\nIt was $900."
    (example, other), _ = read(text)
    assert example.sentences[1].workings == ("suppose $900", "900 / 2")
    assert other.sentences[0].workings == ()
    (block,), _ = read("It has 12 vans. [1] Say it had 20. [calc: suppose 20]")
    assert [s.workings for s in block.sentences] == [(), ("suppose 20",)]


@pytest.mark.parametrize(
    "row",
    [
        "| Van | 4 [2] |",
        "| Van | 4 | [2]",
        "| Van [2] | 4 |",
        "| Van | 4 | [2] |",
        "Van | **4** [2]",
    ],
)
def test_a_rows_citation_may_stand_anywhere_in_it(row):
    (table,), _ = read(f"| Kind | Count |\n|---|--:|\n{row}")
    assert table.header == ("Kind", "Count")
    assert [(s.cells, s.passages) for s in table.sentences] == [(["Van", "4"], (2,))]


def test_blocks_keep_their_kinds_and_the_chart_its_place():
    text = (
        "## Costs\n\nFirst.\n\n[chart]\n\n- One. Two. [1]\n- Three\n\n1. Run:\n"
        "   ```python\n   x = rows [0]\n   ```\n\n### More\n\n> “Yes,” she said. [2]"
    )
    blocks, chart = read(text, heading="Costs")
    assert [b.kind for b in blocks] == ["paragraph", "list", "steps", "code", "subheading", "quote"]
    assert chart == 1 and blocks[3].code == "x = rows [0]"
    assert [s.text for s in blocks[1].sentences] == ["One. Two.", "Three"]


PIECES = [
    *'|*_`>#-[]().\\“”"',
    " ",
    " ",
    "\n",
    "\n\n",
    "\r",
    "\u2028",
    "\n|-|-|\n",
    " [1]",
    " [calc: 1 * 2]",
    "[chart]",
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, *[" Word "] * 6]), max_size=25).map("".join))
def test_no_markdown_breaks_the_reader_or_loses_a_word(text):
    blocks, _ = read(text)
    kept = " ".join(
        " ".join((b.code, b.language, *b.header, *(s.model_dump_json() for s in b.sentences)))
        for b in blocks
    )
    assert len(re.findall("Word", kept)) >= text.count("Word")


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("**Press contact**", "subheading"),
        ("**Book by Friday.**", "paragraph"),
        ("**You will need:**", "paragraph"),
        ("**Tickets** cost", "paragraph"),
    ],
)
def test_a_label_in_bold_is_a_subheading(line, kind):
    (block,), _ = read(line)
    assert (block.kind, block.sentences[0].text) == (kind, line.replace("*", ""))


def test_a_line_in_bold_keeps_its_link():
    (block,), _ = read("**See [the plan](https://vans.example/plan) today**")
    assert "link" in {mark.kind for mark in block.sentences[0].marks}
