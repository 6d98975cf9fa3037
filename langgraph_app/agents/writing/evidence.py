"""Evidence as a model reads it: each source's card, then its passages under their headings."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from langgraph_app.article.evidence import Passage, Source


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
