"""Where the database is. This module loads quickly, so the server can start before the rest."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

from platformdirs import user_data_path


def home() -> Path:
    chosen = os.environ.get("COPYDESK_HOME", "").strip()
    return Path(chosen).expanduser().absolute() if chosen else user_data_path("copydesk")


@contextmanager
def database_server() -> Iterator[Callable[[], str]]:
    """Yield a function that waits for the server and gives its URL.

    The server is `COPYDESK_DATABASE_URL`, or else the embedded one, which starts meanwhile.
    """
    if url := os.environ.get("COPYDESK_DATABASE_URL", "").strip():
        yield lambda: url
        return
    with ExitStack() as stack:
        with _explained():
            if sys.platform == "win32":
                raise OSError("it does not run on Windows")
            from langgraph_app.storage.embedded import EmbeddedPostgres

            server = stack.enter_context(EmbeddedPostgres(home()))
        yield cache(_explained()(server.url))


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        from langgraph_app.core.errors import BadSettings

        raise BadSettings(
            f"The embedded database in {home()} did not start: {error}.",
            remedy="Set COPYDESK_HOME to a folder that you can write to, "
            "or COPYDESK_DATABASE_URL to a Postgres of your own.",
        ) from error
