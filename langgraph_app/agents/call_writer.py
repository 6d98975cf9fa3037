"""The call writer: gives each section its own share of the evidence."""

from collections.abc import Iterable, Sequence

from langgraph_app.agents.writing.context import assignments_of
from langgraph_app.article.document import count_words
from langgraph_app.article.evidence import Research
from langgraph_app.article.outputs import Assignment, Plan
from langgraph_app.core.agent_contracts import Contract, stage
from langgraph_app.core.scope import Ports, write_stage_output
from langgraph_app.core.state import EnrichedContentState

CONTRACT = Contract(
    name="call_writer",
    owner="editorial",
    purpose="Give each section the evidence that the plan chose, or deal out what search found.",
    requires={"plan": Plan, "research": Research},
    writes={"assignments": tuple[Assignment, ...]},
    next_steps=("writer",),
)
_EVIDENCE_PER_WORD = 1.8
_SPARE_PASSAGES = 4


@stage(CONTRACT)
async def call_writer(state: EnrichedContentState, ports: Ports) -> None:
    assert state.plan and state.research
    ranked = bool(state.research.ranked)
    shares = _shared_out(state.plan, state.research) if ranked else assignments_of(state.plan)
    write_stage_output(state, "assignments", shares)


def _shared_out(plan: Plan, research: Research) -> tuple[Assignment, ...]:
    sections = plan.sections
    by_topic = [passage.id for passage in research.passages]
    sizes = {passage.id: count_words(passage.text) for passage in research.passages}
    ranked = research.ranked
    # An opening is about the topic as a whole. The others fall back on it when their own run out.
    wishes = {
        s: [*(() if section.role == "opening" else ranked[s]), *by_topic]
        for s, section in enumerate(sections)
    }
    shares = _with_required_sources(research, ranked, list(wishes))
    taken = {n for share in shares.values() for n in share}

    def is_short(s: int) -> bool:
        return sum(sizes[n] for n in shares[s]) < _EVIDENCE_PER_WORD * sections[s].words

    def give_each_one(to: Iterable[int]) -> bool:
        return sum(_give_best(wishes[s], shares[s], taken) for s in to if is_short(s)) > 0

    # The opening could use any passage, so after its first it waits for the body.
    give_each_one(wishes)
    for group in ([s for s in wishes if sections[s].role == "body"], list(wishes)):
        while give_each_one(group):
            pass
    spares: dict[int, list[int]] = {s: [] for s in range(len(sections))}
    for _ in range(_SPARE_PASSAGES):
        for s in wishes:
            if sections[s].role == "body":
                _give_best(wishes[s], spares[s], taken)
    for s in wishes:
        # With fewer passages than sections, some have to be shared.
        shares[s] = shares[s] or list(wishes[s][:2])
    return tuple(
        Assignment(
            section=s,
            passages=tuple(shares[s]),
            spare=tuple(spares[s]),
        )
        for s in range(len(sections))
    )


def _give_best(wishes: Sequence[int], share: list[int], taken: set[int]) -> bool:
    """Give a section the best passage that no other has."""
    passage = next((n for n in wishes if n not in taken), None)
    if passage is not None:
        share.append(passage)
        taken.add(passage)
    return passage is not None


def _with_required_sources(
    research: Research, ranked: Sequence[Sequence[int]], sections: list[int]
) -> dict[int, list[int]]:
    shares: dict[int, list[int]] = {s: [] for s in sections}
    for source in research.sources:
        own = [passage.id for passage in research.passages if passage.source == source.id]
        if source.required and own:
            places = [(ranked[s].index(n), s, n) for s in sections for n in own if n in ranked[s]]
            _, section, passage = min(places, default=(0, sections[-1], own[0]))
            shares[section].append(passage)
    return shares
