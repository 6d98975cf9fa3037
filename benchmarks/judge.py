"""How well the editor's model tells supported claims from others, given the nearest quote.

python -m benchmarks.judge CLAIMS.jsonl [--claims 100]

It takes the claims that code calls weak, which are those that a model is asked to settle.
"""

import argparse
import asyncio
import json
import random
from pathlib import Path

from pydantic import BaseModel

import langgraph_app as desk

QUESTION = "Source: {quote}\nClaim: {claim}\nDoes the source support every part of the claim?"


class Verdict(BaseModel):
    supported: bool


def sample(path, count):
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    random.Random(0).shuffle(rows)
    chosen = {True: [], False: []}
    for row in rows:
        check = desk.check_claim(row["claim"], row["evidence"])
        if check.verdict == "weak" and check.quote and len(chosen[row["supported"]]) < count // 2:
            chosen[row["supported"]].append(QUESTION.format(quote=check.quote[:800], **row))
    return chosen


async def main(questions):
    contract = desk.Contract(
        name="judge",
        owner="us",
        purpose="Judge.",
        kind="model",
        role="editor",
        budget=desk.Budget(),
    )
    right = {}

    @desk.stage(contract)
    async def judge(state, ports):
        for label, texts in questions.items():
            asks = (desk.Ask(desk.Prompt("You check facts.", text), Verdict) for text in texts)
            right[label] = [(await ports.ask(ask)).supported == label for ask in asks]

    services = await desk.configured_services()(None, {})
    await desk.run_with_contract(judge, desk.ContractState(), services)
    for label, marks in right.items():
        print(f"Labelled {label}: {sum(marks)} of {len(marks)} right")
    print(f"Balanced accuracy {sum(sum(m) / len(m) for m in right.values()) / 2:.0%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    parser.add_argument("--claims", type=int, default=100)
    options = parser.parse_args()
    asyncio.run(main(sample(options.path, options.claims)))
