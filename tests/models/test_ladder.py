import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from langgraph_app.core.errors import ModelFailure
from langgraph_app.core.ports import Fault
from langgraph_app.models.ladder import inherit, open_envelope
from langgraph_app.testing.fakes import scripted_services
from langgraph_app.testing.script import Outcome, Script
from tests.models.asking import ask


class Line(BaseModel):
    src: list[int]
    text: str


class Note(BaseModel):
    title: str
    lines: list[Line]


GOOD = {"title": "Bees", "lines": [{"src": [1], "text": "One."}, {"src": [2], "text": "Two."}]}
TEXT = json.dumps(GOOD)


async def climb(*replies, **asked):
    script = Script()
    for reply in replies:
        outcome = Outcome(reply) if isinstance(reply, str) else reply
        script.on("inline", times=1, change=lambda _, outcome=outcome: outcome)
    value, record = await ask(scripted_services(script), Note, **asked)
    return value.model_dump(), [repair.action for repair in record.repairs], script.asked


async def test_each_request_shows_the_shape():
    value, repairs, (question,) = await climb(TEXT)
    assert (value, repairs) == (GOOD, [])
    assert '{"title":"...","lines":[{"src":[1],"text":"..."}]}' in question.text


@pytest.mark.parametrize(
    "wrapped",
    [
        f"```json\n{TEXT}\n```",
        f"<think>Some {{thought}}.</think>\n{TEXT}",
        f'We need {{"title"}} here.</think>{TEXT}',
        f"Here it is: {TEXT} Enjoy!",
        f"{TEXT[:-1]},}}",
        TEXT.replace('"', "'"),
    ],
)
async def test_an_envelope_is_mended_without_a_call(wrapped):
    value, repairs, asked = await climb(wrapped)
    assert (value, repairs, len(asked)) == (GOOD, ["mend"], 1)


@given(st.lists(st.text('a{}[]",\\', max_size=6), min_size=1, max_size=3), st.data())
def test_no_cut_off_reply_is_ever_mended_into_validity(texts, data):
    whole = json.dumps({"lines": [{"text": text} for text in texts]})
    cut = whole[: data.draw(st.integers(0, len(whole) - 1))]
    assert isinstance(open_envelope(cut, allow_chatter=True), Fault)


async def test_valid_json_that_the_provider_calls_cut_off_is_asked_for_again():
    _, repairs, _ = await climb(Outcome(TEXT, stop="length"), TEXT)
    assert repairs == ["correct"]


async def test_a_missing_field_is_inherited_when_all_else_matches():
    value, repairs, asked = await climb({"lines": GOOD["lines"]}, parent=Note(**GOOD))
    assert (value, repairs, len(asked)) == (GOOD, ["inherit"], 1)


def test_nothing_is_inherited_into_text_that_changed_by_a_byte():
    changed = {"lines": [{"text": "One!"}, {"text": "Two."}]}
    assert inherit(changed, GOOD) == {"lines": [{"text": "One!"}, GOOD["lines"][1]]}
    assert inherit({}, GOOD) == {}


async def test_a_faulty_block_is_asked_for_alone_and_the_rest_is_untouched():
    def audit(note):
        return [
            Fault("bad_word", "Not that word.", ("lines", n))
            for n, line in enumerate(note.lines)
            if line.text == "Two."
        ]

    mended = {"src": [2], "text": "Three."}
    value, repairs, asked = await climb(TEXT, {"value": mended}, audit=audit)
    assert (value["lines"], repairs) == ([GOOD["lines"][0], mended], ["patch"])
    assert "lines[1]" in asked[1].text and "Not that word." in asked[1].text
    assert list(asked[1].schema["properties"]["value"]["properties"]) == ["src", "text"]


async def test_a_missing_field_is_asked_for_alone():
    value, repairs, _ = await climb({"lines": GOOD["lines"]}, {"value": "Bees"})
    assert (value, repairs) == (GOOD, ["patch"])


async def test_after_two_corrections_it_fails_with_the_first_error():
    with pytest.raises(ModelFailure) as raised:
        await climb("", '{"title": "Be', f"Sorry about that! {TEXT}", TEXT)
    assert raised.value.kind == "empty_reply"
    assert [line.split(":")[0] for line in raised.value.detail.split("\n")] == [
        "empty_reply",
        "truncated",
        "chatty_reply",
    ]
    assert "Resume the run" in str(raised.value)


async def test_nul_and_half_a_surrogate_pair_do_not_get_in():
    value, _, _ = await climb('{"title": "a\\u0000b\\ud800", "lines": []}')
    assert value["title"] == "ab\ufffd"
