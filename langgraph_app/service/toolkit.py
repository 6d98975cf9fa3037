"""The models, catalog and extensions of one process. Each is loaded when it is first needed."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from langgraph_app.article.document import IMAGE_MODEL
from langgraph_app.core.ports import Services
from langgraph_app.core.types import Tier
from langgraph_app.research.settings import GivenRetriever, ResearchSettings
from langgraph_app.service.extensions import NO_EXTENSIONS, Extensions, load_extensions
from langgraph_app.service.settings import AppSettings

if TYPE_CHECKING:
    from langgraph_app.catalog.catalog import Catalog
    from langgraph_app.checks.claims import Meaning
    from langgraph_app.models.gateway import Gateway
    from langgraph_app.prompts.loader import PromptFile


class Toolkit:
    def __init__(self, settings: AppSettings, extensions: Extensions | None = None) -> None:
        self.settings = settings
        self._given = extensions or NO_EXTENSIONS
        self._checked = False

    @cached_property
    def extensions(self) -> Extensions:
        """Those given add to the operator's, so that no caller drops a check by oversight."""
        named = self.settings.extensions
        return load_extensions(named) | self._given if named else self._given

    @cached_property
    def prompts(self) -> Mapping[str, "PromptFile"]:
        from langgraph_app.prompts.lint import linted

        return linted(Path(folder)) if (folder := self.extensions.prompts) else {}

    @cached_property
    def research(self) -> ResearchSettings:
        """The settings, with the retrievers that were given as objects."""
        research = self.settings.research
        given = {
            name: GivenRetriever.of(name, one) for name, one in self.extensions.retrievers.items()
        }
        return research.model_copy(update={"retrievers": {**research.retrievers, **given}})

    @cached_property
    def gateway(self) -> "Gateway":
        from langgraph_app.models.gateway import Gateway

        if self.extensions.models:
            from langgraph_app.models.gateway import gateway_with

            return gateway_with(self.settings.models, self.extensions.models)
        return Gateway(self.settings.models)

    @property
    def catalog(self) -> "Catalog":
        """As the team's files are now. It looks at the disk, so async code uses a thread."""
        from langgraph_app.catalog.loader import load_catalog

        return load_catalog(self.settings.catalog)

    @property
    def meaning(self) -> "Meaning":
        from langgraph_app.models.entailment import local_meaning

        return local_meaning()

    def check_models(self, tier: Tier) -> None:
        """Refuse models, budgets and a signing key that a run would fail on, before it spends."""
        from langgraph_app.audit.keys import existing_key

        existing_key()
        self.check_extensions()
        self.gateway.check(tier, self.settings.budgets)
        if self.settings.budgets.stages:
            from langgraph_app.service.stage_names import refuse_misspelt

            own = {stage.contract.name for stage in self.extensions.stages}
            refuse_misspelt(self.settings.budgets.stages.keys() - own)

    def check_extensions(self) -> None:
        if self.extensions is not NO_EXTENSIONS and not self._checked:
            from langgraph_app.graph.builder import build_article_graph
            from langgraph_app.graph.nodes import no_services

            build_article_graph(no_services, None, self.extensions.stages, self.extensions.checks)
            _ = self.prompts, self.research, self.gateway
            self._checked = True

    def services(self, run_id: str, tier: Tier, tools: Mapping[str, object]) -> Services:
        from langgraph_app.article.record import SIGNER
        from langgraph_app.audit.keys import sign_record
        from langgraph_app.checks.claims import MEANING

        provided = {MEANING.name: self.meaning, SIGNER.name: sign_record, **tools}
        if image_model := self.gateway.image_model():
            provided[IMAGE_MODEL.name] = image_model
        return Services(
            run_id=run_id,
            models=self.gateway.for_tier(tier),
            tools=provided,
            prompts=self.prompts,
            budgets=self.settings.budgets,
            ceilings=self.settings.ceilings,
        )
