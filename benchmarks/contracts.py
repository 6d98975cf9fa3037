"""The runner's own cost, a hung call against its deadline, and runs under random faults.

python -m benchmarks.contracts [--runs 1000]
"""

import argparse
import asyncio
import dataclasses
import os
import statistics
import time
from collections import Counter

from langgraph_app import EnrichedContentState, run_with_contract, write_stage_output
from langgraph_app.agents.planner import planner
from langgraph_app.core.agent_contracts import Stage
from langgraph_app.core.budget import Budget, Budgets
from langgraph_app.core.errors import TimeBudgetExceeded
from langgraph_app.core.ports import Services
from langgraph_app.core.types import Tier
from langgraph_app.graph.validation import contracts_of
from langgraph_app.models.gateway import Gateway
from langgraph_app.models.settings import ModelSettings
from langgraph_app.testing.simulator import Simulator
from tests.agents.random_faults import storm
from tests.fixtures.pipeline import Pipeline


async def overhead(pipeline, state):
    """Each real contract, around a stage that reads and writes all that it must and no more."""
    costs = {}
    for *_, contract in contracts_of(pipeline.graph.builder).values():

        async def work(view, ports, contract=contract):
            for path in (*contract.requires, *contract.may_read):
                getattr(view, path)
            for path in contract.writes:
                write_stage_output(view, path, getattr(state, path))

        stage, seconds = Stage(dataclasses.replace(contract, max_visits=None), work), []
        for _ in range(200):
            started = time.perf_counter()
            await run_with_contract(stage, state)
            seconds.append(time.perf_counter() - started)
        costs[contract.name] = 1000 * statistics.median(seconds)
    print("Runner, ms a stage:", ", ".join(f"{name} {ms:.2f}" for name, ms in costs.items()))
    print(
        f"  mean {statistics.mean(costs.values()):.2f}, on an article of {state.gate.words} words"
    )


async def hung_call(state):
    from langgraph_app.research.corpus import corpus_loader

    with Simulator().running() as simulator:
        os.environ["OPENAI_BASE_URL"] = simulator.url
        simulator.script.fault("hang", "planner", times=None)
        models = Gateway(ModelSettings(default="openai:any")).for_tier(Tier.STANDARD)
        tools = {"catalog": lambda _: state.rules, "shelf": corpus_loader(state.brief)}
        services = Services(models=models, tools=tools, budgets=Budgets(run=Budget(seconds=2)))
        await models.prepare("planner")
        started = time.perf_counter()
        try:
            await run_with_contract(planner, EnrichedContentState(brief=state.brief), services)
        except TimeBudgetExceeded:
            print(f"A hung call ended {time.perf_counter() - started - 2:.3f} s after its deadline")


async def main(runs):
    pipeline = Pipeline()
    state = EnrichedContentState(**await pipeline.write(words=1500))
    await overhead(pipeline, state)
    await hung_call(state)
    endings = Counter([await storm(seed) for seed in range(runs)])
    print(f"{runs} runs under random faults broke no rule, ending: {dict(endings.most_common())}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    asyncio.run(main(parser.parse_args().runs))
