"""`[research]` in copydesk.toml."""

from typing import Any, Literal, Self, get_args

from pydantic import Field, IPvAnyNetwork, model_validator

from langgraph_app.article.brief import Brief
from langgraph_app.core.errors import BadInput, BadSettings
from langgraph_app.core.types import DataScope, Settings


class RetrieverSettings(Settings):
    """`[research.retrievers.NAME]`. A brief turns it on with `search: [NAME]`."""

    kind: Literal["tavily", "searxng", "openalex", "langchain"]
    url: str | None = Field(default=None, pattern=r"^https?://", repr=False)
    """The service's address. SearXNG needs one."""
    key_env: str | None = None
    """The environment variable that holds its key."""
    factory: str | None = Field(default=None, pattern=r"^[\w.]+:\w+$")
    """For `langchain`: `module:name` of a retriever, or of a function that returns one."""
    scope: DataScope = "public"
    """For `langchain`: whose text it returns. Public text may not be copied."""
    results: int = Field(default=6, ge=1, le=20)
    workspaces: tuple[str, ...] = ("default",)
    """The workspaces that may search with it. `*` means all."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        needed = {"searxng": "url", "langchain": "factory"}.get(self.kind)
        if needed and not getattr(self, needed):
            raise ValueError(f"a retriever of kind {self.kind} needs {needed}")
        return self


class GivenRetriever(RetrieverSettings):
    """A LangChain retriever that is handed over as an object."""

    kind: Literal["langchain"] = "langchain"
    factory: str | None = "given:object"
    retriever: Any = Field(repr=False, exclude=True)

    @classmethod
    def of(cls, name: str, retriever: Any) -> Self:
        metadata = getattr(retriever, "metadata", None) or {}
        scope = metadata.get("data_scope", "public")
        if not hasattr(retriever, "ainvoke") or scope not in get_args(DataScope):
            raise BadSettings(
                f"The retriever {name} cannot be used.",
                remedy="Give a LangChain retriever whose data_scope is private, shared or public.",
            )
        workspaces = metadata.get("workspaces", ["default"])
        workspaces = [workspaces] if isinstance(workspaces, str) else workspaces
        return cls(retriever=retriever, scope=scope, workspaces=workspaces)


class ResearchSettings(Settings):
    max_file_mb: float = Field(default=50, gt=0)
    max_files: int = Field(default=20_000, ge=1)
    """In one run, or in one addition to a collection."""
    max_urls: int = Field(default=50, ge=0)
    """That one brief may name."""
    max_page_mb: float = Field(default=10, gt=0)
    timeout_seconds: float = Field(default=20, gt=0)
    """For the whole of one fetch or one search request."""
    contact: str = Field(default="", pattern=r"^[!-~]{0,200}$")
    """An email address or a URL for the User-Agent. Some sites refuse a client that gives none."""
    allow_networks: tuple[IPvAnyNetwork, ...] = ()
    """Internal addresses that pages may be fetched from, such as `10.2.0.0/16`."""
    allow_domains: tuple[str, ...] = ()
    deny_domains: tuple[str, ...] = ()
    """Both lists hold for every run, on top of the brief's own."""
    retrievers: dict[str, RetrieverSettings] = {}
    """`tavily` and `openalex` work without an entry here, once a brief names them."""


BUILT_IN_RETRIEVERS = {
    "tavily": RetrieverSettings(kind="tavily", workspaces=("*",)),
    "openalex": RetrieverSettings(kind="openalex", workspaces=("*",)),
}


def check_retrievers(brief: Brief, settings: ResearchSettings, workspace: str) -> None:
    """A retriever that is closed to the workspace does not exist for it."""
    every = BUILT_IN_RETRIEVERS | settings.retrievers
    known = sorted(name for name in every if {workspace, "*"} & {*every[name].workspaces})
    for name in (name for name in brief.search if name not in known):
        add = f"add it under [research.retrievers], with {workspace!r} among its workspaces"
        raise BadInput(
            f'There is no retriever named "{name}".',
            remedy=f"Use {' or '.join(known)}, or {add}." if known else f"First {add}.",
        )
