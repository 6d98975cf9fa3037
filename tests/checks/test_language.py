# ruff: noqa: E501
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from langgraph_app.article.document import Block, Document, Place, Section, Sentence
from langgraph_app.checks.language import check_language, knows, name_of, tag_of

PROSE = {
    "en": "Bees swarm in spring when the hive grows crowded, and the old queen leaves with half of the workers.",
    "de": "Bienen schwärmen im Frühling, wenn der Stock zu eng wird, und die alte Königin zieht mit der Hälfte des Volkes aus.",
    "es": "Las abejas enjambran en primavera cuando la colmena se llena, y la reina vieja se va con la mitad de las obreras.",
    "pt-BR": "As abelhas enxameiam na primavera quando a colmeia fica cheia, e a rainha velha sai com metade das operárias.",
    "nb": "Biene svermer om våren når kuben blir for trang, og den gamle dronningen drar ut med halvparten av arbeiderne.",
    "ru": "Пчёлы роятся весной, когда в улье становится тесно, и старая матка улетает с половиной рабочих пчёл.",
    "ja": "ミツバチは春に巣が混み合うと分蜂し、古い女王は働きバチの半分を連れて出ていきます。",
    "zh-TW": "春天蜂巢變得擁擠時，蜜蜂就會分群，老蜂王會帶著一半的工蜂離開原來的巢穴。",
}  # fmt: skip


def document(*texts, kind="paragraph"):
    blocks = (Block(kind=kind, sentences=(Sentence(text=text),)) for text in texts)
    return Document(sections=tuple(Section(blocks=(block,)) for block in blocks))


@pytest.mark.parametrize("language", PROSE)
def test_only_the_section_in_another_language_is_found(language):
    other = "de" if language == "en" else "en"
    (finding,) = check_language(document(PROSE[language], PROSE[other]), language)
    assert finding.place == Place(section=1)
    assert f"Write it in {name_of(language)}" in finding.message


@pytest.mark.parametrize("language", sorted(PROSE.keys() - {"en"}))
def test_other_languages_do_not_pass_for_english(language):
    assert len(check_language(document(PROSE[language]), "en")) == 1


@pytest.mark.parametrize(
    "text",
    [
        "Voilà, c'est tout.",
        "We thank José María Fernández de la Vega, Francisco Gutiérrez, Ana Belén Rodríguez, "
        "Juan Carlos Domínguez and Universidad Autónoma de Ciudad Juárez.",
        f"The keeper wrote “{PROSE['de']}” in her notes.",
        f"Run `{PROSE['es']}` to see it.",
    ],
)
def test_short_sections_names_quotations_and_code_raise_no_alarm(text):
    assert check_language(document(text), "en") == []


def test_tables_are_left_out():
    assert check_language(document(PROSE["de"], kind="table"), "en") == []


def test_a_language_that_cannot_be_recognized_is_not_guessed_at():
    assert not knows("qqq")
    (skipped,) = check_language(document(PROSE["en"]), "qqq")
    assert skipped.reason == "The language qqq cannot be detected."


def test_names_and_tags():
    assert (name_of("de-AT"), name_of("zh-TW"), name_of("he")) == ("German", "Chinese", "Hebrew")
    assert (tag_of("german"), tag_of("Hebrew"), tag_of("Elvish")) == ("de", "he", None)
    assert (tag_of("ga"), tag_of("Lao"), tag_of("Norwegian")) == (None, "lo", "no")


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text(max_size=20))
def test_stray_characters_neither_crash_nor_sway_the_detector(noise):
    assert check_language(document(f"{PROSE['en']} {PROSE['en']} {noise}"), "en") == []
