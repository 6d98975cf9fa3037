"""Chooses the figures for a chart, from a computed result, and has it drawn."""

import base64
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

from langgraph_app.article.document import Image
from langgraph_app.article.evidence import Research
from langgraph_app.article.outputs import Plan

_MOST_BARS = 20
_MOST_LINES = 4
_DECIMAL_POINT = ("en", "he", "hi", "ja", "ko", "th", "zh")


@dataclass(frozen=True)
class ChartData:
    kind: Literal["bar", "line"]
    section: int
    block: int | None
    title: str
    labels: list[str]
    series: dict[str, list[float | None]]
    shown: Callable[[float], str]
    passages: tuple[int, ...]


def chart_data(plan: Plan | None, research: Research | None, language: str) -> ChartData | None:
    if not (plan and research and (chart := plan.chart)):
        return None
    result = next((c for c in research.computations if c.passage == chart.passage), None)
    # A result that lost a row to withholding would show it again as a bar.
    if result is None or "[…]" in research.passages_by_id()[chart.passage].text:
        return None
    columns = [*zip(result.columns, zip(*result.rows, strict=True), strict=True)]
    series = {
        name.replace("_", " "): [cell if isinstance(cell, float) else None for cell in cells]
        for name, cells in columns[1:]
        if any(isinstance(cell, float) for cell in cells)
    }
    series = dict([*series.items()][: 1 if chart.kind == "bar" else _MOST_LINES])
    values = [value for own in series.values() for value in own]
    if chart.kind == "bar" and (None in values or len(values) > _MOST_BARS):
        return None
    labels = [f"{cell:g}" if isinstance(cell, float) else cell or "" for cell in columns[0][1]]
    shown = partial(_written, language=language)
    data = ChartData(
        chart.kind, chart.section, chart.block, chart.title, labels, series, shown, (chart.passage,)
    )
    return data if series and len(labels) > 1 else None


def _written(value: float, language: str) -> str:
    for scale, name in ((1e9, "billion"), (1e6, "million")) if language.startswith("en") else ():
        if abs(value) >= scale:
            return f"{_written(value / scale, language)} {name}"
    text = f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    pointed = language.startswith(_DECIMAL_POINT)
    return text if pointed else text.replace(",", "\u00a0").replace(".", ",")


def draw(data: ChartData) -> Image | str:
    """The picture, or why there is none."""
    from langgraph_app.delivery.exports.chart import draw_bar_chart, draw_line_chart
    from langgraph_app.delivery.exports.typesetting import MissingFont

    points = {
        name: [(x, y) for x, y in zip(data.labels, values, strict=True) if y is not None]
        for name, values in data.series.items()
    }
    try:
        if data.kind == "bar":
            values = [y for own in points.values() for _, y in own]
            png = draw_bar_chart(data.title, data.labels, values, [*map(data.shown, values)])
        else:
            png = draw_line_chart(data.title, data.labels, data.series, data.shown)
    except MissingFont as error:
        return str(error)
    told = []
    for name, own in points.items():
        ends = own if data.kind == "bar" else (own[0], own[-1])
        figures = "; ".join(f"{x}, {data.shown(y)}" for x, y in ends)
        told.append(f"{name}: {figures}." if len(points) > 1 else f"{figures}.")
    return Image(
        filename="chart.png",
        alt=" ".join([f"{data.title}.", *told]),
        png_base64=base64.b64encode(png).decode(),
        drawn_from=data.passages,
    )
