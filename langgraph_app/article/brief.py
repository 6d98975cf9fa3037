"""What the user asks for."""

import re
from typing import Annotated

from pydantic import ConfigDict, Field

from langgraph_app.core.types import Line, Text, Tier, Value

Lines = Annotated[
    tuple[Annotated[Line, Field(min_length=1, max_length=4000)], ...], Field(max_length=1000)
]

_ASKS_FOR_STATISTICS = re.compile(r"\b(statistics|stats)\b", re.IGNORECASE)


class Brief(Value):
    """A request for one article."""

    model_config = ConfigDict(extra="forbid", defer_build=False)

    topic: Line = Field(min_length=2, max_length=1000)
    """What the article is about. Outside searches, when turned on, are sent this and `keywords`."""
    tier: Tier = Tier.STANDARD
    template: Line = "blog-post"
    words: int | None = Field(default=None, ge=20, le=20_000)
    """The length of the body. It overrides the template's."""
    audience: Line = Field(default="", max_length=500)
    language: Line = Field(default="en", pattern=r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*$")
    """A language tag, such as `en` or `pt-BR`."""
    details: Text = Field(default="", max_length=20_000)
    """Facts and wishes for the writer. A fact stated here needs no other source."""
    inputs: dict[Line, Annotated[Text, Field(max_length=5000)]] = Field(default={}, max_length=50)
    """What the template asks for by name, such as a press release's `organization`."""
    key_messages: Lines = ()
    """What the reader should come away with. Like `details`, they need no other source."""
    outline: Annotated[Lines, Field(max_length=40)] = ()
    """The headings of the body, in order."""
    keep_out: Lines = ()
    """Names, figures or subjects that no writer may see and the article may not have."""
    keywords: Lines = ()
    style: Line | None = None
    vertical: Line = "general"
    platform: Line | None = None
    disclosures: Lines = ()
    """Inserted word for word, once."""
    sources: Annotated[tuple[Text, ...], Field(max_length=10_000)] = ()
    """Files, folders and URLs to write from."""
    required_sources: Annotated[tuple[Text, ...], Field(max_length=100)] = ()
    """Files and URLs that the article must cite."""
    collections: Lines = ()
    search: Lines = ()
    """Outside retrievers to turn on, by the names that the operator gave them."""
    allow_domains: Lines = ()
    deny_domains: Lines = ()
    statistics: bool = False
    """Ask for figures, which makes research an obligation."""

    @property
    def obliges_research(self) -> bool:
        given = self.sources or self.required_sources or self.collections or self.search
        return bool(given or self.statistics or _ASKS_FOR_STATISTICS.search(self.topic))

    def as_evidence(self) -> list[str]:
        """What the user stated, which an article may repeat without a citation."""
        stated = [f"{name.replace('_', ' ')}: {text}" for name, text in sorted(self.inputs.items())]
        return [text for text in (self.topic, self.details, *self.key_messages, *stated) if text]
