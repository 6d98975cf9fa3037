"""What a team adds to Copydesk without a fork."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from langgraph_app.core.agent_contracts import Stage
from langgraph_app.core.errors import BadSettings
from langgraph_app.storage.location import home

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel
    from langchain_core.retrievers import BaseRetriever

    from langgraph_app.checks.gate import Find


@dataclass(frozen=True, kw_only=True, eq=False)
class Extensions:
    stages: Sequence[Stage] = ()
    """They run in this order on every article, just before the gate."""
    checks: Mapping[str, "Find"] = field(default_factory=dict)
    """By name. The gate runs them after its own."""
    prompts: Path | str | None = None
    """A folder of prompt files. A task that has the name of one of ours replaces it."""
    models: Mapping[str, "BaseChatModel"] = field(default_factory=dict, repr=False)
    """By role, or `default` for all of them. They replace what the settings choose."""
    retrievers: Mapping[str, "BaseRetriever"] = field(default_factory=dict, repr=False)
    """By name. A brief turns one on with `search: [NAME]`."""

    def __post_init__(self) -> None:
        if not isinstance(self.stages, Sequence) or not all(
            isinstance(stage, Stage) for stage in self.stages
        ):
            raise BadSettings(
                "stages is not a list of stages.", remedy="Make each with @stage or wrap."
            )
        for name in ("checks", "models", "retrievers"):
            if not isinstance(getattr(self, name), Mapping):
                raise BadSettings(f"{name} is not a dict.", remedy="Give each under its name.")

    def __or__(self, other: "Extensions") -> "Extensions":
        """Both. Where they share a name, or each has prompts, `other` wins."""
        stages = {stage.contract.name for stage in other.stages}
        return Extensions(
            stages=(*(s for s in self.stages if s.contract.name not in stages), *other.stages),
            checks={**self.checks, **other.checks},
            prompts=other.prompts or self.prompts,
            models={**self.models, **other.models},
            retrievers={**self.retrievers, **other.retrievers},
        )


NO_EXTENSIONS = Extensions()


def load_extensions(name: str) -> Extensions:
    """`module:name`, from an installed package or else from a file in `COPYDESK_HOME`."""
    if (folder := str(home())) not in sys.path:
        sys.path.append(folder)
    try:
        found = resolve_name(name)
    except Exception as error:
        # It is the operator's code, and may raise anything.
        raise BadSettings(
            f"The extensions {name} cannot be loaded: {_safe_message(error)}",
            remedy=f"Mend the module, install it, or put its file in {folder}.",
        ) from error
    if not isinstance(found, Extensions):
        raise BadSettings(
            f"{name} is a {type(found).__name__}.", remedy="Name a langgraph_app.Extensions."
        )
    return found


def _safe_message(error: Exception) -> str:
    """Only these errors' messages are shown, since any other may hold a secret."""
    plain = isinstance(error, BadSettings | ImportError | AttributeError | NameError | SyntaxError)
    return f"{error}".rstrip(".") + "." if plain else f"it raised {type(error).__name__}."
