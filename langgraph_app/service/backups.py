"""One file that holds an installation: its database, settings, catalog and signing key."""

import asyncio
import os
import tempfile
import tomllib
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from langgraph_app.audit.keys import key_file
from langgraph_app.catalog.loader import yaml_under
from langgraph_app.core.errors import BadInput
from langgraph_app.core.types import Value
from langgraph_app.service.access import Caller
from langgraph_app.service.settings import catalog_folder, settings_file
from langgraph_app.storage import dumps
from langgraph_app.storage.auth import append_audit
from langgraph_app.storage.database import Database
from langgraph_app.storage.location import home

_SETTINGS, _KEY, _CATALOG = "copydesk.toml", "signing-key.pem", "catalog/"


class Backup(Value):
    path: Path
    runs: int
    files: tuple[str, ...]
    """The files that it holds as well as the database."""


class Restoration(Backup):
    replaced: Path | None
    """A backup of what was there before, if there was anything."""


async def back_up(database: Database, path: Path) -> Backup:
    """The file appears whole or not at all, and only its owner may read it."""
    if await asyncio.to_thread(os.path.lexists, path):
        raise BadInput(f"{path} exists already.", remedy="Choose another name.")
    with _writing(path) as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=3) as archive:
        for name, source in (files := _installation_files()).items():
            archive.writestr(name, source.read_bytes())
        async with database.connection() as connection:
            runs = await dumps.save(connection, archive)
    return Backup(path=path, runs=runs, files=tuple(files))


async def is_in_use(database: Database) -> bool:
    async with database.connection() as connection:
        return bool(_installation_files()) or not await dumps.is_empty(connection)


async def restore(database: Database, caller: Caller, path: Path) -> Restoration:
    with _opened(path) as archive:
        destinations = _destinations(archive)
        replaced = None
        if await is_in_use(database):
            replaced = home() / f"before-restore-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.zip"
            await back_up(database, replaced)
        async with database.transaction() as connection:
            runs = await dumps.load(connection, archive)
            # Before the commit, so that a file that cannot be written leaves the database alone.
            for name, place in destinations.items():
                if not (place.is_file() and place.read_bytes() == archive.read(name)):
                    with _writing(place) as file:
                        file.write(archive.read(name))
    await append_audit(database, caller.workspace, caller.name, "backup.restore", path.name, {})
    return Restoration(path=path, runs=runs, files=tuple(destinations), replaced=replaced)


def _installation_files() -> dict[str, Path]:
    files = {_SETTINGS: settings_file(), _KEY: key_file()}
    files = {name: path for name, path in files.items() if path.is_file()}
    folder = _catalog_named_in(files[_SETTINGS].read_bytes() if _SETTINGS in files else b"")
    for path in yaml_under(folder) if folder.is_dir() else ():
        files[_CATALOG + path.relative_to(folder).as_posix()] = path
    return files


def _catalog_named_in(settings: bytes) -> Path:
    # Damaged settings are one reason to restore, so they must not prevent it.
    with suppress(UnicodeError, tomllib.TOMLDecodeError):
        if isinstance(named := tomllib.loads(settings.decode("utf-8-sig")).get("catalog"), str):
            return catalog_folder(Path(named))
    return catalog_folder(None)


def _destinations(archive: ZipFile) -> dict[str, Path]:
    """Where each of the archive's files belongs here."""
    names = archive.namelist()
    destinations = {_SETTINGS: settings_file(), _KEY: key_file()}
    folder = _catalog_named_in(archive.read(_SETTINGS) if _SETTINGS in names else b"")
    for name in (name for name in names if name.startswith(_CATALOG) and name[-1] != "/"):
        parts = PurePosixPath(name.replace("\\", "/")).parts[1:]
        if any(part.startswith(".") or ":" in part[:2] for part in parts):
            raise BadInput(f"The backup holds a file that no catalog has: {name!r}.")
        destinations[name] = folder.joinpath(*parts)
    return {name: place for name, place in destinations.items() if name in names}


@contextmanager
def _opened(path: Path) -> Iterator[ZipFile]:
    try:
        archive = ZipFile(path)
        if dumps.MANIFEST not in archive.namelist() or archive.testzip():
            raise BadZipFile
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from error
    except (BadZipFile, zlib.error, EOFError) as error:
        raise BadInput(
            f"{path} is damaged, or is no backup. Nothing was changed.",
            remedy="Give a file that `copydesk backup` wrote.",
        ) from error
    with archive:
        yield archive


@contextmanager
def _writing(path: Path) -> Iterator[IO[bytes]]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".writing-") as staging:
            (staged := Path(staging, "file")).touch(0o600)
            with staged.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            staged.replace(path)
    except OSError as error:
        raise BadInput(f"{path} could not be written: {error}.") from error
