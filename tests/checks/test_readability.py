from langgraph_app.article.brief import Brief
from langgraph_app.article.document import Block, Document, Section, Sentence
from langgraph_app.catalog.loader import load_catalog
from langgraph_app.checks.readability import check_reading_level, reading_grade, score

EASY = "You can see 2 bees in the hive."
HARD = "Organizational interoperability necessitates comprehensive institutional collaboration."


def scored(text, language="en"):
    rules = load_catalog().resolve(Brief(topic="Bees", language=language))
    section = Section(blocks=(Block(sentences=(Sentence(text=text),)),))
    scores = score(Document(sections=(section,)), rules)
    return scores, check_reading_level(scores, rules)


def test_the_grade_is_flesch_kincaid():
    # 10 words and 15 syllables: 0.39 * 10 + 11.8 * 1.5 - 15.59.
    assert reading_grade(["The little table wanted seven boxes that we once moved."]) == 6.0


def test_hard_text_gets_a_note_that_is_labelled_and_does_not_block():
    scores, (note,) = scored(HARD)
    assert not note.blocking
    assert "heuristic" in note.message
    assert scores["engagement"] < scored(EASY)[0]["engagement"]
    assert scored(EASY)[1] == []


def test_english_formulas_are_not_applied_to_other_languages():
    assert scored("Die Bienen fliegen.", "de") == (
        {"words_per_sentence": 3.0, "long_sentence_share": 0.0},
        [],
    )
