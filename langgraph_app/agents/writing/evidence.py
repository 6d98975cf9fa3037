"""Shows evidence to a model, under each source's card, and reports when a run has none."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from langgraph_app.article.brief import Brief
from langgraph_app.article.corpus import Corpus
from langgraph_app.article.evidence import Passage, Query, Source
from langgraph_app.article.rules import Rules
from langgraph_app.core.errors import NoEvidence


def tokens_in(passages: Iterable[Passage]) -> int:
    return sum(len(passage.text.encode()) // 4 + 5 for passage in passages)


def labels_of(sources: Iterable[str]) -> dict[str, str]:
    """By source id, the short name that a model uses for it."""
    return {source: f"S{n}" for n, source in enumerate(sources, 1)}


def shown(
    passages: Iterable[Passage],
    sources: Mapping[str, Source],
    remarks: Mapping[str, str] | None = None,
) -> str:
    """`remarks` go under a source's card, and bring it in even if none of its passages is shown."""
    remarks, by_source = remarks or {}, defaultdict(list)
    for passage in sorted(passages, key=lambda p: (bool(p.query), p.position, p.id)):
        by_source[passage.source].append(passage)
    return "\n\n".join(
        _source(label, sources[id], remarks.get(id, ""), by_source[id])
        for id, label in labels_of(sources).items()
        if id in by_source or id in remarks
    )


def _source(label: str, source: Source, remark: str, passages: list[Passage]) -> str:
    flags = {"third-party": source.scope == "public", "must cite": source.required}
    lines = [f"Source {label}: {source.card}" + "".join(f"; {f}" for f in flags if flags[f])]
    lines += [remark] if remark else []
    heading = ""
    for passage in passages:
        if heading != (heading := passage.context.partition(" > ")[2]):
            lines.append(f"# {heading or '(no heading)'}")
        if passage.query:
            lines.append(f"Computed by code: {' '.join(passage.query.split())}")
        # Indented, so that no source's own text can pass for a card or another passage.
        lines.append(f"[{passage.id}] " + passage.text.replace("\n", "\n  "))
    return "\n".join(lines)


_FAILURES_SHOWN = 5


def needs_evidence(brief: Brief, rules: Rules) -> bool:
    return brief.obliges_research or rules.research == "required"


def failures(queries: Sequence[Query]) -> list[str]:
    details = [query.detail for query in queries if query.status == "failed"]
    if (more := len(details) - _FAILURES_SHOWN) > 0:
        return [*details[:_FAILURES_SHOWN], f"{more} more could not be read."]
    return details


def no_evidence(brief: Brief, corpus: Corpus, reasons: Sequence[str] = ()) -> NoEvidence:
    if not (corpus.sources or corpus.queries):
        return NoEvidence(
            "This article needs research, and the brief gives nothing to search.",
            remedy="Add files with --source, name a collection, or turn on a search.",
        )
    told = [f'Research found nothing relevant to "{brief.topic}".', *reasons]
    told += [f"It looked in {len(corpus.sources)} document(s)."] if corpus.sources else []
    told += [query.detail for query in corpus.queries if query.status == "empty"]
    return NoEvidence(
        " ".join([*told, *failures(corpus.queries)]), remedy="Give sources on this topic."
    )
