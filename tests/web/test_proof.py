from hypothesis import given
from hypothesis import strategies as st

from langgraph_app.article.document import Block, Document, Mark, Place, Section, Sentence
from langgraph_app.article.findings import Claim, Finding
from langgraph_app.article.outputs import Article
from langgraph_app.web.diff import changes_between
from langgraph_app.web.proof import Proof, ProofInputs, QuoteInContext, in_context

WORDS = st.lists(st.text("ab.*(", min_size=1, max_size=9), min_size=1, max_size=90).map(" ".join)


def article_of(*blocks, heading=""):
    section = Section(heading=heading, blocks=blocks)
    return Article(made_from="", document=Document(sections=(section,)))


def paragraph(*texts, passages=()):
    return Block(sentences=tuple(Sentence(text=text, passages=passages) for text in texts))


def at(n):
    return Place(section=0, block=0, sentence=n)


def test_the_weakest_come_first_and_a_changed_one_before_its_equals():
    claims = [
        Claim(text="0", place=at(0), verdict="supported", standing="supported"),
        Claim(text="1", place=at(1), verdict="supported", standing="supported"),
        Claim(text="3", place=at(3), verdict="weak", standing="no_claim"),
        Claim(text="4", place=at(4), verdict="weak"),
        Claim(text="5", place=at(5), verdict="unsupported", vouched_by="Rae"),
        Claim(text="6", place=at(6), verdict="supported"),
    ]
    on_a_sentence = Finding(check="banned_term", message="No.", place=at(6))
    on_a_section = Finding(check="length", message="Short.", place=Place(section=0))
    evidence = ProofInputs(claims, [on_a_sentence, on_a_section], (), ())
    proof = Proof(article_of(paragraph(*"0123456"), heading="H"), None, evidence, {"0-0-1"})
    assert [(s.text, s.standing) for s in proof.weakest_first] == [
        ("6", "blocked"),
        ("4", "doubtful"),
        ("2", "unchecked"),
        ("3", "no_claim"),
        ("5", "vouched"),
        ("1", "supported"),
        ("0", "supported"),
    ]
    assert proof.general == [on_a_section]


@given(WORDS, WORDS, WORDS)
def test_an_excerpt_is_the_passages_own_words(before, quote, after):
    passage = f"{before} {quote} {after}".replace(" ", "\n", 100)
    excerpt = in_context(quote, passage)
    assert excerpt.quote.split() == quote.split()
    assert (
        excerpt.before.removeprefix("… ") + excerpt.quote + excerpt.after.removesuffix(" …")
        in passage
    )


def test_a_quote_from_elsewhere_is_given_no_context():
    assert in_context("In the title", "Other words.") == QuoteInContext("", "In the title", "")


@given(st.lists(WORDS, max_size=5), st.lists(WORDS, max_size=5), WORDS)
def test_no_change_goes_unshown(old, new, shared):
    before, after = (article_of(paragraph(shared, *texts)) for texts in (old, new))
    changes = changes_between(before, after)
    marked = {key for change in changes for key in change.keys}
    assert bool(changes) == (old != new)
    assert all(f"0-0-{n}" in marked for n, text in enumerate(new, 1) if text not in (*old, shared))


def test_changes_to_words_citations_and_code_are_shown():
    old = article_of(paragraph("It cost 19 cents a mile."), Block(kind="code", code="x = 1"))
    new = article_of(paragraph("It cost 12 cents a mile."), old.document.sections[0].blocks[1])
    (change,) = changes_between(old, new)
    assert change.pieces == [
        ("same", "It cost"),
        ("del", "19"),
        ("ins", "12"),
        ("same", "cents a mile."),
    ]

    recoded = article_of(old.document.sections[0].blocks[0], Block(kind="code", code="x = 2"))
    assert [change.keys for change in changes_between(old, recoded)] == [["0-1"]]
    (change,) = changes_between(
        article_of(paragraph("A.")), article_of(paragraph("A.", passages=(2,)))
    )
    assert "citations" in change.remark


def test_changes_of_form_emphasis_and_order_are_shown():
    prose = paragraph("One thing.", "Another.")
    bold = Sentence(text="Another.", marks=(Mark(kind="strong", start=0, end=7),))
    for blocks, shown in (
        ([prose.model_copy(update={"kind": "list"})], "paragraph became list"),
        ([paragraph("One thing."), paragraph("Another.")], "a break was added"),
        ([Block(sentences=(prose.sentences[0], bold))], "**Another**"),
    ):
        (change,) = changes_between(article_of(prose), article_of(*blocks))
        assert shown in f"{change.remark} {change.pieces}"

    sections = [Section(heading=name, blocks=(paragraph(f"{name} text."),)) for name in "ABC"]
    old, new = (
        Article(made_from="", document=Document(sections=[sections[n] for n in order]))
        for order in ((0, 1, 2), (1, 2, 0))
    )
    assert [(c.where, c.remark) for c in changes_between(old, new)] == [
        ("A", "moved from section 1 to 3")
    ]
