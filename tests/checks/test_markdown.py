import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from langgraph_app.article.document import Block, Image, Section, Sentence, read_inline
from langgraph_app.article.markdown import render_section
from langgraph_app.checks.markdown import nodes_of, read_blocks


def parse_blocks(markdown):
    return tuple(part.block for part in read_blocks(nodes_of(markdown), "en"))


def rendered(*blocks):
    return render_section(Section(blocks=blocks), lambda sentence: list(sentence.passages))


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
    ["<script>go()</script>", "![a](http://x.example/a.png)"],
)
def test_markup_stays_where_the_gate_can_see_it(markup):
    assert " ".join(s.text for s in parse_blocks(markup)[0].sentences) == markup


WORDS = st.sampled_from(["bees", "a_b", "2 * 3", "`x[1]`", "café", "&amp;", "#4", r"\[5\]"])
STYLES = st.sampled_from(
    ["{}", "**so {} so**", "*so {} so*", "***so {} so***", "[{}](https://a.example/é_(b)?c=1&d=2)"]
)
PHRASES = st.builds(str.format, STYLES, WORDS) | st.builds("**so *{} so* so**".format, st.just("a"))
SENTENCES = st.builds(
    lambda phrases, passages: read_inline(f"We {' '.join(phrases)} now.").model_copy(
        update={"passages": passages}
    ),
    st.lists(PHRASES, min_size=1, max_size=3),
    st.sampled_from([(), (1,), (2, 3)]),
)
BLOCKS = st.builds(
    lambda kind, sentences: Block(kind=kind, sentences=sentences),
    st.sampled_from(["paragraph", "quote", "list", "steps"]),
    st.lists(SENTENCES, min_size=1, max_size=3),
) | st.builds(lambda words: Block(kind="subheading", sentences=[Sentence(text=words)]), WORDS)


@settings(derandomize=True, deadline=None)
@given(st.lists(BLOCKS, min_size=1, max_size=4, unique_by=lambda block: block.kind))
def test_marks_subheadings_and_quotes_survive_rendering(blocks):
    assert parse_blocks(rendered(*blocks)) == tuple(blocks)


@pytest.mark.parametrize(
    "sentences",
    [
        ["She said: “It was late. We left. Nobody minded.”", "Then it rained."],
        ['"It was late. We left," she said.', "Then it rained."],
        ["Sie sagte: „Es war spät. Wir gingen.“", "Dann regnete es."],
        ["He said “it was late.", "Then it rained."],
    ],
)
def test_a_sentence_does_not_end_inside_a_quotation(sentences):
    (block,) = parse_blocks(" ".join(sentences))
    assert [sentence.text for sentence in block.sentences] == sentences


def test_emphasis_over_two_sentences_stays_on_both():
    (block,) = parse_blocks("So  **it is. We\nleft** early.")
    assert [s.text[m.start : m.end] for s in block.sentences for m in s.marks] == [
        "it is.",
        "We left",
    ]


def test_a_marker_after_a_full_stop_ends_the_sentence():
    (block,) = parse_blocks('The pipe is 5" wide. [1] The hole is 6" wide. [2]')
    assert [sentence.passages for sentence in block.sentences] == [(1,), (2,)]
