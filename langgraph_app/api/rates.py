"""How many requests a minute one key may make."""

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from langgraph_app.core.errors import CopydeskError
from langgraph_app.service.access import Caller
from langgraph_app.service.settings import ServiceSettings


class Rates:
    def __init__(self, settings: ServiceSettings) -> None:
        self._settings = settings
        self._limiter = FixedWindowRateLimiter(MemoryStorage())

    def count(self, caller: Caller, method: str) -> None:
        reading = method in ("GET", "HEAD")
        most = self._settings.reads_per_minute if reading else self._settings.writes_per_minute
        if not self._limiter.hit(RateLimitItemPerMinute(most), caller.key_id, str(reading)):
            raise CopydeskError(
                f"This key may make {most} such requests a minute.",
                remedy="Wait, and try again.",
                kind="rate_limited",
            )
