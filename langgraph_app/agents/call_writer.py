"""The call writer: gives each section its instructions and its own share of the evidence."""

from collections.abc import Iterable, Sequence

from langgraph_app.agents.drafting.instructions import instructions_for
from langgraph_app.checks.sentences import split_sentences
from langgraph_app.checks.terms import terms
from langgraph_app.core.agent_contracts import Contract, stage
from langgraph_app.core.article import Assignment, Plan
from langgraph_app.core.brief import Brief
from langgraph_app.core.document import count_words
from langgraph_app.core.evidence import Research
from langgraph_app.core.scope import Ports, write_stage_output
from langgraph_app.core.state import EnrichedContentState

CONTRACT = Contract(
    name="call_writer",
    owner="editorial",
    purpose="Deal the evidence out, so that sections do not tell the same facts.",
    requires={"brief": Brief, "plan": Plan, "research": Research},
    writes={"assignments": tuple[Assignment, ...]},
    next_steps=("writer",),
)
_EVIDENCE_PER_WORD = 1.8
_SPARE_PASSAGES = 4
_LEADING = 8
_STATES = 0.65


@stage(CONTRACT)
async def call_writer(state: EnrichedContentState, ports: Ports) -> None:
    assert state.plan and state.research
    write_stage_output(state, "assignments", _assign(state.brief, state.plan, state.research))


def _assign(brief: Brief, plan: Plan, research: Research) -> tuple[Assignment, ...]:
    sections = plan.sections
    by_topic = [passage.id for passage in research.passages]
    sizes = {passage.id: count_words(passage.text) for passage in research.passages}
    ranked = research.ranked or [()] * len(sections)
    summing_up = {s for s, section in enumerate(sections) if section.role == "ending" and s >= 2}
    # An opening is about the topic as a whole. The others fall back on it when their own run out.
    wishes = {
        s: [*(_stating(brief, research) if section.role == "opening" else ranked[s]), *by_topic]
        for s, section in enumerate(sections)
        if s not in summing_up
    }
    shares = _with_required_sources(research, ranked, list(wishes))
    taken = {n for share in shares.values() for n in share}

    def is_short(s: int) -> bool:
        return sum(sizes[n] for n in shares[s]) < _EVIDENCE_PER_WORD * sections[s].words

    def deal_a_round(to: Iterable[int]) -> bool:
        return sum(_deal(wishes[s], shares[s], taken) for s in to if is_short(s)) > 0

    # The opening could use any passage, so after its first it waits for the body.
    deal_a_round(wishes)
    for group in ([s for s in wishes if sections[s].role == "body"], list(wishes)):
        while deal_a_round(group):
            pass
    spares: dict[int, list[int]] = {s: [] for s in range(len(sections))}
    for _ in range(_SPARE_PASSAGES):
        for s in wishes:
            if sections[s].role == "body":
                _deal(wishes[s], spares[s], taken)
    for s in wishes:
        # With fewer passages than sections, some have to be shared.
        shares[s] = shares[s] or list(wishes[s][:2])
    leads = list(dict.fromkeys(shares[s][0] for s in wishes if shares[s]))
    shares.update(dict.fromkeys(summing_up, leads[:3]))
    return tuple(
        Assignment(
            section=s,
            instructions=instructions_for(plan, s),
            passages=tuple(shares[s]),
            spare=tuple(spares[s]),
        )
        for s in range(len(sections))
    )


def _stating(brief: Brief, research: Research) -> list[int]:
    """A passage that states the topic in one sentence, where the best one lacks a word of it.

    That is how the news in a press release differs from its background.
    """
    topic, prose = (
        set(terms(brief.topic, brief.language)),
        [p for p in research.passages if not p.tabular],
    )
    lacking = topic.difference(*(terms(p.as_evidence(), brief.language) for p in prose[:1]))
    for passage in prose[1:_LEADING]:
        for sentence in split_sentences(passage.text, brief.language):
            shared = topic.intersection(terms(sentence, brief.language))
            if shared & lacking and len(shared) >= _STATES * len(topic):
                return [passage.id]
    return []


def _deal(wishes: Sequence[int], share: list[int], taken: set[int]) -> bool:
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
