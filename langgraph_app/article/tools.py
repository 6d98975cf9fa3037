"""The tools that stages may be granted, research aside."""

from collections.abc import Awaitable, Callable

from langgraph_app.article.brief import Brief
from langgraph_app.article.rules import Rules
from langgraph_app.core.ports import Tool
from langgraph_app.core.review import Decision, ReviewRequest

CATALOG = Tool[Callable[[Brief], Rules]]("catalog")
"""Resolves a brief's template, style, vertical and platform."""

REVIEWER = Tool[Callable[[ReviewRequest], Decision]]("reviewer")
"""Pauses the run until a person decides. The graph provides it."""

IMAGE_MODEL = Tool[Callable[[str], Awaitable[bytes]]]("image_model")
"""Draws a PNG from a description. Present only if the operator configured one."""
