"""The templates, styles, verticals and platforms that a brief can name."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Literal, TypeVar

from langgraph_app.article.brief import Brief
from langgraph_app.article.rules import ForbiddenClaim, Rules
from langgraph_app.catalog import resolving
from langgraph_app.catalog.entries import Entry, Platform, Style, Template, Vertical, name_of
from langgraph_app.catalog.files import nearest
from langgraph_app.core.errors import BadInput
from langgraph_app.core.types import Tier, Value

EntryT = TypeVar("EntryT", bound=Entry)
_STANCES = ("none", "light", "full")


class Listed(Value):
    name: str
    description: str


class ListedTemplate(Listed):
    words: int
    tiers: tuple[Tier, ...]
    research: Literal["required", "possible"]
    inputs: dict[str, str]
    """Needed unless the brief has sources or details."""


class Listing(Value):
    templates: tuple[ListedTemplate, ...]
    styles: tuple[Listed, ...]
    verticals: tuple[Listed, ...]
    platforms: tuple[Listed, ...]


def find(kind: str, entries: Mapping[str, EntryT], wanted: str) -> tuple[str, EntryT]:
    """Hyphens aside, so that `whitepaper` and `HowTo` are found too."""
    names = {name.replace("-", ""): name for name in entries}
    name = name_of(wanted)
    name = name if name in entries else names.get(name.replace("-", ""), name)
    if name not in entries:
        raise BadInput(
            f"There is no {kind} named {wanted}.{nearest(name, entries)}",
            remedy=f"Choose from: {', '.join(entries)}.",
        )
    return name, entries[name]


@dataclass(frozen=True)
class Catalog:
    templates: Mapping[str, Template]
    styles: Mapping[str, Style]
    verticals: Mapping[str, Vertical]
    platforms: Mapping[str, Platform]

    def resolve(self, brief: Brief) -> Rules:
        """The rules for writing `brief`, or `BadInput` if it cannot be written."""
        name, template = find("template", self.templates, brief.template)
        rules = self.rules_for(brief)
        resolving.check_tier(brief, name, template)
        resolving.check_inputs(brief, name, template)
        return rules

    def rules_for(self, brief: Brief) -> Rules:
        """The rules alone, for a draft that exists: it needs no tier and no inputs."""
        template_name, template = find("template", self.templates, brief.template)
        style_name, style = find("style", self.styles, brief.style or template.style)
        vertical_name, vertical = find("vertical", self.verticals, brief.vertical or "general")
        platform_name, platform = (
            find("platform", self.platforms, brief.platform)
            if brief.platform
            else (None, Platform())
        )
        disclosures = tuple(
            dict.fromkeys((*vertical.disclosures, *platform.disclosures, *brief.disclosures))
        )
        words, fewest, most = resolving.length(brief, template, platform, disclosures)
        return Rules(
            template=template_name,
            style=style_name,
            vertical=vertical_name,
            platform=platform_name,
            purpose=template.purpose,
            language=brief.language,
            words=words,
            min_words=fewest,
            max_words=most,
            max_characters=platform.max_characters,
            outline=resolving.outline(brief, template, platform),
            titled=template.titled and platform.titled,
            contents=template.contents and platform.headings,
            blocks=resolving.blocks(template, platform),
            research=template.research,
            uncited_cap=template.uncited_cap,
            markers=template.markers,
            date=date.today().isoformat(),
            seo_stance=min(template.seo_stance, platform.seo_stance, key=_STANCES.index),
            seo_title_limit=platform.seo_title_limit,
            seo_description_limit=platform.seo_description_limit,
            schema_type=template.schema_type,
            voice=style.voice,
            reading_grade=style.reading_grade,
            banned_terms=resolving.not_lifted(style, style.banned_terms),
            preferred_terms=resolving.preferences(style),
            stock_phrases=resolving.not_lifted(style, style.stock_phrases),
            stock_phrase_limit=style.stock_phrase_limit,
            forbidden_claims=tuple(
                ForbiddenClaim(pattern=claim.expression, reason=claim.reason)
                for claim in vertical.forbidden_claims
            ),
            disclosures=disclosures,
        )

    def describe(self) -> Listing:
        return Listing(
            templates=tuple(
                ListedTemplate(name=name, **template.model_dump())
                for name, template in self.templates.items()
            ),
            styles=_listed(self.styles),
            verticals=_listed(self.verticals),
            platforms=_listed(self.platforms),
        )


def _listed(entries: Mapping[str, Entry]) -> tuple[Listed, ...]:
    return tuple(Listed(name=name, description=e.description) for name, e in entries.items())
