"""A published run as one file, named after what it holds."""

import asyncio
import io
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from langgraph_app.core.errors import BadInput
from langgraph_app.delivery.exports import MEDIA_TYPES, RECORD_FILE
from langgraph_app.delivery.exports.edition import images_of
from langgraph_app.service import results, runs
from langgraph_app.service.access import Caller
from langgraph_app.service.context import Service
from langgraph_app.storage.runs import Run

TYPES = {**MEDIA_TYPES, "zip": "application/zip"}
_READABLE_FILE = 0o100644


@dataclass(frozen=True)
class Download:
    name: str
    media_type: str
    data: bytes


async def export(
    service: Service, caller: Caller, run_id: str, format: str, *, quotes: bool, record: bool
) -> Download:
    """A `zip` has the text and its figures and, with `record`, the record, which quotes sources."""
    run = await runs.get(service, caller, run_id)
    formats = [] if format == "zip" else [format]
    files = await results.files(service, caller, run_id, formats, quotes=quotes)
    if format == "zip":
        wanted = {name: data for name, data in files.items() if record or name != RECORD_FILE}
        files = {".zip": await asyncio.to_thread(_zipped, wanted, run.updated_at)}
    for name, data in files.items():
        if name.endswith(f".{format}"):
            return Download(f"{_stem(run)}.{format}", TYPES[format], data)
    raise BadInput(f"This run has no {format} file.", remedy="Ask for the format zip.")


async def record(service: Service, caller: Caller, run_id: str) -> Download:
    data = (await results.files(service, caller, run_id))[RECORD_FILE]
    stem = _stem(await runs.get(service, caller, run_id))
    return Download(f"{stem}-{RECORD_FILE}", "application/json", data)


async def has_figures(service: Service, caller: Caller, run_id: str) -> bool:
    article = (await results.publication(service, caller, run_id)).record.article
    return bool(article and images_of(article))


def _stem(run: Run) -> str:
    from langgraph_app.checks.seo import slugify

    return slugify(run.title) + (f"-v{run.version}" if run.version > 1 else "")


def _zipped(files: Mapping[str, bytes], at: datetime) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name, at.timetuple()[:6])
            entry.external_attr = _READABLE_FILE << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
