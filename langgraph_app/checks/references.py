"""Holds an article's links and references to what was retrieved."""

from collections.abc import Iterator
from urllib.parse import unquote

from langgraph_app.article.document import Document
from langgraph_app.article.findings import Finding
from langgraph_app.article.outputs import Article
from langgraph_app.checks.grounds import Grounds
from langgraph_app.checks.hygiene import link_identity

_SCHEMES = ("https://", "http://", "mailto:")


def check_links(document: Document, grounds: Grounds) -> Iterator[Finding]:
    """The links under words. `check_wording` finds an address that is written out."""
    approved = {unquote(link).lower() for link in grounds.approved_links}
    for place, _, sentence in document.walk():
        for url in (mark.url for mark in sentence.marks if mark.kind == "link"):
            if link_identity(unquote(url)) not in approved:
                message = f"The link {url} is in neither the brief nor the list of sources."
            elif not url.lower().startswith(_SCHEMES):
                message = f"The link {url} would lead nowhere. Begin it with https:// or mailto:."
            else:
                continue
            yield Finding(check="links", message=message, place=place, text=sentence.text)


def check_references(article: Article, grounds: Grounds) -> Iterator[Finding]:
    """Unlisted references are held to this too, since the record keeps them."""
    blocks = [block for section in article.document.sections for block in section.blocks]
    cited = {n for block in blocks if block.image for n in block.image.drawn_from}
    for place, _, sentence in article.document.walk():
        cited.update(sentence.passages)
        if sentence.passages and not article.citations(sentence):
            message = "A citation leads to no reference."
            yield Finding(check="citations", message=message, place=place, text=sentence.text)
    for reference in article.references:
        sources = {passage.source for passage in grounds.cited(reference.passages)}
        retrieved = grounds.sources.get(reference.source.id) == reference.source
        if cited.isdisjoint(reference.passages):
            message = f"Reference {reference.number} is cited nowhere."
            yield Finding(check="citations", message=message, part="whole")
        if not retrieved or sources != {reference.source.id}:
            message = f"Reference {reference.number} is not what was retrieved."
            yield Finding(check="citations", message=message, part="whole")


def check_required_sources(document: Document, grounds: Grounds) -> Iterator[Finding]:
    cited = {p.source for _, _, s in document.walk() for p in grounds.cited(s.passages)}
    for source in grounds.sources.values():
        if source.required and source.id not in cited:
            message = f"The required source {source.name} is cited nowhere."
            yield Finding(check="required_sources", message=message, part="whole", text=source.id)
