"""One run under a seeded storm of faults. The test and the benchmark share it."""

import random
from dataclasses import replace

from langgraph_app.checks.context import CheckContext
from langgraph_app.checks.gate import run_gate
from langgraph_app.core.budget import Budget, Budgets
from langgraph_app.core.errors import RunFailure
from langgraph_app.core.trail import total
from langgraph_app.core.types import sha256
from langgraph_app.models.entailment import local_meaning
from langgraph_app.testing.script import FAULTS
from tests.fixtures.pipeline import Pipeline

KINDS = sorted(FAULTS.keys() - {"hang", "quota", "bad_key", "prompt_cut"})
TRACES = ("9999", "87.31", "<script", "sorry", "Anything else")


async def storm(seed):
    """Asserts what must hold however the run ends, and says how it did."""
    rng, pipeline = random.Random(seed), Pipeline()
    rate, tier = rng.choice([0.1, 0.4, 0.8]), rng.choice(["quick", "standard", "premium"])
    budget = Budget(calls=rng.choice([6, 200]), tokens=rng.choice([9_000, 500_000, 500_000]))
    kinds = rng.choice([KINDS, [*KINDS, "quota", "prompt_cut"], ["invented_figure", "script"]])
    pipeline.services["budgets"] = Budgets(run=budget)
    pipeline.script.on(
        "", change=lambda r: FAULTS[rng.choice(kinds)](r) if rng.random() < rate else r
    )
    try:
        values = await pipeline.write(tier=tier, words=rng.choice([150, 300]))
        while "__interrupt__" in values:
            values = await pipeline.decide(rng.choice(["approve", "reject"]), notes="Tighter.")
        _is_sound(values["publication"])
        ending = "published"
    except RunFailure as failure:
        assert "publisher" not in pipeline.route
        ending = failure.kind
    _kept_to_its_ceilings(pipeline, budget, tier)
    return ending


def _is_sound(publication):
    record = publication.record
    grounds = CheckContext.of_record(record, record.rules)
    assert record.text_sha256 == sha256(publication.text)
    grounds = replace(grounds, meaning=local_meaning())
    assert run_gate(publication.text, record.article, record.seo, grounds, allow_short=True).passed
    assert not [trace for trace in TRACES if trace in publication.text]
    assert (record.approver is not None) == (record.tier == "premium")


def _kept_to_its_ceilings(pipeline, budget, tier):
    spent, route = total(record.usage for record in pipeline.records), pipeline.route
    assert spent.calls == len(pipeline.script.asked) <= budget.calls
    assert spent.tokens <= budget.tokens
    steps = " ".join(route)
    assert steps.count("editor writer") <= {"quick": 0, "standard": 1, "premium": 3}[tier]
    assert steps.count("human_review writer") <= 5
    assert all(part.count("quality_gate writer") <= 2 for part in steps.split("human_review"))
