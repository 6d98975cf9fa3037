"""Screenshots of a page, from the Chromium that is on PATH."""

import asyncio
import io
import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageChops

from langgraph_app.core.errors import CopydeskError

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome")
_WIDTHS = (1280, 500)
"""Chromium makes no window narrower than the second, which gets the phone layouts."""
_HEIGHT = 7800
_SECONDS = 90


class BrowserFailed(CopydeskError):
    kind = "browser_failed"


def find_browser() -> "Browser | None":
    program = next(filter(None, map(shutil.which, _PROGRAMS)), None)
    return Browser(program) if program else None


@dataclass(frozen=True)
class Browser:
    program: str

    async def __call__(self, html: str) -> tuple[bytes, ...]:
        return tuple([await asyncio.to_thread(self._shoot, html, width) for width in _WIDTHS])

    def _shoot(self, html: str, width: int) -> bytes:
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
