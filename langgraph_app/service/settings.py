"""The operator's settings: `copydesk.toml` in `COPYDESK_HOME`. Environment variables win."""

import os
import tomllib
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError

from langgraph_app.core.budget import Budgets, Ceilings
from langgraph_app.core.errors import BadSettings, explain
from langgraph_app.core.types import Settings
from langgraph_app.delivery.release.settings import NotifySettings, TargetSettings
from langgraph_app.models.settings import ModelSettings
from langgraph_app.research.settings import ResearchSettings
from langgraph_app.storage.location import home


class ServiceSettings(Settings):
    """`[service]` in copydesk.toml."""

    concurrency: int | None = Field(default=None, ge=1)
    """How many runs one worker has in flight. By default 100, or 2 with an embedded model."""
    connections: int = Field(default=10, ge=2)
    """The most connections to Postgres that one process opens."""
    lease_seconds: float = Field(default=10, ge=1)
    """How long a run's process may be silent before another takes the run over."""
    retention_days: int | None = Field(default=None, ge=1, le=36_500)
    """Runs and unused uploads are deleted at this age. By default they are kept for ever."""
    max_body_mb: float = Field(default=2, gt=0)
    """For a request that is not an upload. An upload's limit is `research.max_file_mb`."""
    reads_per_minute: int = Field(default=12_000, ge=1)
    writes_per_minute: int = Field(default=600, ge=1)
    """Both count for one key in one `serve` process."""


class AppSettings(Settings):
    catalog: Path | None = None
    """The team's templates and styles. By default `catalog` in `COPYDESK_HOME`, if it is there."""
    extensions: str | None = Field(default=None, pattern=r"^[\w.]+:\w+$")
    """`module:name` of the team's `Extensions`."""
    author: str = ""
    """Who the metadata of a PDF or DOCX names as its author."""
    models: ModelSettings = ModelSettings()
    budgets: Budgets = Budgets()
    ceilings: Ceilings = Ceilings()
    research: ResearchSettings = ResearchSettings()
    targets: dict[str, TargetSettings] = {}
    notify: NotifySettings | None = None
    service: ServiceSettings = ServiceSettings()


def settings_file() -> Path:
    return home() / "copydesk.toml"


def load_settings() -> AppSettings:
    path = settings_file()
    try:
        settings = AppSettings.model_validate(_read(path))
    except ValidationError as error:
        raise BadSettings(
            f"{path}: {explain(error)}.", remedy="docs/settings.md lists every setting."
        ) from None
    models = settings.models.with_environment(os.environ)
    return settings.model_copy(update={"models": models, "catalog": _catalog(settings.catalog)})


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except UnicodeError:
        raise BadSettings(f"{path} is not UTF-8.", remedy="Save it as UTF-8.") from None
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise BadSettings(f"{path} cannot be read: {error}.", remedy="Correct it.") from None


def catalog_folder(in_file: Path | None) -> Path:
    """Where the team's catalog is looked for, whether or not it is there."""
    if named := os.environ.get("COPYDESK_CATALOG", "").strip():
        return Path(named).expanduser().absolute()
    return home() / (in_file or Path("catalog")).expanduser()


def _catalog(in_file: Path | None) -> Path | None:
    if (folder := catalog_folder(in_file)).is_dir():
        return folder
    if in_file or os.environ.get("COPYDESK_CATALOG", "").strip():
        raise BadSettings(
            f"The catalog folder {folder} does not exist.",
            remedy="Correct COPYDESK_CATALOG, or `catalog` in copydesk.toml.",
        )
    return None


def team_folder() -> Path:
    """Where the team's catalog is looked for, whether or not it is there yet."""
    if named := os.environ.get("COPYDESK_CATALOG", "").strip():
        return Path(named).expanduser().absolute()
    return load_settings().catalog or home() / "catalog"
