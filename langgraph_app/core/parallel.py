"""Work on several sections at once."""

import asyncio
from collections.abc import Awaitable, Iterable
from typing import TypeVar

T = TypeVar("T")


async def all_of(jobs: Iterable[Awaitable[T]]) -> list[T]:
    """Every result, in order, or the error of the first job in that order.

    A failure lets the other jobs finish: their calls are paid for, a resume reuses them, and a
    replay then meets the same error whatever the timing.
    """
    results: list[T] = []
    for outcome in await asyncio.gather(*jobs, return_exceptions=True):
        if isinstance(outcome, BaseException):
            raise outcome
        results.append(outcome)
    return results
