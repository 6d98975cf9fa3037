"""The formatter: builds the references from the retrieved records, and adds what is fixed."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import date
from functools import partial

from babel import Locale, UnknownLocaleError
from babel.dates import format_date

from langgraph_app.article.brief import Brief
from langgraph_app.article.document import Document, Section
from langgraph_app.article.evidence import Passage, Research, Source
from langgraph_app.article.lineage import body_to_format
from langgraph_app.article.outputs import (
    Article,
    Draft,
    Edit,
    Illustration,
    Plan,
    Reference,
    Revision,
)
from langgraph_app.article.rules import Rules
from langgraph_app.core.agent_contracts import Contract, stage
from langgraph_app.core.review import Decision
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
        "plan": Plan,
        "revision": Revision,
        "decisions": tuple[Decision, ...],
        "article": Article,
    },
    writes={"article": Article},
    next_steps=("seo", "quality_gate"),
)
_MOST_UNMARKED = 0.2


@stage(CONTRACT)
async def formatter(state: EnrichedContentState, ports: Ports) -> None:
    assert state.draft and state.rules
    document = body_to_format(state.brief, state.draft, state.edit)
    made_from = state.draft.digest()
    if (picture := state.illustration) and picture.made_from == made_from:
        section = document.sections[picture.section]
        blocks = [*section.blocks]
        blocks.insert(len(blocks) if picture.block is None else picture.block, picture.figure)
        pictured = Section(heading=section.heading, blocks=(*blocks,))
        document = document.with_sections({picture.section: pictured})
    seen = state.revision or state.decisions
    earlier = [ref.source.id for ref in state.article.references] if state.article and seen else []
    unlisted = state.plan.unlisted if state.plan else ()
    research = state.research or Research()
    # In a thread, since dates are worded from Babel's files.
    listing = partial(_references, document, research, state.rules)
    references = await asyncio.to_thread(listing, unlisted, earlier)
    marked = _mostly_listed(document, references)
    if not marked:
        # A list of some of the team's papers would pass for all that the piece rests on.
        unlisted = tuple(source.id for source in research.sources if not source.url)
        references = await asyncio.to_thread(listing, unlisted, earlier)
    article = Article(
        made_from=made_from,
        document=document,
        references=references,
        disclosures=state.rules.disclosures,
        contents=state.rules.contents,
        language=state.rules.language,
        markers="run" if marked and _wants_markers(state.rules, references) else "none",
    )
    write_stage_output(state, "article", article)


def _wants_markers(rules: Rules, references: Sequence[Reference]) -> bool:
    """Readers take markers for clutter, unless they lead to something that can be opened."""
    return rules.markers is True or any(r.listed and r.source.url for r in references)


def _mostly_listed(document: Document, references: Sequence[Reference]) -> bool:
    """Markers on only some of the facts would make the others look unsupported."""
    unlisted = {n for reference in references if not reference.listed for n in reference.passages}
    cited = [sentence.passages for _, _, sentence in document.walk() if sentence.passages]
    return sum(not unlisted.isdisjoint(ids) for ids in cited) <= _MOST_UNMARKED * len(cited)


def _references(
    document: Document,
    research: Research,
    rules: Rules,
    unlisted: Collection[str],
    earlier: Sequence[str],
) -> tuple[Reference, ...]:
    """One for each document, numbered in order of first citation, and the unlisted ones last."""
    passages, sources = research.passages_by_id(), research.sources_by_id()
    cited: dict[str, dict[int, Passage]] = defaultdict(dict)
    for _, _, sentence in document.walk():
        for passage in (passages[n] for n in sentence.passages if n in passages):
            cited[passage.source][passage.id] = passage

    # An earlier version's order holds, so that sections which did not change keep their numbers.
    order = [id for id in dict.fromkeys((*earlier, *cited)) if id in cited]

    def listed(id: str) -> bool:
        return bool(rules.markers) and (sources[id].required or id not in unlisted)

    return tuple(
        Reference(
            number=number,
            source=sources[id],
            passages=tuple(sorted(cited[id])),
            label=_label(sources[id], cited[id].values(), rules.language),
            listed=listed(id),
        )
        for number, id in enumerate(sorted(order, key=lambda id: not listed(id)), 1)
    )


def _label(source: Source, passages: Iterable[Passage], language: str) -> str:
    """Nothing in it comes from a file's name or path."""
    authors = ", ".join(source.authors[:3]) + (" et al." if len(source.authors) > 3 else "")
    title = f"Untitled {source.kind}" if source.untitled else source.title
    publisher = source.publisher or (source.name if source.url else "")
    places = (p.locator for p in passages if p.locator.startswith(("p. ", "pp. ")))
    pages = sorted({int(page) for place in places for page in re.findall(r"\d+", place)})
    where = (
        f"{'pp' if pages[1:] else 'p'}. {', '.join(map(str, pages))}"
        if pages not in ([], [1])
        else ""
    )
    # A title often has its publisher or date in it already.
    more = [
        part
        for part in (publisher, _date(source.published or "", language))
        if part and part not in title
    ]
    # A comma follows, so a full stop goes, unless it ends a short form such as "Inc.".
    title = re.sub(r"(?<=[^\W\d_]{4})\.$", "", title)
    return ", ".join(dict.fromkeys(filter(None, (authors, title, *more, where))))


def _date(published: str, language: str) -> str:
    """An ISO date in the article's language, with its month in words."""
    found = re.fullmatch(r"(\d{4})-(\d\d)(?:-(\d\d))?", published)
    if not found:
        return published
    try:
        day = date(int(found[1]), int(found[2]), int(found[3] or 1))
        locale = Locale.parse(language, sep="-")
    except (ValueError, UnknownLocaleError):
        return published
    return format_date(day, "long" if found[3] else "LLLL y", locale)
