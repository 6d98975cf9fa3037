import asyncio
import dataclasses
import time

import pytest

from langgraph_app.core.errors import BadInput, Conflict
from langgraph_app.core.review import Decision
from langgraph_app.service import access, results, reviews, runs
from langgraph_app.service.executor import finish


def decision(run, action="approve", **fields):
    notes = "Plainer, please." if action == "reject" else ""
    given = {"text_sha256": run.review.text_sha256, "reviewer": "ignored", "notes": notes}
    return Decision(action=action, **given | fields)


async def test_of_twenty_conflicting_decisions_exactly_one_counts(service, operator, write_run):
    run = await write_run(tier="premium")
    actions = {f"Reviewer {n}": ("approve", "reject")[n % 2] for n in range(20)}

    async def decide(name):
        caller = dataclasses.replace(operator, name=name)
        await reviews.decide(service, caller, run.run_id, 1, decision(run, actions[name]))
        return name

    outcomes = await asyncio.gather(*map(decide, actions), return_exceptions=True)
    (winner,) = [outcome for outcome in outcomes if not isinstance(outcome, Conflict)]
    await finish(service, operator, run.run_id)
    (taken,) = (await results.last_state(service, operator, run.run_id)).decisions
    assert (taken.reviewer, taken.action) == (winner, actions[winner])
    assert [entry.actor for entry in await access.audit_log(service, operator)] == [winner]


async def test_a_decision_never_answers_a_later_review(service, operator, write_run):
    first = await write_run(tier="premium")
    began = time.monotonic()
    await reviews.decide(service, operator, first.run_id, 1, decision(first, "reject"))
    second = await finish(service, operator, first.run_id)
    assert second.review.number == 2
    for number, stale in ((1, decision(second)), (2, decision(second, text_sha256="0" * 64))):
        with pytest.raises(Conflict):
            await reviews.decide(service, operator, first.run_id, number, stale)
    with pytest.raises(Conflict):
        await reviews.waiting(service, operator, first.run_id, since=began)

    await runs.cancel(service, operator, first.run_id)
    await runs.resume(service, operator, first.run_id)
    third = await finish(service, operator, first.run_id)
    assert (third.status, third.review.text_sha256) == (second.status, second.review.text_sha256)

    await reviews.decide(service, operator, first.run_id, third.review.number, decision(third))
    await finish(service, operator, first.run_id)
    record = (await results.publication(service, operator, first.run_id)).record
    assert (record.approver, record.text_sha256) == ("Ada", third.review.text_sha256)


async def test_a_failing_edit_comes_back_and_cannot_be_approved(service, operator, write_run):
    run = await write_run(tier="premium")
    with pytest.raises(BadInput, match="section"):
        await reviews.decide(service, operator, run.run_id, 1, decision(run, "reject", section=50))
    edits = [{"section": 1, "markdown": "The co-op keeps 9,000 beehives.[1]"}]
    await reviews.decide(service, operator, run.run_id, 1, decision(run, "edit", edits=edits))
    run = await finish(service, operator, run.run_id)
    request = (await reviews.waiting(service, operator, run.run_id)).request
    assert "9,000" in request.text and not request.report.passed
    with pytest.raises(BadInput, match="gate"):
        await reviews.decide(service, operator, run.run_id, 2, decision(run))
