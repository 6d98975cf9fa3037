import pytest
from hypothesis import given
from hypothesis import strategies as st

from langgraph_app.checks.drafts import parse_blocks, parse_draft
from langgraph_app.core.document import Block, Image, Place, Section, Sentence
from langgraph_app.core.markdown import render_section

DRAFT = """\
---
title: Bees
---
# Keeping bees

**Contents**

- [Hives](#hives)

## Hives

We keep *240* hives. [1] They stand
on a hill.[2, 3] Each is white [^note].

- One item [1-2]

## References

1. Notes
"""


def rendered(*blocks):
    return render_section(Section(blocks=blocks), lambda sentence: list(sentence.passages))


@pytest.mark.parametrize("saved", [DRAFT, "\ufeff" + DRAFT.replace("\n", "\r\n")])
def test_a_draft_gives_its_sentences_with_their_markers_and_lines(saved):
    draft = parse_draft(saved)
    assert [(s.text, s.passages, draft.lines[at]) for at, _, s in draft.document.walk()] == [
        ("We keep 240 hives.", (1,), 12),
        ("They stand on a hill.", (2, 3), 12),
        ("Each is white.", (), 13),
        ("One item", (1, 2), 15),
    ]
    assert (draft.document.title, draft.title_line) == ("Keeping bees", 4)
    assert (draft.lines[Place(section=0)], draft.references) == (10, ("Notes",))


def test_every_kind_of_block_comes_back_as_it_was_rendered():
    said = (Sentence(text="Use `a[1]` and 2 * 3 [4] here.", passages=(2,)),)
    blocks = (
        Block(sentences=said),
        Block(kind="list", sentences=said * 2),
        Block(kind="steps", sentences=said),
        Block(kind="table", header=("A", "B"), sentences=(Sentence(text="x | 5", passages=(1,)),)),
        Block(kind="code", code="print('```')", language="python"),
        Block(
            kind="figure",
            image=Image(filename="a b.png", alt="Bars", png_base64=""),
            sentences=said,
        ),
    )
    assert parse_blocks(rendered(*blocks)) == blocks


@given(st.text(st.sampled_from("ab1 *_[]<>#&;\\~-+=|!()"), min_size=1), st.sampled_from([(), (3,)]))
def test_any_item_survives_rendering(text, passages):
    item = Block(
        kind="list", sentences=(Sentence(text=" ".join(f"{text}z".split()), passages=passages),)
    )
    assert parse_blocks(rendered(item)) == (item,)


@pytest.mark.parametrize(
    "markup",
    ["<script>go()</script>", "See [this](http://x.example).", "![a](http://x.example/a.png)"],
)
def test_markup_stays_where_the_gate_can_see_it(markup):
    assert " ".join(s.text for s in parse_blocks(markup)[0].sentences) == markup


def test_prose_under_the_heading_sources_is_not_taken_for_references():
    assert parse_draft("## Sources\n\nCoal gives 40% of it.").document.words == 5
