"""Every process-wide cache that can hold users' text, so that a deletion can empty them all."""

from collections.abc import Callable
from functools import lru_cache  # noqa: TID251
from typing import ParamSpec, TypeVar, cast

P = ParamSpec("P")
T = TypeVar("T")
_clearers: list[Callable[[], None]] = []


def register_cache(clear: Callable[[], None]) -> Callable[[], None]:
    """Have `clear_caches` call `clear`. It may be used as a decorator."""
    _clearers.append(clear)
    return clear


def text_cache(maxsize: int) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """`lru_cache`, registered. For functions and objects that live as long as the process."""

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        cached = lru_cache(maxsize)(function)
        register_cache(cached.cache_clear)
        return cast(Callable[P, T], cached)

    return decorate


def clear_caches() -> None:
    for clear in _clearers:
        clear()
