"""`[targets.NAME]` and `[notify]` of `copydesk.toml`."""

import os
from ipaddress import ip_address
from pathlib import Path
from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, model_validator

from langgraph_app.core.errors import BadSettings
from langgraph_app.core.types import Settings

Kind = Literal["wordpress", "ghost", "folder", "webhook"]
Notice = Literal["awaiting_review", "published", "failed"]


class Endpoint(Settings):
    url: str = Field(min_length=1)
    secret_env: str = Field(default="", pattern=r"^([A-Za-z_][A-Za-z0-9_]*)?$")
    """The name of the environment variable that holds the secret, never the secret itself."""
    timeout: float = Field(default=30, gt=0)
    """Seconds to wait for one request."""
    allow_http: bool = False
    """Allow plain HTTP to another machine, although anyone on the way can read it."""

    def secret(self) -> str:
        if secret := os.environ.get(self.secret_env, "").strip():
            return secret
        # The name is not repeated: people paste the secret itself there.
        raise BadSettings(
            f"The environment variable that secret_env names for {self.host} is not set.",
            remedy="Set it in the environment of this process.",
        )

    @property
    def host(self) -> str:
        """What a message may show. A webhook's path can itself be a secret."""
        return urlsplit(self.url).netloc

    def _check_web_address(self) -> None:
        parts = urlsplit(self.url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("url must start with https:// and name a host")
        if any(character.isspace() for character in self.url):
            raise ValueError("url must hold no spaces")
        if parts.username is not None:
            raise ValueError("url must hold no user or password; use secret_env")
        if parts.scheme == "http" and not (self.allow_http or _is_loopback(parts.hostname)):
            raise ValueError("url is not encrypted; use https://, or set allow_http = true")
        if not self.secret_env:
            raise ValueError("secret_env must name the environment variable that holds the secret")


class TargetSettings(Endpoint):
    """A place that articles are released to. A folder's `url` is its path."""

    kind: Kind
    user: str = ""
    """The WordPress user, unless the secret is spelt `user:password`."""
    link_base: str = ""
    """The address under which a static site serves the folder, for the release's link."""
    workspaces: tuple[str, ...] = ("default",)
    """The workspaces that may release here. `*` means all."""
    settle: float = Field(default=10, ge=0)
    """Seconds that a blog is given to finish a request whose answer was lost."""

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        if self.kind != "folder":
            self._check_web_address()
        elif "://" in self.url and not self.url.startswith("file://"):
            raise ValueError("the url of a folder is its path")
        return self

    def open_to(self, workspace: str) -> bool:
        return workspace in self.workspaces or "*" in self.workspaces

    def folder(self, base: Path) -> Path:
        """A relative path is counted from `base`, so that every process means the same folder."""
        from urllib.request import url2pathname

        is_url = self.url.startswith("file://")
        path = url2pathname(urlsplit(self.url).path) if is_url else self.url
        return (base / Path(path).expanduser()).resolve()


class NotifySettings(Endpoint):
    """A webhook that tells operators when a run changes status. It carries no article text."""

    events: tuple[Notice, ...] = ("awaiting_review", "published", "failed")
    timeout: float = Field(default=5, gt=0)

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        self._check_web_address()
        return self


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
