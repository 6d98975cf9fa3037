"""Tells operators by webhook when a run needs review, publishes or fails."""

import logging
import uuid
from datetime import UTC, datetime

from langgraph_app.core.errors import CopydeskError
from langgraph_app.delivery.release.settings import NotifySettings
from langgraph_app.storage.runs import Run

_log = logging.getLogger(__name__)


async def notify(settings: NotifySettings | None, run: Run) -> None:
    """A notice that cannot be delivered is logged. It never fails the run."""
    if settings is None or run.status not in settings.events:
        return
    from langgraph_app.delivery.release.webhook import send_message

    # No title and no error message: both can quote a brief or a source.
    data: dict[str, object] = {
        "run_id": run.run_id,
        "workspace": run.workspace,
        "status": run.status,
        "version": run.version,
        "error": {"kind": run.error.kind, "stage": run.error.stage} if run.error else None,
    }
    message_id, now = f"msg_{uuid.uuid4().hex}", datetime.now(UTC)
    try:
        await send_message(settings, message_id, f"run.{run.status}", now, data)
    except CopydeskError as error:
        _log.warning("The notice about run %s was not delivered. %s", run.run_id, error.cause)
