"""The interfaces through which a stage reaches models, tools and the journal of its calls.

The layers above implement them, and hand them to the runner as `Services`.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, Literal, Protocol, TypeVar

from pydantic import BaseModel, Field

from langgraph_app.core.budget import Budgets, Ceilings, Ledger, LedgerEntry, Save
from langgraph_app.core.trail import Call, Event, RecordedCall, Usage
from langgraph_app.core.types import Settings

if TYPE_CHECKING:
    from langgraph_app.core.scope import Scope
    from langgraph_app.prompts.loader import PromptFile

ReplyT = TypeVar("ReplyT", bound=BaseModel)
Path = tuple[str | int, ...]
T = TypeVar("T")


class Profile(Settings):
    """`[models.profiles."provider:name"]` in copydesk.toml. The defaults suit a capable model."""

    strategy: Literal["whole", "stepwise"] = "whole"
    """`whole` reads the sources and plans. `stepwise` writes from one passage at a time."""
    judges: bool = True
    """Whether it is trusted to judge if evidence supports a sentence."""
    context_tokens: int = Field(default=128_000, ge=2_000)
    """The planner reads sources up to three fifths of this, and searches the rest."""
    thinking_tokens: int = Field(default=25_000, ge=0)
    """Room that the cap leaves for thinking. Only what is used is paid for."""
    effort: str | None = None
    """How hard it thinks, in the provider's word. By default the provider decides."""
    max_output_tokens: int | None = Field(default=None, ge=1)
    """The highest cap that it takes."""
    cap_parameter: Literal["max_tokens", "max_completion_tokens"] = "max_completion_tokens"
    """What a Chat Completions server calls the cap."""
    schemas: bool = True
    """Whether it takes a JSON Schema. The prompt shows the reply's shape either way."""
    caches: bool = False
    """Whether it accepts a cache breakpoint in a prompt."""
    requests_at_once: int | None = Field(default=None, ge=1)
    """By default it shares `max_concurrent_calls` with the provider's other models."""

    @property
    def reading_tokens(self) -> int:
        return self.context_tokens * 3 // 5


SMALL = Profile(strategy="stepwise", judges=False, context_tokens=8_000, thinking_tokens=4_000)


@dataclass(frozen=True)
class Prompt:
    system: str
    user: str
    name: str = "inline"
    task: str = ""
    """Which of the file's requests this is. Providers get it as the name of the schema."""
    version: int = 1
    sha256: str = ""
    """Of the prompt's file, before anything was filled in."""

    @property
    def label(self) -> str:
        return f"{self.name}@{self.version}"


@dataclass(frozen=True)
class Fault:
    """Something wrong with a reply."""

    kind: str
    message: str
    """Sent back to the model, and shown to the user if it is never fixed."""
    path: Path = ()
    """The block at fault, such as `("blocks", 2)`, which is then asked for again by itself."""


@dataclass(frozen=True)
class Ask(Generic[ReplyT]):
    """A stage's request to a model."""

    prompt: Prompt
    reply: type[ReplyT]
    label: str = ""
    """Tells this request from the stage's others, such as `section 2`, in the record."""
    words: int = 200
    """About how long the reply should be. The cap on output tokens follows from it."""
    narrow: Mapping[str, Mapping[str, Any] | None] = field(default_factory=dict)
    """JSON Schema keywords to add to the fields of that name. None leaves a field out.

    They steer the model. Not every provider enforces them, so `audit` checks what matters.
    """
    audit: Callable[[ReplyT], Iterable[Fault]] = lambda _: ()
    """It runs in a thread, so it may be slow."""
    parent: ReplyT | None = None
    """In a revision, the earlier reply, from which an untouched field may be inherited."""
    on_partial: Callable[[Any], None] | None = None
    """Called now and then with the JSON that has arrived so far, which nothing has checked."""
    images: tuple[bytes, ...] = ()
    """PNG files, for the vision role."""
    model: str | None = None
    """One of the role's models, to use in place of its first."""


@dataclass(frozen=True)
class Tool(Generic[T]):
    """The typed key under which a stage asks for a tool."""

    name: str


@dataclass(frozen=True)
class Scoped:
    """A tool with the kind of data that it reaches. Only a stage with that scope may have it."""

    tool: object
    data_scope: str


class Models(Protocol):
    """The routing table, bound to one run's tier. It both selects and authorizes."""

    def route(self, role: str) -> tuple[str, ...]:
        """The role's model, then its fallbacks, as `provider:name`. Empty if it has none."""

    def profile(self, role: str) -> Profile:
        """What the role's first model can be asked to do."""

    async def prepare(self, role: str) -> None:
        """Download and load what the role needs. This time counts against no budget."""

    async def ask(self, scope: "Scope", route: Sequence[str], ask: Ask[ReplyT]) -> ReplyT: ...


class Journal(Protocol):
    """One run's finished calls, so that a resumed run does not pay for them again."""

    async def get(self, key: str) -> RecordedCall | None: ...

    async def put(self, recorded: RecordedCall) -> None:
        """Keep a call. One cut short by cancellation has the fault `cancelled` and a new key."""


@dataclass
class MemoryJournal:
    calls: dict[str, RecordedCall] = field(default_factory=dict)

    async def get(self, key: str) -> RecordedCall | None:
        return self.calls.get(key)

    async def put(self, recorded: RecordedCall) -> None:
        self.calls[recorded.call.key] = recorded


@dataclass(frozen=True, kw_only=True)
class Services:
    """All that one run may be given. A stage gets only the part that its contract grants."""

    run_id: str = ""
    models: Models | None = None
    tools: Mapping[str, object] = field(default_factory=dict)
    prompts: Mapping[str, "PromptFile"] = field(default_factory=dict)
    """A team's own, by name."""
    journal: Journal | None = None
    emit: Callable[[Event], None] = lambda _: None
    budgets: Budgets = field(default_factory=Budgets)
    ceilings: Ceilings = field(default_factory=Ceilings)
    carried: Usage = field(default_factory=Usage)
    """The cost of faulty calls that a resume discarded."""
    prepaid: Sequence[Call] = ()
    """Calls in the journal but not in the trail. They count whether or not they are replayed."""

    def new_ledger(self, entries: Iterable[LedgerEntry] = (), save: Save | None = None) -> Ledger:
        return Ledger(entries, save, carried=self.carried, prepaid=self.prepaid)
