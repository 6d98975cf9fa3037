"""A desk on a free loopback port, and Chromium to visit it. The benchmarks use both too."""

import asyncio
import shutil
from contextlib import asynccontextmanager

from langgraph_app.api.app import create_app, listen, serve, url_of
from langgraph_app.service.worker import work
from langgraph_app.web.app import mount_desk

DESKTOP = {"width": 1360, "height": 860}
PHONE = {"width": 320, "height": 740}


def desk_app(service):
    app = create_app(service)
    mount_desk(app, service)
    return app


@asynccontextmanager
async def serving(service, *, worker=True):
    with listen("127.0.0.1", 0) as listener:
        jobs = [serve(desk_app(service), listener), *([work(service)] if worker else [])]
        tasks = [asyncio.create_task(job) for job in jobs]
        try:
            yield url_of(listener)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)


def chromium_path():
    return shutil.which("chromium") or shutil.which("chromium-browser")


@asynccontextmanager
async def chromium():
    from playwright.async_api import async_playwright

    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium_path())
        try:
            yield browser
        finally:
            await browser.close()
