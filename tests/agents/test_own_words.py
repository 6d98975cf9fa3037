"""Whatever a model does to a text, what a person typed in it comes back."""

from hypothesis import given, settings
from hypothesis import strategies as st

from langgraph_app.agents.writing.hand_edits import restored
from langgraph_app.article.document import Block, Document, Section, Sentence

TEXTS = """
    Vans cost less by the mile.|The vans cost far less by the mile.|Winter shortens the day.
    |Ask your drivers first.|Ask the drivers first of all.|Call the power company.|Plan for cold.
""".replace("\n", "").split("|")
LINES = st.sampled_from([text.strip() for text in TEXTS])


@st.composite
def documents(draw):
    texts, sections = draw(st.lists(LINES, unique=True)), [[]]
    for text in texts:
        if sections[-1] and draw(st.booleans()):
            sections.append([])
        if not sections[-1] or draw(st.booleans()):
            sections[-1].append((draw(st.sampled_from(["paragraph", "list"])), []))
        sections[-1][-1][1].append(Sentence(text=text, passages=draw(st.sampled_from([(), (1,)]))))
    made = [[Block(kind=kind, sentences=own) for kind, own in blocks] for blocks in sections]
    return Document(sections=[Section(blocks=blocks) for blocks in made])


@settings(max_examples=300)
@given(documents(), documents(), st.sets(LINES))
def test_each_of_their_sentences_is_there_once_and_as_they_left_it(old, new, own):
    after = [sentence for _, _, sentence in restored(old, new, own).walk()]
    for _, _, sentence in old.walk():
        assert sentence.text not in own or after.count(sentence) == 1
    assert restored(old, old, own) == old


def test_a_rewording_gives_way_and_a_dropped_sentence_follows_what_it_followed():
    def text(*lines):
        block = Block(sentences=[Sentence(text=line) for line in lines])
        return Document(sections=[Section(blocks=[block])])

    mine = ["Ask your drivers first.", "Plan for cold."]
    old = text(mine[0], "Vans cost less by the mile.", mine[1], "Call the power company.")
    new = text("Ask your drivers at first.", "The vans cost less by the mile.", "Then wait.")
    assert restored(old, new, mine) == text(
        mine[0], "The vans cost less by the mile.", mine[1], "Then wait."
    )
