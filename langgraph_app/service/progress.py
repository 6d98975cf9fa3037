"""Reports a run's events, and by doing so keeps its lease."""

import asyncio
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from langgraph_app.core.trail import Event, StageRecord, route_of
from langgraph_app.core.types import clean_text, sha256
from langgraph_app.storage.checkpoints import PostgresJournal
from langgraph_app.storage.database import Statement
from langgraph_app.storage.leases import Lease
from langgraph_app.storage.runs import append_events_sql, count_stops

Watch = Callable[[Event], None]
"""Sees each event as it happens, perhaps in another thread."""

_BATCH_SECONDS = 0.5
_QUIET_SECONDS = 1.0
"""The longest between two writes, and so the longest that a cancelled run goes on."""


class Progress:
    def __init__(self, lease: Lease, journal: PostgresJournal, watch: Watch | None) -> None:
        self.trail: list[StageRecord] | None = None
        """Every visit so far, once the checkpoint has been read."""
        self.failed: StageRecord | None = None
        self._lease = lease
        self._journal = journal
        self._watch = watch
        self._pending: dict[str, Event] = {}
        self._stops = 0
        self._said: Counter[str] = Counter()
        self._lock = threading.Lock()

    async def begin(self, trail: Sequence[StageRecord]) -> None:
        self.trail = list(trail)
        self._stops = await count_stops(self._lease.database, self._lease.run_id)

    def emit(self, event: Event) -> None:
        event = event.model_copy(update={"text": clean_text(event.text)})
        with self._lock:
            if event.kind == "draft_text":
                self._pending = {
                    k: old for k, old in self._pending.items() if not _outdated(old, event)
                }
            self._pending[self._key(event)] = event
            if event.record and self.trail is not None:
                self.trail.append(event.record)
            if event.kind == "stage_failed":
                self.failed = event.record
        if self._watch:
            self._watch(event)

    def _key(self, event: Event) -> str:
        """The same when a visit that was cut short is replayed, so that it is told only once."""
        if event.kind == "draft_text":
            return uuid.uuid4().hex
        visit = sum(record.stage == event.stage for record in self.trail or ())
        said = f"{self._stops} {visit} {event.kind} {event.stage} {event.section} {event.text}"
        self._said[said] += 1
        return sha256(f"{self._said[said]} {said}")[:32]

    async def write(self, *statements: Statement) -> None:
        """With the events so far. A checkpoint goes this way, so none outlives its events."""
        with self._lock:
            sent = dict(self._pending)
        await self._lease.write_with_retry(
            *append_events_sql(self._lease.run_id, sent), *statements
        )
        with self._lock:
            self._pending = {key: event for key, event in self._pending.items() if key not in sent}

    def statements(self) -> list[Statement]:
        """Store the events that are not stored yet and the totals, and renew the lease."""
        with self._lock:
            return [*append_events_sql(self._lease.run_id, self._pending), *self._totals()]

    def _totals(self) -> list[Statement]:
        if (trail := self.trail) is None:
            return [self._lease.renew_sql()]
        seconds = round(sum(record.seconds for record in trail), 3)
        totals = self._lease.save_totals_sql(route_of(trail), self._journal.spent(), seconds)
        return [self._lease.renew_sql(), totals]

    async def keep_reporting(self, done: asyncio.Future[Any]) -> None:
        """Until `done` is. Raises `LeaseLost` as soon as the run is no longer ours."""
        written = time.monotonic()
        quiet = min(_QUIET_SECONDS, self._lease.seconds / 3)
        while not (await asyncio.wait([done], timeout=min(_BATCH_SECONDS, quiet)))[0]:
            if self._pending or time.monotonic() - written >= quiet:
                await self.write(*self._totals())
                written = time.monotonic()


def _outdated(old: Event, draft: Event) -> bool:
    """A draft holds the section's whole text so far."""
    return (old.kind, old.stage, old.section) == (draft.kind, draft.stage, draft.section)
