"""Live progress on standard error: a line for each stage and section."""

import shutil
import sys
import threading
import time

import click

from langgraph_app.article.document import count_words
from langgraph_app.core.trail import Event
from langgraph_app.core.types import one_line


class Watcher:
    def __init__(self) -> None:
        self._started = time.monotonic()
        self._headings: dict[int, str] = {}
        self._drafts: dict[int, int] = {}
        self._terminal = sys.stderr.isatty()
        self._lock = threading.Lock()

    def __call__(self, event: Event) -> None:
        with self._lock:
            line = self._line(event)
            if self._terminal:
                click.echo("\r\x1b[K", err=True, nl=False)
            if line:
                click.echo(f"{time.monotonic() - self._started:6.1f}s  {line}", err=True)
            if self._terminal and self._drafts:
                click.echo(self._status(), err=True, nl=False)

    def _line(self, event: Event) -> str:
        section, text = event.section or 0, one_line(event.text)
        match event.kind:
            case "stage_started" if not event.stage.endswith("_helper"):
                return event.stage
            case "plan" | "note":
                return f"  {text}"
            case "section_started":
                self._headings[section] = text
            case "draft_text":
                self._drafts[section] = count_words(text)
            case "section_finished":
                self._drafts.pop(section, None)
                heading = self._headings.get(section) or "(no heading)"
                return f"  {section + 1}. {heading}: {count_words(text)} words"
            case "stage_finished" | "stage_failed":
                self._drafts.clear()
        return ""

    def _status(self) -> str:
        parts = (f"section {n + 1}: {words} words" for n, words in sorted(self._drafts.items()))
        return f"{'':11}{', '.join(parts)}"[: shutil.get_terminal_size().columns - 1]
