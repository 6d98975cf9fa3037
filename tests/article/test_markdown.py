from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from langgraph_app.article.document import (
    Block,
    Document,
    Section,
    Sentence,
    count_words,
    read_inline,
)
from langgraph_app.article.evidence import Source
from langgraph_app.article.markdown import inline_markdown, render
from langgraph_app.article.outputs import Article, Reference, Seo

PIECES = [*"#>-+*_[]()<>&!\\~=|.: a1", "<b>", "&amp;", "1.", "2)", "---", "](x)", "~~", "é"]
hostile = st.lists(st.sampled_from(PIECES), min_size=1, max_size=10).map("".join).filter(str.strip)
PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def article_of(*blocks, heading="", **fields):
    document = Document(sections=[Section(heading=heading, blocks=blocks)])
    return Article(made_from="", document=document, **fields)


@given(hostile, st.sampled_from(["paragraph", "list", "steps"]))
def test_any_text_reads_back_as_that_text_and_no_markup(text, kind):
    block = Block(kind=kind, sentences=[Sentence(text=text)])
    tokens = PARSER.parse(render(article_of(block, heading=text, disclosures=[text])))
    inline = [token.children for token in tokens if token.type == "inline"]
    assert [[(c.type, c.content) for c in line] for line in inline] == [
        [("text", " ".join(text.split()))]
    ] * 3


def test_code_cannot_close_its_own_fence():
    code = "```\n<script>alert(1)</script>\n````"
    (token,) = PARSER.parse(render(article_of(Block(kind="code", code=code, language="a b`"))))
    assert (token.type, token.content) == ("fence", f"{code}\n")


def test_references_keep_their_numbers_across_a_gap():
    source = Source(id="s", title="Report", name="report.md")
    references = [Reference(number=n, source=source, passages=[n]) for n in (2, 3, 7)]
    html = PARSER.render(render(article_of(references=references)))
    assert '<ol start="2">' in html and '<ol start="7">' in html


def test_front_matter_holds_any_title():
    import yaml

    seo = Seo(made_from="", title='A: "b" #c\n---\nd', description="- e", slug="f")
    front = render(article_of(), seo).split("\n---\n")[0]
    assert yaml.safe_load(front) == {"title": seo.title, "description": "- e", "slug": "f"}


def test_words_are_counted_in_scripts_without_spaces_too():
    assert count_words("It cost $4.2 million — twice as much.") == 7
    assert count_words("รถตู้ไฟฟ้ามีราคาถูก") == 4
    assert count_words("電気自動車は安い") == 4


def test_a_run_of_blocks_shares_one_marker_outside_its_table():
    def block(*cited, **more):
        sentences = [Sentence(text=f"Of {ids}.", passages=ids) for ids in cited]
        return Block(sentences=sentences, **more)

    source = Source(id="s", title="Report", name="report.md")
    references = [Reference(number=n, source=source, passages=[n]) for n in (1, 2)]
    blocks = block([1], [2]), block([1, 2], []), block([1], kind="table", header=["A"]), block([2])
    article = article_of(*blocks, references=references, markers="run")
    assert [article.markers_in(one) for one in article.document.sections[0].blocks] == [
        [[], []],
        [[1, 2], []],
        [[]],
        [[2]],
    ]
    note = block([], [])
    article = article_of(blocks[2], note, references=references, markers="run")
    assert [*map(article.markers_in, article.document.sections[0].blocks)] == [[[]], [[], [1]]]


@given(st.lists(st.tuples(st.text("ab é.", min_size=1), st.sampled_from(["", "*", "**"]))))
def test_emphasis_reads_back_as_it_was_written(parts):
    markdown = " ".join(f"{mark}w{text.strip()}w{mark}" for text, mark in parts)
    sentence = read_inline(markdown)
    assert "*" not in sentence.text and read_inline(inline_markdown(sentence)) == sentence
