"""The parts of the docs that come from the code. Run this module to rewrite them."""

import re
from pathlib import Path

from langgraph_app.audit.verify import SCHEMA_FILE, record_schema
from langgraph_app.graph.builder import build_article_graph
from langgraph_app.graph.nodes import no_services
from langgraph_app.graph.validation import contracts_of
from langgraph_app.testing.script import FAULTS

DOCS = Path(__file__).parents[1] / "docs"


def diagram():
    edges = build_article_graph(no_services).get_graph().edges
    lines = [
        f"    {edge.source} {'-.->' if edge.conditional else '-->'} {edge.target}"
        for edge in edges
        if not {"__start__", "__end__"} & {edge.source, edge.target}
    ]
    return "\n".join(["```mermaid", "flowchart LR", *sorted(lines), "```"])


def contracts():
    rows = [["Stage", "Purpose", "Model", "Requires", "Writes", "Tools", "Budget"], ["---"] * 7]
    for node in contracts_of(build_article_graph(no_services).builder).values():
        for c in node:
            budget = [
                f"{n:,.0f} {unit}" for unit, n in c.budget.model_dump(exclude_none=True).items()
            ]
            lists = (c.requires, (*c.writes, *c.may_write), c.tools, budget)
            rows.append([f"`{c.name}`", c.purpose, c.role or "", *(", ".join(x) for x in lists)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def faults():
    return f"The kinds are {', '.join(f'`{kind}`' for kind in FAULTS)}."


def regenerated(text):
    parts = {part.__name__: part for part in (diagram, contracts, faults)}
    return re.sub(
        r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)",
        lambda match: f"{match[1]}{parts[match[2]]()}\n{match[3]}",
        text,
        flags=re.DOTALL,
    )


if __name__ == "__main__":
    SCHEMA_FILE.write_text(record_schema(), encoding="utf-8")
    for page in DOCS.glob("*.md"):
        text = page.read_text(encoding="utf-8")
        if (new := regenerated(text)) != text:
            page.write_text(new, encoding="utf-8")
