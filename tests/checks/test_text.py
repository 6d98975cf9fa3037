import pytest
from hypothesis import given
from hypothesis import strategies as st

from langgraph_app.checks.text import split_sentences, terms


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Finch paid $4.2 million to the U.S. Treasury.", "It was late."],
        ['"Is it safe?" she asked.', "It was."],
        ["It holds approx. 40 litres.", "That is enough."],
    ],
)
def test_only_a_sentence_end_ends_a_sentence(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


def test_a_long_paragraph_is_split_as_a_short_one_is():
    sentences = [f"Hive number {n} gave honey." for n in range(900)]
    assert split_sentences(" ".join(sentences)) == sentences


@given(st.text(st.sampled_from('Ab é.?" \n。'), max_size=60), st.sampled_from([1, 300]))
def test_no_text_is_lost(piece, times):
    assert "".join("".join(split_sentences(piece * times)).split()) == "".join(
        (piece * times).split()
    )


def test_terms_are_stems_without_case_accents_or_stop_words():
    assert terms("The Café's running costs") == terms("cafe runs, cost") == ["cafe", "run", "cost"]
    assert terms("Betten", "de-AT") == ["bett"]
    assert terms("蜜蜂箱", "zh") == ["蜜蜂", "蜂箱"]


@pytest.mark.parametrize("second", ["'s Nachts kwam er lucht binnen.", "’t Is weer droog."])
def test_an_apostrophe_that_opens_a_sentence_stays_with_it(second):
    first = "De klep sloot niet."
    assert split_sentences(f"{first} {second}", "nl") == [first, second]
