"""Turns a model's choice of evidence into the research that the writer gets."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import PurePath
from urllib.parse import urlsplit

from langgraph_app.agents.writing.capable.plan_reply import CardReply, Outline
from langgraph_app.agents.writing.evidence import labels_of, tokens_in
from langgraph_app.article.brief import Brief
from langgraph_app.article.corpus import Corpus
from langgraph_app.article.evidence import (
    Computation,
    Coverage,
    Passage,
    Research,
    Source,
    SourceUse,
    Withheld,
)
from langgraph_app.checks.text import fold, link_identity, links_in, locate
from langgraph_app.checks.withholding import redacted, redacted_card, redacted_result, without
from langgraph_app.checks.wording import faults_in

_ALL_SHOWN_TOKENS = 8000
"""Sources this short go to the writer whole: the detail that brings a piece alive costs little."""
_REFUSED = "{} was left out, since only one file names that site. To have it, put it in the brief."
_SECOND_LEVEL = {"ac", "co", "com", "edu", "gov", "net", "org"}


def select(
    outline: Outline,
    brief: Brief,
    corpus: Corpus,
    read: Mapping[int, Passage],
    computations: Sequence[Computation],
    known: Research,
) -> Research:
    """`read` is what the model was shown. `known` is what an earlier text rests on."""
    ids = {label: id for id, label in labels_of(corpus.sources).items()}
    withheld = (*known.withheld, *_withheld(outline, ids, read, brief))
    chosen = [n for section in outline.sections for n in section.evidence]
    chosen += known.passages_by_id()
    chosen += [
        computation.passage for computation in computations if _is_chart(computation, outline)
    ]
    chosen += _of_required_sources(chosen, read, corpus.sources)
    if tokens_in(prose := [p for p in read.values() if not p.query]) <= _ALL_SHOWN_TOKENS:
        chosen += [passage.id for passage in prose]
    offered = (corpus.passages[n] for n in dict.fromkeys(chosen) if n in corpus.passages)
    passages = [shown for passage in offered if (shown := redacted(passage, withheld))]
    cards = {ids.get(card.source): card for card in outline.cards}
    sources = [
        redacted_card(_completed(corpus.sources[id], cards.get(id), corpus), withheld)
        for id in dict.fromkeys(passage.source for passage in passages)
    ]
    kept = {passage.id for passage in passages}
    results = (c for c in (*known.computations, *computations) if c.passage in kept)
    links = _links(outline, brief, passages, corpus)
    refused = (_REFUSED.format(link) for link, allowed in links.items() if not allowed)
    return Research(
        sources=tuple(sources),
        passages=tuple(passages),
        queries=tuple(corpus.queries),
        computations=tuple(redacted_result(result, withheld) for result in results),
        withheld=tuple(dict.fromkeys(_with_unique_telltales(one, passages) for one in withheld)),
        links=tuple(dict.fromkeys((*known.links, *filter(links.get, links)))),
        coverage=Coverage(
            gaps=tuple(without(gap, withheld) for gap in (*outline.gaps, *refused)),
            conflicts=tuple(without(conflict, withheld) for conflict in outline.conflicts),
            sources=tuple(source_uses(corpus, read, {s.id for s in sources}, withheld)),
        ),
    )


def _is_chart(computation: Computation, outline: Outline) -> bool:
    return outline.chart is not None and outline.chart.sql == computation.sql


def _withheld(
    outline: Outline, ids: Mapping[str, str], read: Mapping[int, Passage], brief: Brief
) -> Iterator[Withheld]:
    stated = "\n".join(brief.as_evidence())
    for one in outline.withhold:
        texts = [one.words] if one.words else [read[n].text for n in one.passages] or [""]
        for text in texts:
            yield Withheld(
                source=ids[one.source],
                reason=one.reason,
                text=text,
                telltales=tuple(t for t in one.telltales if not locate(t, stated)),
                secret=one.secret,
            )


def _with_unique_telltales(withheld: Withheld, evidence: Sequence[Passage]) -> Withheld:
    """A name or figure that the evidence has too gives nothing away."""
    text = "\n".join(passage.as_evidence() for passage in evidence)
    telltales = tuple(t for t in withheld.telltales if withheld.secret or not locate(t, text))
    return withheld.model_copy(update={"telltales": telltales})


def _of_required_sources(
    chosen: Iterable[int], read: Mapping[int, Passage], sources: Mapping[str, Source]
) -> list[int]:
    used = {read[n].source for n in chosen if n in read}
    left = {id for id, source in sources.items() if source.required} - used
    return [n for id in sorted(left) for n in [p.id for p in read.values() if p.source == id][:5]]


def _completed(source: Source, card: CardReply | None, corpus: Corpus) -> Source:
    """The card with what the model read in the source and the file's metadata did not say."""
    if card is None:
        return source
    own = [p.as_evidence() for p in corpus.passages.values() if p.source == source.id]
    text = "\n".join([*own, corpus.tables([source.id]).get(source.id, "")])
    if source.untitled:
        text = text.replace(f"{source.title} > ", "").replace(f"{source.title}\n", "")
    words = {*_words(text)}
    update: dict[str, object] = {}
    # A made-up title may describe the source, but take no figure or file name from elsewhere.
    barred = {*_words(PurePath(source.name).stem), *re.findall(r"\d+", card.title)} - words
    sound = barred.isdisjoint(_words(card.title)) and not any(faults_in(card.title, ()))
    if source.untitled and card.title and sound:
        update |= {"title": card.title, "untitled": False}
    # One of an organization's documents may name it for all of them.
    publishers = (one.publisher for one in corpus.sources.values())
    texts = chain(publishers, (passage.as_evidence() for passage in corpus.passages.values()))
    if card.publisher and not source.publisher and any(locate(card.publisher, t) for t in texts):
        update["publisher"] = card.publisher
    if not source.published and locate(card.date, text):
        update["published"] = card.date
    return source.model_copy(update=update)


def _words(text: str) -> list[str]:
    return re.findall(r"\d+|[^\W\d_]+", fold(text))


def _links(
    outline: Outline, brief: Brief, passages: Sequence[Passage], corpus: Corpus
) -> dict[str, bool]:
    """Those that the plan chose from the user's own files, each with whether it may be used.

    Its site must be named in the brief or in another file. So a source that talks a model round
    still cannot bring in an address by itself.
    """
    wanted = {link_identity(link) for link in outline.links}
    stated = " ".join((*brief.as_evidence(), brief.audience))
    own = [p for p in passages if corpus.sources[p.source].scope != "public"]
    chosen: dict[str, bool] = {}
    for passage in own:
        for link in (link for link in links_in(passage.text) if link_identity(link) in wanted):
            others = " ".join(p.text for p in own if p.source != passage.source)
            chosen[link] = chosen.get(link) or _is_named(_site_name(link), stated, others)
    return chosen


def _is_named(site: str, brief: str, others: str) -> bool:
    """`acme` by "Acme" or another address there, and `oakhillvets` by "Oak Hill Surgery"."""
    names = {fold(word) for word in re.findall(r"(?<=[\w,(] )[A-Z]\w+", others)}
    names |= {_site_name(link) for link in links_in(others)}
    pairs = re.findall(r"\b(?=([A-Z]\w+ [A-Z]\w+))", f"{brief}. {others}")
    starts = tuple("".join(_words(pair)) for pair in pairs)
    # An address leaves out the small words of a name such as "Friends of the Weir".
    spelt = ("".join(_words(text)) for text in (brief, re.sub(r"\b[a-z]{1,3}\b", "", brief)))
    named = any(site in text for text in spelt) or site in names or site.startswith(starts)
    return len(site) > 3 and named


def _site_name(link: str) -> str:
    """`acme` for `https://shop.acme.co.uk/offer`."""
    try:
        labels = (urlsplit(f"//{link_identity(link)}").hostname or "").split(".")[:-1]
    except ValueError:
        return ""
    name = labels[-2:-1] if labels[-1:] and labels[-1] in _SECOND_LEVEL else labels[-1:]
    return "".join(_words("".join(name)))


def source_uses(
    corpus: Corpus, read: Collection[int], used: Collection[str], withheld: Sequence[Withheld]
) -> Iterator[SourceUse]:
    sizes = Counter(passage.source for passage in corpus.passages.values())
    seen = Counter(corpus.passages[n].source for n in read)
    reasons = defaultdict(list)
    for one in withheld:
        reasons[one.source].append(one)
    for id, source in corpus.sources.items():
        name = redacted_card(source, withheld).name
        for reason in dict.fromkeys(without(one.reason, withheld) for one in reasons[id]):
            whole = any(not one.text for one in reasons[id])
            yield SourceUse(
                name=name, use="withheld" if whole else "partly withheld", reason=reason
            )
        if reasons[id]:
            continue
        if seen[id] < sizes[id]:
            yield SourceUse(name=name, use="partly read" if seen[id] else "unread")
        elif id not in used:
            yield SourceUse(name=name, use="unused")
