"""The image helper: a chart of the evidence, or else a picture from a configured model."""

import asyncio
import base64
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

from langgraph_app.article.document import IMAGE_MODEL, Block, Image
from langgraph_app.article.evidence import Research
from langgraph_app.article.lineage import latest_body
from langgraph_app.article.outputs import Draft, Edit, Illustration, Plan
from langgraph_app.article.rules import Rules
from langgraph_app.core.agent_contracts import Contract, stage
from langgraph_app.core.budget import Budget
from langgraph_app.core.errors import ModelFailure
from langgraph_app.core.scope import Ports, write_stage_output
from langgraph_app.core.state import EnrichedContentState
from langgraph_app.core.types import Value

CONTRACT = Contract(
    name="image_helper",
    owner="production",
    purpose="Add one figure, with alt text, where the template allows it.",
    kind="helper",
    requires={"rules": Rules, "draft": Draft},
    may_read={"edit": Edit, "illustration": Illustration, "plan": Plan, "research": Research},
    may_write={"illustration": Illustration},
    next_steps=(),
    tools=(IMAGE_MODEL.name,),
    data_scopes=("public",),
    budget=Budget(seconds=180, calls=1),
)
_PICTURE = "illustration.png"


class Picture(Value):
    png_base64: str = ""
    problem: str = ""


@stage(CONTRACT)
async def image_helper(state: EnrichedContentState, ports: Ports) -> None:
    assert state.draft and state.rules
    document = latest_body(state.draft, state.edit)
    earlier = state.illustration.figure.image if state.illustration else None
    section, block = 0, None
    image: Image | str
    if state.draft.author == "reviewer":
        image = "A person's draft has its figure where they left it."
    elif "figure" not in state.rules.blocks:
        image = "The template or platform takes no figure."
    elif data := chart_data(state.plan, state.research, state.rules.language):
        section, block, image = data.section, data.block, await asyncio.to_thread(draw, data)
    elif earlier and earlier.filename == _PICTURE:
        image = earlier
    elif ports.has_tool(IMAGE_MODEL) and document.title:
        image = await _picture(ports, document.title)
    else:
        image = "The plan has no chart, and no image model is configured."
    if isinstance(image, str):
        ports.skip(image)
        return
    figure = Block(kind="figure", image=image)
    illustration = Illustration(
        made_from=state.draft.digest(), section=section, block=block, figure=figure
    )
    write_stage_output(state, "illustration", illustration)


async def _picture(ports: Ports, title: str) -> Image | str:
    description = f"An editorial illustration, with no words or numbers in it, on: {title}"

    async def paint() -> Picture:
        try:
            png = await ports.tool(IMAGE_MODEL)(description)
        except ModelFailure as error:
            return Picture(problem=str(error))
        return Picture(png_base64=base64.b64encode(png).decode())

    picture = await ports.search(
        IMAGE_MODEL.name,
        "public",
        target="image model",
        query=description,
        result=Picture,
        call=paint,
        fault=lambda picture: "image_failed" if picture.problem else None,
    )
    alt = f"A generated illustration: {title}"
    return picture.problem or Image(filename=_PICTURE, alt=alt, png_base64=picture.png_base64)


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
        if data.kind == "bar":
            figures = "; ".join(f"{x}, {data.shown(y)}" for x, y in own)
        else:
            figures = " → ".join(f"{data.shown(y)} ({x})" for x, y in (own[0], own[-1]))
        told.append(f"{name}: {figures}." if len(points) > 1 else f"{figures}.")
    return Image(
        filename="chart.png",
        alt=" ".join([f"{data.title}.", *told]),
        png_base64=base64.b64encode(png).decode(),
        drawn_from=data.passages,
    )
