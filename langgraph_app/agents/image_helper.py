"""The image helper: a chart of the evidence, or else a picture from a configured model."""

import asyncio
import base64

from langgraph_app.agents.charts import chart_data, draw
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
