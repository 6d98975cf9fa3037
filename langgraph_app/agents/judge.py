"""The judge: picks the best of several articles, all of which have passed the gate."""

from collections.abc import Iterator

from pydantic import BaseModel
from pydantic.dataclasses import dataclass

from langgraph_app.article.brief import Brief
from langgraph_app.core.agent_contracts import Contract, stage
from langgraph_app.core.budget import Budget
from langgraph_app.core.ports import Ask, Fault
from langgraph_app.core.scope import Ports, write_stage_output
from langgraph_app.core.state import ContractState
from langgraph_app.core.types import Line
from langgraph_app.prompts.loader import render_prompt

CONTRACT = Contract(
    name="judge",
    owner="standards",
    purpose="Choose the best of a batch row's candidates, and say why.",
    kind="model",
    role="judge",
    requires={"brief": Brief, "candidates": tuple[str, ...]},
    writes={"best": int, "reason": str},
    budget=Budget(seconds=300, calls=20, tokens=1_000_000),
)
_SMALL_MODEL_READS = 9000
"""Characters of all candidates together, which is what its context can hold with ease."""


@dataclass(frozen=True, kw_only=True)
class Contest(ContractState):
    brief: Brief
    candidates: tuple[str, ...]
    best: int = 0
    reason: str = ""


class ChoiceReply(BaseModel):
    reason: Line
    best: int


@stage(CONTRACT)
async def judge(state: Contest, ports: Ports) -> None:
    numbers = list(range(1, len(state.candidates) + 1))
    shown = _SMALL_MODEL_READS // len(numbers) if ports.small_model else None

    def audit(reply: ChoiceReply) -> Iterator[Fault]:
        if reply.best not in numbers:
            yield Fault("wrong_shape", f"best must be one of {numbers}.", ("best",))
        if not reply.reason:
            yield Fault("empty_reply", "Give the reason.", ("reason",))

    prompt = render_prompt(
        "judge",
        "choice",
        stated=state.brief.as_evidence(),
        audience=state.brief.audience,
        candidates=[text[:shown] for text in state.candidates],
    )
    narrow = {"best": {"enum": numbers}}
    reply = await ports.ask(Ask(prompt, ChoiceReply, "choice", 80, narrow=narrow, audit=audit))
    write_stage_output(state, "best", reply.best - 1)
    write_stage_output(state, "reason", reply.reason)
