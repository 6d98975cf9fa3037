"""Logs as JSON lines on standard error, each with the id of its run. They hold no article text."""

import json
import logging
import os
from contextvars import ContextVar
from datetime import UTC, datetime

from langgraph_app.core.errors import BadSettings

current_run: ContextVar[str | None] = ContextVar("current_run", default=None)


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            "run_id": current_run.get(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            entry["traceback"] = self.formatException(record.exc_info)
        return json.dumps(entry, default=str)


def start_logging() -> None:
    level = os.environ.get("COPYDESK_LOG_LEVEL", "").strip().upper() or "INFO"
    if level not in logging.getLevelNamesMapping():
        raise BadSettings("COPYDESK_LOG_LEVEL is no level.", remedy="Use info, warning or error.")
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    # Libraries stay at warnings: below that, some log addresses and whole requests.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("copydesk").setLevel(level)
    logging.captureWarnings(True)
