"""The HTTP API: routes that call the use cases of `service`, and the server."""
