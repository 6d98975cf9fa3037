"""Stops a run that has to rest on sources, and has none on its topic."""

from collections.abc import Sequence

from langgraph_app.article.brief import Brief
from langgraph_app.article.corpus import Corpus
from langgraph_app.article.evidence import Query
from langgraph_app.article.rules import Rules
from langgraph_app.core.errors import NoEvidence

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
