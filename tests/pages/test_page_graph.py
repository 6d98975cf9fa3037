import dataclasses
import json
from pathlib import Path

import pytest

from langgraph_app.core.budget import Budget, Budgets
from langgraph_app.core.errors import CallBudgetExceeded, ModelFailure
from langgraph_app.core.ports import Services
from langgraph_app.core.types import Tier, sha256
from langgraph_app.models.gateway import Gateway
from langgraph_app.models.settings import ModelSettings
from langgraph_app.pages.files import prepare_image
from langgraph_app.pages.state import BROWSER
from langgraph_app.testing.fakes import ScriptedModel, scripted_services
from langgraph_app.testing.script import FAULTS, Outcome

ROUTE = "inventory strategy structure copy design assembly quality_gate publisher".split()


def section(state, kind):
    return next(section for section in state.page.sections if section.kind == kind)


def repairs(state):
    return [(repair.action, repair.fault) for repair in state.publication.record.repairs]


async def test_a_description_becomes_a_page_with_its_record(make_page):
    state = await make_page()
    record = state.publication.record
    assert list(record.route) == ROUTE
    assert (record.file, record.text_sha256) == ("index.html", sha256(state.html))
    assert [(i.title, i.price) for i in section(state, "pricing").items] == [
        ("Puncture repair", "£12"),
        ("Full service", "£65"),
    ]
    assert 'href="tel:01632960123"' in state.html
    assert repairs(state) == []


@pytest.mark.parametrize(
    "path",
    sorted((Path(__file__).parents[2] / "benchmarks" / "page_descriptions").glob("*.txt")),
    ids=lambda path: path.stem,
)
async def test_the_simulator_answers_every_step_for_any_business(make_page, path):
    assert repairs(await make_page(path.read_text(encoding="utf-8"), custom=["A list"])) == []


async def test_gaps_are_reported_and_not_filled(make_page):
    state = await make_page("Acme is a map shop.")
    assert [s.kind for s in state.page.sections] == ["hero"]
    gaps = [note.message for note in state.publication.record.notes if note.check == "gap"]
    assert "No prices were given, so the page shows none." in gaps


async def test_the_owners_text_stays_text(make_page):
    state = await make_page(
        'Acme is a shop. <img src=x onerror="go()"> sells well.', name="<i>A</i>"
    )
    assert "<img" not in state.html and "<i>" not in state.html


def with_invented_price(reply):
    if "items" in reply:
        reply["items"][1]["text"] = "Every tune-up is just £19."
    return reply


async def test_only_the_item_at_fault_is_asked_for_again(make_page, page_script):
    clean = await make_page()
    page_script.on("page_copy_section", change=with_invented_price, times=6)
    state = await make_page()
    assert state.page == clean.page
    assert repairs(state) == [("patch", "invented_figure")]
    (patch,) = page_script.questions("page_copy_section_part")
    assert "One part of your reply, items[1]" in patch.text


async def test_a_price_invented_every_time_fails_the_run(make_page, page_script):
    page_script.on("page_copy_section_part", change=lambda _: Outcome("{}"))
    page_script.on("page_copy", change=with_invented_price)
    with pytest.raises(ModelFailure, match="19") as failure:
        await make_page()
    assert (failure.value.kind, failure.value.stage) == ("invented_figure", "copy")


@pytest.mark.parametrize(
    ("task", "change", "fault"),
    [
        ("page_strategy", lambda r: r | {"name": "Velo World"}, "invented_name"),
        ("page_strategy", lambda r: r | {"promise": "Save 40% today."}, "invented_figure"),
        ("page_structure", lambda r: {"outline": r["outline"][:-1]}, "structure"),
        (
            "page_structure",
            lambda r: {"outline": [{"kind": "hero", "facts": [99]}, *r["outline"][1:]]},
            "structure",
        ),
        ("page_copy", lambda r: r | {"heading": "Award-winning repairs"}, "invented_promise"),
        ("page_copy", lambda r: r | {"heading": ""}, "empty_field"),
        ("page_design", lambda r: r | {"palette": "neon"}, "design"),
        (
            "page_design",
            lambda r: r | {"looks": [k | {"layout": "x"} for k in r["looks"]]},
            "design",
        ),
    ],
)
async def test_each_model_step_is_audited(make_page, page_script, task, change, fault):
    page_script.on(task, change=change, times=1)
    assert [kind for _, kind in repairs(await make_page())] == [fault]


async def test_testimonials_cannot_be_planned_without_one(make_page, page_script):
    extra = {"kind": "testimonials", "facts": [0]}
    page_script.on("page_structure", change=lambda r: {"outline": [*r["outline"], extra]}, times=1)
    assert "testimonials" not in [
        s.kind for s in (await make_page("Acme is a shop. We sell maps.")).page.sections
    ]


def with_script(reply):
    return reply | {"html": reply["html"].replace("<ul>", "<script>go()</script><ul>")}


async def test_a_refused_custom_section_is_repaired(make_page, page_script):
    page_script.on("page_design_custom", change=with_script, times=1)
    state = await make_page(custom=["A list of what we do"])
    assert repairs(state) == [("patch", "script")]
    assert '<div id="custom-root">' in state.html and "<script" not in state.html


async def test_a_custom_section_cannot_invent_either(make_page, page_script):
    css = '#custom-root::after { content: "Only £19" }'
    page_script.on("page_design_custom", change=lambda r: r | {"css": css}, times=1)
    assert "£19" not in (await make_page(custom=["A list of what we do"])).html


@pytest.mark.parametrize("chat", [FAULTS["chatty"], lambda _: Outcome("Sure! I took it out.")])
async def test_a_chatty_correction_fails_with_the_first_error(make_page, page_script, chat):
    page_script.on("page_design_custom", change=with_script, times=1)
    page_script.on("page_design_custom", change=chat)
    with pytest.raises(ModelFailure, match="<script> runs script") as failure:
        await make_page(custom=["A list of what we do"])
    assert (failure.value.kind, failure.value.stage) == ("script", "design")
    assert len(list(page_script.questions("page_design_custom"))) == 4


async def test_budgets_bite(make_page, page_script):
    services = scripted_services(page_script, budgets=Budgets(run=Budget(calls=4)))
    with pytest.raises(CallBudgetExceeded):
        await make_page(services=services)
    assert len(page_script.asked) == 4


async def test_every_image_is_placed(make_page, page_script, photograph):
    images = [prepare_image(f"{c} bike.jpg", photograph(colour=c)) for c in ("red", "blue")]
    unplaced = lambda r: r | {"looks": [look | {"images": []} for look in r["looks"]]}  # noqa: E731
    page_script.on("page_design", change=unplaced, times=1)
    state = await make_page(images=images)
    assert all(f'src="{image.file}" alt="{image.alt}"' in state.html for image in images)


@pytest.mark.parametrize(
    ("colour", "role"), [("#8a1538", "accent"), ("#ffee00", "glow"), ("#808080", None)]
)
async def test_a_brand_colour_is_used_only_where_it_can_be_read(make_page, colour, role):
    state = await make_page(f"Acme is a shop. Our brand colour is {colour}.")
    assert [name for name, value in state.page.theme.palette if value == colour] == [role] * bool(
        role
    )
    assert any(note.check == "contrast" for note in state.gate.findings) == (not role)


def seeing(script, tools):
    settings = ModelSettings(default="scripted:model", vision="scripted:model", backoff_seconds=0)
    gateway = Gateway(settings, {"scripted:model": ScriptedModel(script)})
    return Services(models=gateway.for_tier(Tier.STANDARD), tools=tools)


async def camera(html):
    return (b"png",)


async def test_a_vision_model_adds_findings(make_page, page_script):
    page_script.on("page_design_inspect", change=lambda _: {"problems": ["hero: text overlaps"]})
    report = (await make_page(services=seeing(page_script, {BROWSER.name: camera}))).gate
    assert "visual_inspection" in report.checks_run
    assert [finding.message for finding in report.findings] == ["hero: text overlaps"]


async def test_an_inspection_that_did_not_happen_says_why(make_page, page_script):
    page_script.fault("empty", "page_design_inspect", times=None)
    for services, reason in (
        (None, "No vision model"),
        (seeing(page_script, {}), "No browser"),
        (seeing(page_script, {BROWSER.name: camera}), "no usable reply"),
    ):
        report = (await make_page(services=services)).gate
        assert "visual_inspection" not in report.checks_run
        assert reason in report.checks_not_run[-1].reason


async def test_a_small_models_inventions_are_cut(make_page, page_script):
    offered = ["Award-Winning Repairs", "Repairs In York", "Most Repairs In 2 Days"]
    page_script.on("page_copy", change=lambda _: {"headings": offered})
    page_script.on("page_strategy", change=lambda r: {"name": r["name"], "tone": "calm"})
    state = await make_page(services=scripted_services(page_script, model="local:small/model"))
    assert state.page.sections[0].heading == "Most repairs in 2 days"
    assert "Award" not in state.html and "ork<" not in state.html
    assert ("cut", "weak_claim") in repairs(state)
    assert "You get a written estimate before we start." in state.html


async def test_a_small_models_title_keeps_its_facts_unit_and_denial(make_page, page_script):
    offered = ["Within one day", "Long contract", "Business day"]
    page_script.on("page_copy", change=lambda _: {"headings": offered})
    page_script.on("page_strategy", change=lambda r: {"name": r["name"], "tone": "calm"})
    state = await make_page(
        "Acme is a moving firm. We reply within one business day. There is never a long contract "
        "to sign. We move pianos too.",
        services=scripted_services(page_script, model="local:small/model"),
    )
    assert [item.title for item in section(state, "features").items][:2] == ["Business day", ""]
    assert state.page.theme.emblem == "truck"


async def test_the_gate_does_not_trust_earlier_stages(make_page):
    from langgraph_app.core.errors import GateRefused
    from langgraph_app.core.runner import run_with_contract
    from langgraph_app.pages.page import Page
    from langgraph_app.pages.rendering import render_page
    from langgraph_app.pages.stages.publishing import quality_gate

    state = await make_page()
    for old, new in (
        ("£65", "£12"),
        ("by lunchtime", "in minutes"),
        ("tel:01632960123", "tel:999"),
    ):
        page = Page(**json.loads(state.page.model_dump_json().replace(old, new)))
        with pytest.raises(GateRefused):
            await run_with_contract(
                quality_gate, dataclasses.replace(state, page=page, html=render_page(page))
            )
    with pytest.raises(GateRefused, match="missing from the page"):
        await run_with_contract(
            quality_gate, dataclasses.replace(state, html=state.html.replace("£65", "£6"))
        )
