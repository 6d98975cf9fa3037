"""A helper of the gate: a vision model looks at Chromium's screenshots, and may add notes."""

import asyncio
import io
import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageChops
from pydantic import BaseModel, Field

from langgraph_app.article.findings import Finding, NotChecked
from langgraph_app.core.agent_contracts import Contract, stage
from langgraph_app.core.budget import Budget
from langgraph_app.core.errors import CopydeskError, ModelFailure
from langgraph_app.core.ports import Ask
from langgraph_app.core.scope import Ports, write_stage_output
from langgraph_app.core.types import Line
from langgraph_app.pages.page import Page
from langgraph_app.pages.rendering import assets_of, self_contained
from langgraph_app.pages.state import BROWSER, Inspection, PageBrief, PageState
from langgraph_app.prompts.loader import render_prompt

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome")
_WIDTHS = (1280, 500)
"""Chromium makes no window narrower than the second, which gets the phone layouts."""
_HEIGHT = 7800
_SECONDS = 90
CHECK = "visual_inspection"
CONTRACT = Contract(
    name="inspection_helper",
    owner="production",
    purpose="Have a vision model look at the rendered page, at desktop and phone width.",
    kind="helper",
    role="vision",
    requires={"brief": PageBrief, "page": Page},
    writes={"inspection": Inspection},
    tools=(BROWSER.name,),
    budget=Budget(seconds=600, calls=20, tokens=200_000),
)


class InspectionReply(BaseModel):
    problems: list[Line] = Field(max_length=10)


@stage(CONTRACT)
async def inspection_helper(state: PageState, ports: Ports) -> None:
    if not ports.has_model:
        inspection = _skipped("No vision model is configured.", ports)
    elif not ports.has_tool(BROWSER):
        inspection = _skipped("No browser was found. Put Chromium on PATH.", ports)
    else:
        try:
            inspection = await _inspect(state, ports)
        except (BrowserFailed, ModelFailure) as error:
            inspection = _skipped(error.cause, ports)
    write_stage_output(state, "inspection", inspection)


def _skipped(reason: str, ports: Ports) -> Inspection:
    ports.skip(reason)
    return Inspection(skipped=NotChecked(check=CHECK, reason=reason))


async def _inspect(state: PageState, ports: Ports) -> Inspection:
    assert state.page
    html = self_contained(state.page, assets_of(state.page, state.brief.images))
    shots = await ports.tool(BROWSER)(html)
    prompt = render_prompt("page_design", "inspect", sections=state.page.sections)
    reply = await ports.ask(Ask(prompt, InspectionReply, "inspection", 200, images=shots))
    found = (Finding(check=CHECK, message=text, blocking=False) for text in reply.problems if text)
    return Inspection(findings=tuple(found))


class BrowserFailed(CopydeskError):
    kind = "browser_failed"


def find_browser() -> "Browser | None":
    program = next(filter(None, map(shutil.which, _PROGRAMS)), None)
    return Browser(program) if program else None


@dataclass(frozen=True)
class Browser:
    program: str

    async def __call__(self, html: str) -> tuple[bytes, ...]:
        return tuple([await asyncio.to_thread(self._screenshot, html, width) for width in _WIDTHS])

    def _screenshot(self, html: str, width: int) -> bytes:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            page, shot = Path(folder, "page.html"), Path(folder, "page.png")
            page.write_text(_offline(html), encoding="utf-8")
            command = [self.program, "--headless", "--hide-scrollbars", f"--screenshot={shot}"]
            command += [f"--window-size={width},{_HEIGHT}", f"--user-data-dir={folder}/profile"]
            command += ["--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server"]
            if hasattr(os, "geteuid") and os.geteuid() == 0:
                command.append("--no-sandbox")  # Chromium does not start as root with it.
            try:
                subprocess.run([*command, page.as_uri()], capture_output=True, timeout=_SECONDS)
                return _trimmed(shot)
            except (OSError, subprocess.TimeoutExpired) as error:
                raise BrowserFailed("The browser took no screenshot.", detail=str(error)) from error


def _offline(html: str) -> str:
    """A second policy, under which not even an approved domain's script or image is loaded."""
    policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:"
    meta = f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
    return html.replace("<head>", f"<head>{meta}", 1)


def _trimmed(path: Path) -> bytes:
    with Image.open(path) as opened:
        image = opened.convert("RGB")
    blank = Image.new("RGB", image.size, image.getpixel((0, image.height - 1)))
    bottom = (ImageChops.difference(image, blank).getbbox() or (0, 0, 0, 0))[3]
    buffer = io.BytesIO()
    image.crop((0, 0, image.width, min(image.height, bottom + 40))).save(buffer, "PNG")
    return buffer.getvalue()
