"""The image helper: a chart of cited figures, or else a picture from a configured model."""

import asyncio
import base64
import re
from dataclasses import dataclass

from langgraph_app.core.agent_contracts import Contract, stage
from langgraph_app.core.article import Draft, Edit, Illustration
from langgraph_app.core.budget import Budget
from langgraph_app.core.document import Block, Document, Image
from langgraph_app.core.errors import ModelFailure
from langgraph_app.core.lineage import latest_body
from langgraph_app.core.rules import Rules
from langgraph_app.core.scope import Ports, write_stage_output
from langgraph_app.core.state import EnrichedContentState
from langgraph_app.core.tools import IMAGE_MODEL
from langgraph_app.core.types import Value

CONTRACT = Contract(
    name="image_helper",
    owner="production",
    purpose="Add one figure, with alt text, where the template allows it.",
    kind="helper",
    requires={"rules": Rules, "draft": Draft},
    may_read={"edit": Edit, "illustration": Illustration},
    may_write={"illustration": Illustration},
    next_steps=(),
    tools=(IMAGE_MODEL.name,),
    data_scopes=("public",),
    budget=Budget(seconds=180, calls=1),
)
_AMOUNT = re.compile(r"([$€£¥]?)(\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?) ?([^\d]*)")
_YEAR = re.compile(r"(1[89]|20)\d\d")
_BARS = range(3, 21)
_PICTURE = "illustration.png"


class Picture(Value):
    png_base64: str = ""
    problem: str = ""


@dataclass(frozen=True)
class _Series:
    section: int
    title: str
    labels: list[str]
    values: list[float]
    shown: list[str]


@stage(CONTRACT)
async def image_helper(state: EnrichedContentState, ports: Ports) -> None:
    assert state.draft and state.rules
    document = latest_body(state.draft, state.edit)
    earlier = state.illustration.figure.image if state.illustration else None
    section = 0
    image: Image | str
    if "figure" not in state.rules.blocks:
        image = "The template or platform takes no figure."
    elif series := _series(document, state.rules.language):
        section, image = series.section, await asyncio.to_thread(_chart, series)
    elif earlier and earlier.filename == _PICTURE:
        image = earlier
    elif ports.has_tool(IMAGE_MODEL) and document.title:
        image = await _picture(ports, document.title)
    else:
        image = "No table has a column of cited figures, and no image model is configured."
    if isinstance(image, str):
        ports.skip(image)
        return
    figure = Block(kind="figure", image=image)
    illustration = Illustration(made_from=state.draft.digest(), section=section, figure=figure)
    write_stage_output(state, "illustration", illustration)


def _series(document: Document, language: str) -> _Series | None:
    """The first column of a cited table whose cells are plain amounts of one unit and scale."""
    if not language.startswith("en"):
        return None  # Elsewhere 1.234 may be a thousand, and a wrong bar is worse than none.
    for s, section in enumerate(document.sections):
        for block in section.blocks:
            rows = [row.cells for row in block.sentences if row.passages]
            whole = len(rows) == len(block.sentences) and all(
                len(r) == len(block.header) for r in rows
            )
            for column in range(1, len(block.header)) if whole and len(rows) in _BARS else ():
                cells = [row[column] for row in rows]
                amounts = [m for cell in cells if (m := _AMOUNT.fullmatch(cell))]
                alike = len(amounts) == len(rows) and len({(m[1], m[3]) for m in amounts}) == 1
                if alike and not all(map(_YEAR.fullmatch, cells)):
                    values = [float(m[2].replace(",", "")) for m in amounts]
                    return _Series(s, block.header[column], [r[0] for r in rows], values, cells)
    return None


def _chart(series: _Series) -> Image | str:
    from langgraph_app.delivery.chart import draw_bar_chart
    from langgraph_app.delivery.typesetting.fonts import MissingFont

    try:
        png = draw_bar_chart(series.title, series.labels, series.values, series.shown)
    except MissingFont as error:
        return str(error)
    bars = "; ".join(f"{a}, {b}" for a, b in zip(series.labels, series.shown, strict=True))
    alt = f"Bar chart of {series.title}: {bars}."
    return Image(filename="chart.png", alt=alt, png_base64=base64.b64encode(png).decode())


async def _picture(ports: Ports, title: str) -> Image | str:
    description = f"An editorial illustration, with no words or numbers in it, on: {title}"

    async def draw() -> Picture:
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
        call=draw,
        fault=lambda picture: "image_failed" if picture.problem else None,
    )
    alt = f"A generated illustration: {title}"
    return picture.problem or Image(filename=_PICTURE, alt=alt, png_base64=picture.png_base64)
