"""The use cases that the CLI, the API and the desk call, and what runs them.

`wiring` builds everything from the settings, `executor` executes one run, and `worker` takes runs
from the queue. The other modules are use cases: their functions take a `Service` and a `Caller`.
They also export the stored values that they return, so that no entry point imports storage.
"""

# Imported here, since a command starts the database before it imports the rest of this package.
from langgraph_app.storage.location import database_server as database_server
