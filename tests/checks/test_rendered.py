from hypothesis import given, settings
from hypothesis import strategies as st

from langgraph_app.article.document import Block, Document, Image, Mark, Section, Sentence
from langgraph_app.article.evidence import Source
from langgraph_app.article.markdown import render
from langgraph_app.article.outputs import Article, Reference, Seo
from langgraph_app.checks.rendered import read_back

PIECES = [*"ab1. *_[]<>#&;\\~-+=!():\"'é日\u00a0\u2028", " `x<y` ", "&amp;", "1.", "---"]
TEXT = st.lists(st.sampled_from(PIECES), max_size=6).map(lambda pieces: "".join(pieces) + "z")
URL = st.sampled_from([None, "https://a.example/é (b)?c=1&d=%20", "https://bücher.example/a[1]"])


@settings(derandomize=True, deadline=None)
@given(st.lists(TEXT, min_size=4, max_size=4), URL, st.sampled_from(["sentence", "run"]))
def test_any_text_reads_back_from_every_part_of_an_article(texts, url, markers):
    a, b, c, d = texts
    said = [Sentence(text=a, passages=[1]), Sentence(text=b, passages=[1]), Sentence(text=c)]
    kinds = ("paragraph", "list", "steps", "quote", "subheading")
    blocks = [
        *(Block(kind=kind, sentences=said) for kind in kinds),
        Block(kind="table", header=[a, "|"], sentences=[Sentence(text=f"{c} | {d}", passages=[1])]),
        Block(kind="code", code=f"{a}\n```\n{b}"),
        Block(kind="figure", image=Image(filename="a b.png", alt=d, png_base64=""), sentences=said),
    ]
    source = Source(id="s", title=c, name=d, url=url)
    article = Article(
        made_from="",
        document=Document(title=a, sections=[Section(heading=b, blocks=blocks)]),
        references=[Reference(number=2, source=source, passages=[1])],
        disclosures=[d],
        contents=True,
        markers=markers,
    )
    seo = Seo(made_from="", title=a, description=b, slug="s", keywords=[c, d])
    assert list(read_back(render(article, seo), article, seo)) == []


@settings(derandomize=True, deadline=None)
@given(st.lists(TEXT, min_size=2, max_size=3))
def test_a_note_in_italics_has_one_pair_of_marks_and_reads_back(texts):
    texts = [" ".join(f"a{text}".split()) for text in texts]
    marked = [Sentence(text=t, marks=[Mark(kind="emphasis", start=0, end=len(t))]) for t in texts]
    document = Document(sections=[Section(blocks=[Block(sentences=marked)])])
    text = render(article := Article(made_from="", document=document))
    assert "z* *a" not in text and list(read_back(text, article, None)) == []
