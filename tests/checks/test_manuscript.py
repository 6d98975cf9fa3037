"""Opening a text in the editor and saving it changes only what the person changed."""

from contextlib import suppress

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from langgraph_app.article.document import Block, Document, Mark, Section, Sentence
from langgraph_app.article.evidence import Passage
from langgraph_app.article.markdown import render
from langgraph_app.article.outputs import Article
from langgraph_app.checks.manuscript import body_of, manuscript_of, read_manuscript
from langgraph_app.checks.rendered import read_back
from langgraph_app.core.errors import BadInput, Conflict
from tests.delivery import samples

# Words that trouble a sentence splitter or a Markdown parser.
WORDS = """
    vans Depot the U.S. approx. Dr. e.g. 3.5 2025. 1) [1] [a](b) *star* _low_ <b> & &amp; # > - + \\
    `code` "said." “Yes.” (aside) eBay 太陽光。 Солнце مرحبا! done. Why? ! ~~no~~ References ---
""".split()
TEXTS = st.lists(st.sampled_from(WORDS), min_size=1, max_size=7).map(" ".join)
PASSAGES = st.sampled_from([(), (1,), (3,), (2,), (1, 2)])


@st.composite
def sentences(draw):
    opening = draw(st.sampled_from(["Vans", "eBay", "3 of", "“Stop", "電気"]))
    text = f"{opening} {draw(TEXTS)}{draw(st.sampled_from(['.', '?', '.”', '。']))}"
    kind = draw(st.sampled_from([None, None, "strong", "emphasis", "link"]))
    url = "https://example.org/a_(b)" if kind == "link" else ""
    marks = (Mark(kind=kind, start=0, end=len(opening), url=url),) if kind else ()
    workings = draw(st.sampled_from([(), ("4 - 2",)]))
    return Sentence(text=text, passages=draw(PASSAGES), marks=marks, workings=workings)


def some(strategy, most):
    return st.lists(strategy, min_size=1, max_size=most).map(tuple)


ROWS = st.builds(Sentence, text=st.tuples(TEXTS, TEXTS).map(" | ".join), passages=PASSAGES)
PROSE = st.sampled_from(["paragraph", "paragraph", "quote", "list", "steps"])
BLOCKS = st.one_of(
    *[st.builds(Block, kind=PROSE, sentences=some(sentences(), 4))] * 3,
    st.builds(
        Block, kind=st.just("subheading"), sentences=some(st.builds(Sentence, text=TEXTS), 1)
    ),
    st.builds(
        Block, kind=st.just("table"), sentences=some(ROWS, 2), header=st.tuples(TEXTS, TEXTS)
    ),
    st.just(Block(kind="code", code="## Not a heading\n\n```\n- x [1]", language="text")),
)


@st.composite
def articles(draw):
    sections = st.builds(Section, heading=st.just("") | TEXTS, blocks=some(BLOCKS, 3))
    document = Document(title=draw(st.just("") | TEXTS), sections=draw(some(sections, 3)))
    first, second = samples.REFERENCES
    return Article(
        made_from="",
        document=document,
        references=(first, second.model_copy(update={"listed": draw(st.booleans())})),
        disclosures=draw(st.sampled_from([(), (samples.DISCLOSURE,)])),
        contents=draw(st.booleans()) and any(section.heading for section in document.sections),
        markers=draw(st.sampled_from(["sentence", "run", "none"])),
    )


def with_document(article, document):
    return article.model_copy(update={"document": document})


def sentences_in(document):
    return [sentence for _, _, sentence in document.walk()]


@settings(max_examples=300)
@given(articles(), st.sampled_from([None, samples.SEO]), st.sampled_from(["\n", "\r\n"]))
def test_saving_a_text_unchanged_changes_no_byte(article, seo, newline):
    saved = manuscript_of(article, seo).replace("\n", newline)
    document, listing = read_manuscript(saved, article, seo)
    assert (document, listing) == (article.document, seo)
    assert render(with_document(article, document), listing) == render(article, seo)


@settings(max_examples=300)
@given(articles(), st.data(), st.sampled_from([body_of, render]))
def test_editing_one_sentence_changes_no_other(article, data, opened):
    before = list(article.document.walk())
    assume(before and not list(read_back(render(article), article, None)))
    # Two sentences of the same words could each be the one that was edited.
    assume(len({sentence.text for _, _, sentence in before}) == len(before))
    n = data.draw(st.integers(0, len(before) - 1))
    place, block, old = before[n]
    text = "Quite new | words" if block.kind == "table" else "Quite new words stand here."
    changed = article.document.with_sentences({place: [Sentence(text=text, passages=old.passages)]})
    document, _ = read_manuscript(opened(with_document(article, changed)), article, None)
    after = sentences_in(document)
    assert after.pop(n).text == text
    assert after == [sentence for _, _, sentence in before[:n] + before[n + 1 :]]


@given(
    st.lists(st.sampled_from([*WORDS, "\n", "\n\n", "\n## ", "\n> ", "\n- ", "|", "![a](b.png)"]))
)
def test_any_text_is_read_or_refused_with_a_reason(words):
    with suppress(BadInput):
        document, _ = read_manuscript(" ".join(words), HARBOUR, samples.SEO)
        assert document.sections


HARBOUR = samples.harbour().record.article


def edited(*swaps, opened=manuscript_of, article=HARBOUR, passages=()):
    text = opened(article, samples.SEO)
    for old, new in zip(swaps[::2], swaps[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return read_manuscript(text, article, samples.SEO, passages)


@pytest.mark.parametrize("opened", [manuscript_of, render])
def test_a_title_a_listing_and_a_heading_change_alone(opened):
    swaps = ("# How the harbour", "# How the port", "How three", "How 3", "## Where", "## Here")
    document, seo = edited(*swaps, opened=opened)
    assert document.title.startswith("How the port") and seo.description.startswith("How 3")
    assert document.sections[1].heading == "Here the power is kept"
    assert [s.blocks for s in document.sections] == [s.blocks for s in HARBOUR.document.sections]


def test_emphasis_links_subheadings_and_quotations_are_kept():
    added = "### More\n\n> “Yes,” she said.\n\nA **bold** and *fine* [plan](https://example.org/)."
    document, _ = edited("## Where", f"{added}\n\n## Where")
    assert added in render(with_document(HARBOUR, document))


def test_a_mended_sentence_keeps_evidence_that_the_published_text_does_not_mark():
    unmarked = HARBOUR.model_copy(update={"markers": "none"})
    document, _ = edited("rose by", "grew by", opened=render, article=unmarked)
    assert (sentences_in(document)[0].passages, "grew" in sentences_in(document)[0].text) == (
        (1,),
        True,
    )


def test_moving_a_blocks_shared_marker_changes_no_citation():
    shared = HARBOUR.model_copy(update={"markers": "run"})
    document, _ = edited(
        "cells. [1][2]", "cells.", "fails.", "fails. [1][2]", opened=render, article=shared
    )
    assert document == HARBOUR.document


def test_a_new_citation_leads_to_the_passage_that_bears_on_it():
    passages = [
        Passage(id=1, source="a", text="Storage rose."),
        Passage(id=9, source="a", text="The ferry is electric."),
    ]
    document, _ = edited("fails.", "fails. An electric ferry helps. [1]", passages=passages)
    assert sentences_in(document)[2].passages == (9,)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("## Where", "## **Where**", "heading cannot hold bold"),
        ("Leased", "*Leased*", "table cannot hold bold"),
        ("## Where", "---\n\n## Where", "cannot hold a rule"),
        ("- Test it", "  - Test it", "cannot hold another block"),
        ("paid for this", "paid for that", "added word for word"),
        ("Storage review", "Storage report", "references are made from"),
        ('"storage"', '"cells"', "keywords cannot be changed"),
        ('slug: "', "slug: [", "front matter cannot be read"),
    ],
)
def test_what_an_article_cannot_hold_is_refused_and_not_dropped(old, new, words):
    with pytest.raises(BadInput, match=words):
        edited(old, new, opened=render)


def test_a_manuscript_of_another_text_is_refused():
    later = samples.harbour(ending="Corrected.").record.article
    with pytest.raises(Conflict):
        read_manuscript(manuscript_of(HARBOUR, samples.SEO), later, samples.SEO)
