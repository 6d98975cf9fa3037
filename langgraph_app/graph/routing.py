"""Where a run goes next. Each router only reads the state."""

from typing import Literal

from langgraph_app.article.lineage import wants_seo
from langgraph_app.core.state import EnrichedContentState as State
from langgraph_app.core.types import Tier


def after_planner(state: State) -> Literal["researcher", "writer"]:
    assert state.rules
    obliged = state.brief.obliges_research or state.rules.research == "required"
    return "researcher" if obliged or state.brief.tier != Tier.QUICK else "writer"


def after_writer(state: State) -> Literal["editor", "formatter"]:
    return "formatter" if state.brief.tier == Tier.QUICK else "editor"


def after_editor(state: State) -> Literal["writer", "formatter"]:
    assert state.edit
    return "writer" if state.edit.verdict == "NEEDS_EXPANSION" else "formatter"


def after_formatter(state: State) -> Literal["seo", "quality_gate"]:
    assert state.rules
    return "seo" if wants_seo(state.brief, state.rules) else "quality_gate"


def after_quality_gate(state: State) -> Literal["writer", "human_review", "publisher"]:
    assert state.gate
    if state.gate.referred:
        return "human_review"
    if not state.gate.passed:
        return "writer"
    return "human_review" if state.brief.tier == Tier.PREMIUM else "publisher"


def after_human_review(state: State) -> Literal["publisher", "writer", "formatter"]:
    match state.decisions[-1].action:
        case "approve":
            return "publisher"
        case "reject":
            return "writer"
        case "edit":
            return "formatter"
