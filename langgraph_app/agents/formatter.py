"""The formatter: builds the references from the retrieved records, and adds what is fixed."""

from collections import defaultdict
from itertools import count

from langgraph_app.core.agent_contracts import Contract, stage
from langgraph_app.core.article import Article, Draft, Edit, Illustration, Reference, Revision
from langgraph_app.core.brief import Brief
from langgraph_app.core.document import Document, Section
from langgraph_app.core.evidence import Research
from langgraph_app.core.lineage import body_to_format
from langgraph_app.core.rules import Rules
from langgraph_app.core.scope import Ports, write_stage_output
from langgraph_app.core.state import EnrichedContentState

CONTRACT = Contract(
    name="formatter",
    owner="production",
    purpose="Add references, disclosures, the contents list and any figure to the latest text.",
    requires={"brief": Brief, "rules": Rules, "draft": Draft},
    may_read={
        "edit": Edit,
        "research": Research,
        "illustration": Illustration,
        "revision": Revision,
        "article": Article,
    },
    writes={"article": Article},
    next_steps=("seo", "quality_gate"),
)


@stage(CONTRACT)
async def formatter(state: EnrichedContentState, ports: Ports) -> None:
    assert state.draft and state.rules
    document = body_to_format(state.brief, state.draft, state.edit)
    made_from = state.draft.digest()
    if (picture := state.illustration) and picture.made_from == made_from:
        section = document.sections[picture.section]
        pictured = Section(heading=section.heading, blocks=(*section.blocks, picture.figure))
        document = document.with_sections({picture.section: pictured})
    # Where sections must stay as they were, so must the numbers in them.
    keeps_numbers = state.revision or state.draft.author == "reviewer"
    earlier = state.article.references if state.article and keeps_numbers else ()
    article = Article(
        made_from=made_from,
        document=document,
        references=_references(document, state.research or Research(), earlier),
        disclosures=state.rules.disclosures,
        contents=state.rules.contents,
        language=state.rules.language,
    )
    write_stage_output(state, "article", article)


def _references(
    document: Document, research: Research, earlier: tuple[Reference, ...]
) -> tuple[Reference, ...]:
    """One for each page or heading of a source, numbered in order of first citation."""
    passages, sources = research.passages_by_id(), research.sources_by_id()
    cited: dict[tuple[str, str], set[int]] = defaultdict(set)
    for _, _, sentence in document.walk():
        for passage in (passages[n] for n in sentence.passages if n in passages):
            cited[passage.source, passage.locator].add(passage.id)
    numbers = {(ref.source.id, ref.locator): ref.number for ref in earlier}
    kept = {numbers[key] for key in cited if key in numbers}
    free = (number for number in count(1) if number not in kept)
    references = [
        Reference(
            number=numbers.get((source, locator)) or next(free),
            source=sources[source],
            locator=locator,
            passages=tuple(sorted(ids)),
        )
        for (source, locator), ids in cited.items()
    ]
    return tuple(sorted(references, key=lambda reference: reference.number))
