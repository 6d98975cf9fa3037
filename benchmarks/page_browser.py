"""Opens finished pages in Chromium: sideways scroll, requests, axe, and screenshots to look at.

Usage: python benchmarks/page_browser.py DIR [DIR ...]    (each holds an index.html)
"""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import Browser, sync_playwright

WIDTHS = {"desktop": 1280, "tablet": 768, "phone": 375, "narrow": 320}
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


def problems(browser: Browser, folder: Path) -> Iterator[str]:
    """Leaves a screenshot for each width in the folder."""
    seen: list[str] = []
    with browser.new_context(offline=True) as context:
        tab = context.new_page()
        tab.on("request", lambda r: r.url.startswith(("file:", "data:")) or seen.append(r.url))
        tab.on("console", lambda message: seen.append(message.text))
        tab.goto((folder / "index.html").absolute().as_uri())
        tab.evaluate("document.fonts.ready")
        yield from seen
        for name, width in WIDTHS.items():
            tab.set_viewport_size({"width": width, "height": 800})
            if overflow := tab.evaluate(OVERFLOW):
                yield f"{name}: scrolls sideways by {overflow} px"
            if name in ("desktop", "phone"):
                tab.screenshot(path=folder / f"{name}.png", full_page=True)
                for found in Axe().run(tab).response["violations"]:
                    yield f"{name}: axe {found['id']} ({found['impact']})"


def main() -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        found = {name: list(problems(browser, Path(name))) for name in sys.argv[1:]}
    for name, listed in found.items():
        print(f"{name}: {'; '.join(listed) or 'no problem'}")
    sys.exit(any(found.values()))


if __name__ == "__main__":
    main()
