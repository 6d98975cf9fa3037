"""What became of each row of a batch."""

import csv
import io
import re
from collections.abc import Iterable
from typing import Literal

from langgraph_app.briefs.sheets import Row
from langgraph_app.core.trail import Usage
from langgraph_app.core.types import Value, one_line

RowStatus = Literal["published", "awaiting_review", "failed", "cancelled", "invalid", "unfinished"]

# After a semicolon too: where that is the list separator, a spreadsheet starts a cell there.
_FORMULA = re.compile(r"(^|;)(?=[\s\"]*[=+\-@＝＋－＠])")


class RowResult(Value):
    row: int
    id: str = ""
    topic: str = ""
    status: RowStatus
    run_id: str = ""
    folder: str = ""
    """Where its files are, within the batch's folder."""
    problem: str = ""
    candidates: tuple[str, ...] = ()
    """The run of each candidate, when there were several."""
    reason: str = ""
    """Why `run_id` was chosen from them."""
    cost: Usage = Usage()
    """Of every candidate and the judge, over every attempt at the batch."""
    reused: bool = False
    """It had already ended, so this attempt paid nothing for it."""


def unstarted(row: Row) -> RowResult:
    status: RowStatus = "unfinished" if row.brief else "invalid"
    return RowResult(
        row=row.number, id=row.label, topic=row.topic, status=status, problem=row.problem
    )


def as_csv(results: Iterable[RowResult]) -> bytes:
    """With the byte order mark that Excel needs, and no cell that it would run as a formula."""
    text = io.StringIO()
    writer = csv.DictWriter(text, list(_cells(RowResult(row=0, status="unfinished"))))
    writer.writeheader()
    for result in results:
        writer.writerow({k: _FORMULA.sub(r"\1'", one_line(v)) for k, v in _cells(result).items()})
    return text.getvalue().encode("utf-8-sig")


def _cells(result: RowResult) -> dict[str, str]:
    return {
        "row": str(result.row),
        "id": result.id,
        "topic": result.topic,
        "status": result.status,
        "problem": result.problem,
        "folder": result.folder,
        "run_id": result.run_id,
        "candidates": " ".join(result.candidates),
        "reason": result.reason,
        "calls": str(result.cost.calls),
        "tokens": str(result.cost.tokens),
        "dollars": "unknown" if result.cost.unpriced else f"{result.cost.dollars:.4f}",
    }
