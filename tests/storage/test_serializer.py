from dataclasses import dataclass

import ormsgpack
import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.serde.encrypted import EncryptedSerializer
from langgraph.checkpoint.serde.jsonplus import EXT_PYDANTIC_V2, JsonPlusSerializer
from langgraph.types import Interrupt

from langgraph_app import Brief, EnrichedContentState
from langgraph_app.core.errors import UnreadableCheckpoint
from langgraph_app.core.state import ArticleInput
from langgraph_app.pages.state import PageState
from langgraph_app.storage import serializer
from langgraph_app.storage.serializer import serializer_for, stored_classes, with_serializer

# The class names that users' checkpoints hold, by field. Add lines, and change none.
SHARED = {
    "trail": "StageRecord",
    "revision": "Revision",
    "gate": "Report",
    "publication": "Publication",
}
STORED = {
    EnrichedContentState: SHARED
    | {
        "brief": "Brief",
        "rules": "Rules",
        "plan": "Plan",
        "research": "Research",
        "assignments": "Assignment",
        "draft": "Draft",
        "edit": "Edit",
        "illustration": "Illustration",
        "code_findings": "Finding",
        "findings": "Finding",
        "article": "Article",
        "seo": "Seo",
        "decisions": "Decision",
        "earlier_vouches": "Vouch",
    },
    PageState: SHARED
    | {
        "brief": "PageBrief",
        "parent_page": "Page",
        "inventory": "Inventory",
        "strategy": "Strategy",
        "slots": "Slot",
        "copy": "Copy",
        "design": "Design",
        "page": "Page",
        "inspection": "Inspection",
    },
}
BRIEF = Brief(topic="Bees", tier="premium")


def stored(module, name, fields):
    packed = ormsgpack.packb([module, name, fields, "model_validate_json"])
    return ormsgpack.Ext(EXT_PYDANTIC_V2, packed)


def old_brief(name="Brief", **fields):
    return stored("langgraph_app.core.brief", name, BRIEF.model_dump(mode="json") | fields)


def load(value, serde=None):
    serde = serde or serializer_for(EnrichedContentState)
    return serde.loads_typed(("msgpack", ormsgpack.packb(value)))


@pytest.mark.parametrize("state", STORED)
def test_every_stored_name_still_means_the_class_of_its_field(state):
    """If this fails after a rename, add the old name to `RENAMED`."""
    held = {
        name: classes
        for name, field in state.__pydantic_fields__.items()
        if (classes := serializer._classes_in(field.annotation))
    }
    assert held == {field: [stored_classes(state).get(n)] for field, n in STORED[state].items()}


def test_a_class_is_found_whatever_module_it_was_stored_under():
    assert load({"brief": old_brief()}) == {"brief": BRIEF}


def test_a_renamed_class_is_found_by_its_old_name(monkeypatch):
    @dataclass
    class State:
        brief: Brief

    monkeypatch.setattr(serializer, "RENAMED", {"Request": "Brief"})
    assert load(old_brief("Request"), serializer_for(State)) == BRIEF


def test_a_moved_class_is_found_inside_an_interrupt():
    packed = JsonPlusSerializer().dumps_typed(Interrupt(value=[BRIEF], id="a"))[1]
    moved = packed.replace(Brief.__module__.encode(), Brief.__module__[:-1].encode() + b"_")
    loaded = serializer_for(EnrichedContentState).loads_typed(("msgpack", moved))
    assert loaded == Interrupt(value=[BRIEF], id="a")


def test_an_input_given_as_a_dataclass_is_read_as_its_fields():
    serde = serializer_for(EnrichedContentState)
    assert serde.loads_typed(serde.dumps_typed(ArticleInput(brief=BRIEF))) == {"brief": BRIEF}


@pytest.mark.parametrize(
    ("value", "message"),
    [(old_brief("Gone"), "Gone, which this version"), (old_brief(tier="gold"), "Brief.*tier")],
)
def test_an_unknown_or_invalid_value_is_an_error_and_never_a_dict(value, message):
    with pytest.raises(UnreadableCheckpoint, match=message):
        load([value])


def test_no_class_of_another_package_is_built():
    assert load(stored("argparse", "Namespace", {"a": 1})) == {"a": 1}


def test_a_users_encrypted_serializer_reads_old_paths_and_stays_encrypted():
    class Reverse:
        def encrypt(self, plaintext):
            return "reversed", plaintext[::-1]

        def decrypt(self, name, ciphertext):
            return ciphertext[::-1]

    saver = InMemorySaver(serde=EncryptedSerializer(Reverse()))
    serde = with_serializer(saver, EnrichedContentState).serde
    assert serde.loads_typed(("msgpack+reversed", ormsgpack.packb(old_brief())[::-1])) == BRIEF
    assert b"Bees" not in serde.dumps_typed(BRIEF)[1]


def test_a_users_own_serializer_class_keeps_its_behaviour():
    class Reversing(JsonPlusSerializer):
        def loads_typed(self, data):
            return super().loads_typed((data[0], data[1][::-1]))

    serde = with_serializer(InMemorySaver(serde=Reversing()), EnrichedContentState).serde
    assert isinstance(serde, Reversing)
    assert serde.loads_typed(("msgpack", ormsgpack.packb(old_brief())[::-1])) == BRIEF
