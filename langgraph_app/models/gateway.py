"""All of a process's models. It picks one by role, and loads a provider on first use."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from langgraph_app.core.budget import Budgets
from langgraph_app.core.errors import BadSettings
from langgraph_app.core.ports import Ask, Profile, ReplyT
from langgraph_app.core.scope import Scope
from langgraph_app.core.types import Tier
from langgraph_app.models.calling import ModelCaller, RateLimitPause
from langgraph_app.models.faults import failure_of
from langgraph_app.models.ladder import Ladder
from langgraph_app.models.provider import ModelRequest, Provider, is_priced
from langgraph_app.models.settings import ModelSettings, profile_of
from langgraph_app.models.vendors import check_access, image_model, open_chat_model

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel


@dataclass
class _LoopState:
    """Clients and locks belong to one event loop."""

    providers: dict[str, Provider] = field(default_factory=dict)
    slots: dict[str, asyncio.Semaphore] = field(default_factory=dict)
    pauses: dict[str, RateLimitPause] = field(default_factory=dict)


class Gateway:
    def __init__(
        self, settings: ModelSettings, providers: Mapping[str, Provider] | None = None
    ) -> None:
        """`providers` serves the models of those names in place of those that it would open."""
        self.settings = settings
        self._given = dict(providers or {})
        self._profiles: dict[str, Profile] = {}
        self._loops: WeakKeyDictionary[asyncio.AbstractEventLoop, _LoopState] = WeakKeyDictionary()

    def for_tier(self, tier: Tier) -> "RoutedModels":
        return RoutedModels(self, tier)

    def names(self, *tiers: Tier) -> list[str]:
        roles = self.settings.every_role
        routes = (self.settings.route(role, tier) for tier in tiers or Tier for role in roles)
        return sorted({model for route in routes for model in route})

    def check(self, tier: Tier, budgets: Budgets) -> None:
        """Refuse settings that cannot work, before any call."""
        for model in self.names(tier):
            if model not in self._given:
                self._check_model(model)
            if budgets.limit_dollars and not is_priced(model):
                raise BadSettings(
                    f"A budget in dollars is set, and no price is known for {model}.",
                    remedy="Limit tokens or calls instead, or choose a model with a known price.",
                )
        if self.settings.image and budgets.limit_dollars:
            raise BadSettings(
                f"A budget in dollars is set, and no price is known for {self.settings.image}.",
                remedy="Limit calls instead, or take the image model out of [models].",
            )

    def _check_model(self, model: str) -> None:
        provider, _, name = model.partition(":")
        if provider == "local":
            _check_local(name)
            return
        check_access(model, self.settings)
        if provider not in ("openai", "anthropic"):  # Those two load slowly, and need only a key.
            open_chat_model(model, self.settings)

    def profile(self, model: str) -> Profile:
        """The first time for a model, it blocks while the provider's package loads."""
        if model not in self._profiles:
            given, described = self._given.get(model), {}
            if not (given or model.startswith("local:")):
                with suppress(BadSettings):  # `check` reports it.
                    described = dict(open_chat_model(model, self.settings).profile or {})
            own = getattr(given, "profile", None)
            self._profiles[model] = own or profile_of(model, self.settings, described)
        return self._profiles[model]

    async def prepare(self, model: str) -> None:
        if model not in self._profiles:
            await asyncio.to_thread(self.profile, model)
        await self.provider(model).prepare()

    def provider(self, model: str) -> Provider:
        if model in self._given:
            return self._given[model]
        providers = self._loop_state().providers
        if model not in providers:
            providers[model] = self._open(model)
        return providers[model]

    def slots(self, model: str) -> asyncio.Semaphore:
        own = self.profile(model).requests_at_once
        # A server that takes one request at a time does so whichever of its models is asked.
        queue = f"{model.partition(':')[0]} {own}"
        limit = own or self.settings.max_concurrent_calls
        return self._loop_state().slots.setdefault(queue, asyncio.Semaphore(limit))

    def pause(self, model: str) -> RateLimitPause:
        return self._loop_state().pauses.setdefault(model.partition(":")[0], RateLimitPause())

    def _loop_state(self) -> _LoopState:
        return self._loops.setdefault(asyncio.get_running_loop(), _LoopState())

    def _open(self, model: str) -> Provider:
        if model.startswith("local:"):
            from langgraph_app.models.embedded import EmbeddedModel

            parameters = self.settings.parameters.get(model, {})
            return EmbeddedModel(model.removeprefix("local:"), parameters)
        from langgraph_app.models.hosted import HostedModel

        return HostedModel(model, self.settings)

    async def probe(self, model: str) -> None:
        """Make one tiny call, and raise if it does not get through."""
        if model not in self._given:
            await asyncio.to_thread(self._check_model, model)
        schema = {
            "type": "object",
            "properties": {"ok": {"type": "boolean"}},
            "required": ["ok"],
            "additionalProperties": False,
        }
        request = ModelRequest(
            (("user", 'Reply {"ok": true}'),), "probe", schema, expected_tokens=10
        )
        reply = await self.provider(model).complete(request, lambda _: None)
        if reply.failure and reply.failure.kind in ("cap_refused", "schema_refused"):
            reply = await self.provider(model).complete(request, lambda _: None)  # It has adapted.
        if failure := reply.failure:
            raise failure_of(model, [failure])

    def image_model(self) -> Callable[[str], Awaitable[bytes]] | None:
        return image_model(self.settings.image) if self.settings.image else None


def _check_local(name: str) -> None:
    if find_spec("mistralrs") is None:
        raise BadSettings(
            "The embedded model's runtime, mistralrs, has no build for this machine.",
            remedy="Set COPYDESK_MODEL to an openai: model (Ollama will do) or an anthropic: one.",
        )
    if not (Path(name).expanduser().is_dir() or re.fullmatch(r"\w[\w.-]*/[\w.-]+", name)):
        raise BadSettings(
            f"local:{name} is neither a folder nor the name of a hub model.",
            remedy="Write local:OWNER/MODEL, or give a folder that holds safetensors weights.",
        )


@dataclass(frozen=True)
class RoutedModels:
    """`core.ports.Models` for one tier."""

    gateway: Gateway
    tier: Tier

    def route(self, role: str) -> tuple[str, ...]:
        return self.gateway.settings.route(role, self.tier)

    def profile(self, role: str) -> Profile:
        return next(map(self.gateway.profile, self.route(role)), Profile())

    def embedded(self, role: str) -> bool:
        """Whether the role's model runs in this process."""
        return any(model.startswith("local:") for model in self.route(role)[:1])

    async def prepare(self, role: str) -> None:
        for model in self.route(role)[:1]:
            await self.gateway.prepare(model)

    async def ask(self, scope: Scope, route: Sequence[str], ask: Ask[ReplyT]) -> ReplyT:
        if ask.model:
            scope.authorize(ask.model)
        route = (ask.model,) if ask.model else route
        caller = ModelCaller(scope, self.gateway, route, ask.prompt, ask.on_partial)
        return await Ladder(caller, ask).run()


def gateway_with(settings: ModelSettings, chats: Mapping[str, "BaseChatModel"]) -> Gateway:
    """With a user's own chat models, by role. Each is routed under the name that it reports."""
    from langchain_core.language_models import BaseChatModel

    from langgraph_app.models.hosted import HostedModel, ModelsByRole

    by_name: dict[str, dict[str, HostedModel]] = defaultdict(dict)
    for role in sorted(chats, key=lambda role: role != "default"):
        if not isinstance(chat := chats[role], BaseChatModel):
            raise BadSettings(
                f"The model for {role} is a {type(chat).__name__}, not a LangChain chat model.",
                remedy="Give the chat model itself, before any bind or with_retry.",
            )
        said = chat._get_ls_params()
        name = f"{said['ls_provider'].lower()}:{said.get('ls_model_name') or chat._llm_type}"
        settings = settings.choosing(role, name)
        by_name[name][role] = HostedModel(name, settings, chat)
    return Gateway(settings, {name: ModelsByRole(models) for name, models in by_name.items()})
