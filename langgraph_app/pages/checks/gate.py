"""The checks on a whole page, and on each section's copy."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from selectolax.lexbor import LexborHTMLParser

from langgraph_app.article.document import Place, count_words
from langgraph_app.article.findings import Claim, Finding, NotChecked, Report
from langgraph_app.checks.claims import covers
from langgraph_app.checks.context import Result
from langgraph_app.checks.gate import Check, run_checks
from langgraph_app.checks.language import name_of, other_language
from langgraph_app.core.ports import Fault
from langgraph_app.core.types import one_line
from langgraph_app.pages.checks.custom import (
    Approved,
    custom_faults,
    custom_lines,
    custom_links,
    root_id,
)
from langgraph_app.pages.checks.invention import GivenFacts, claims_in, invention_faults, own_words
from langgraph_app.pages.page import LAYOUTS, Custom, Item, Page, PageSection, is_link
from langgraph_app.pages.theme import contrast_problems

_LISTS = ("offer", "features", "steps", "pricing", "testimonials")


def approved_by(page: Page) -> Approved:
    return Approved(page.domains, [p.file for section in page.sections for p in section.pictures])


def page_faults(page: Page) -> Iterator[Fault]:
    """What any page must pass, whoever wrote it. Each path is a place in `page.json`."""
    for problem in contrast_problems(page.theme.palette):
        yield Fault("contrast", problem, ("theme", "palette"))
    ids = [section.id for section in page.sections]
    for n, section in enumerate(page.sections):
        faults = [*_shape_faults(section, n, ids), *_link_faults(section, ids)]
        if section.custom:
            found = custom_faults(section.custom, section.id, approved_by(page))
            faults += [replace(fault, path=("custom", *fault.path)) for fault in found]
        yield from (replace(fault, path=("sections", n, *fault.path)) for fault in faults)


def _shape_faults(section: PageSection, place: int, ids: Sequence[str]) -> Iterator[Fault]:
    kind, layouts = section.kind, LAYOUTS[section.kind]
    taken = section.id in ids[:place] or any(section.id.startswith(root_id(i)) for i in ids)
    stray = section.items and kind in ("hero", "about", "custom")
    for field, wrong, message in (
        ("kind", (kind == "hero") != (place == 0), "The first section, and no other, is the hero."),
        ("id", taken, f"The id {section.id} is taken."),
        ("layout", section.layout not in layouts, f"Choose among: {', '.join(layouts)}."),
        ("heading", not section.heading, "A section needs a heading."),
        ("items", kind in _LISTS and not section.items, "This kind of section needs items."),
        ("items", stray, "This kind of section shows no items."),
        (
            "custom",
            (kind == "custom") != bool(section.custom),
            "Only kind custom has, and needs, it.",
        ),
        ("action", section.action and kind != "hero", "Only the hero has a button."),
        ("href", bool(section.action) != bool(section.href), "A button needs action and href."),
    ):
        if wrong:
            yield Fault("structure", message, (field,))
    for n, item in enumerate(section.items):
        if not any(item.words):
            yield Fault("structure", "This item is empty.", ("items", n))


def _link_faults(section: PageSection, ids: Sequence[str]) -> Iterator[Fault]:
    links = {("items", n, "href"): item.href for n, item in enumerate(section.items)}
    for path, href in ((("href",), section.href), *links.items()):
        if href and not is_link(href):
            yield Fault("links", "A link is https://…, mailto:…, tel:DIGITS or #section-id.", path)
        elif href.startswith("#") and href[1:] not in ids:
            yield Fault("links", f"No section has the id {href[1:]}.", path)


def copy_faults(section: PageSection, given: GivenFacts) -> Iterator[Fault]:
    """What the words of a section state beyond the description."""
    for field in ("label", "heading", "text", "action"):
        for fault in invention_faults(getattr(section, field), given):
            yield replace(fault, path=(field,))
    for n, item in enumerate(section.items):
        for fault in _item_faults(item, section, given):
            yield replace(fault, path=("items", n))
    if found := other_language(" ".join(_prose(section, given)), given.language):
        yield Fault("language", f"This is in {found}. Write it in {name_of(given.language)}.")


def _prose(section: PageSection, given: GivenFacts) -> list[str]:
    own = [item.text for item in section.items if item.words not in given.placed]
    return [text for text in (section.text, *own) if text]


def _item_faults(item: Item, section: PageSection, given: GivenFacts) -> Iterator[Fault]:
    if item.href and not given.leads_to(item.href):
        yield Fault("links", f"The description does not give {item.href}.")
    if item.words in given.placed:
        return
    if section.kind == "testimonials":
        if not all(given.holds(text) for text in item.words if text):
            yield Fault(
                "invented_quotation", "Give this in the owner's exact words, or leave it out."
            )
        return
    yield from invention_faults(f"{item.title}: {item.price}" if item.price else item.title, given)
    yield from invention_faults(item.text, given)


def custom_copy_faults(custom: Custom, given: GivenFacts) -> Iterator[Fault]:
    for line in custom_lines(custom):
        # A bare "1" or "02" numbers a step.
        if not (line.rstrip(".").isdecimal() and len(line) < 4 and int(line.rstrip(".")) < 10):
            yield from (replace(fault, path=("html",)) for fault in invention_faults(line, given))
    for href in custom_links(custom):
        if href.startswith(("mailto:", "tel:")) and not given.leads_to(href):
            yield Fault("links", f"The description does not give {href}.", ("html",))


def _claims(section: PageSection, given: GivenFacts) -> Iterator[Claim]:
    for text in (
        *_prose(section, given),
        *(custom_lines(section.custom) if section.custom else ()),
    ):
        yield from (claim for claim in claims_in(text, given) if count_words(claim.text) > 3)
    for row in (item.words for item in section.items):
        if quote := given.placed.get(row):
            yield own_words(" ".join(filter(None, row)), quote)


def _rendering_faults(html: str, page: Page) -> Iterator[Fault]:
    tree = LexborHTMLParser(html)
    declared = [url for s in page.sections if s.custom for url in s.custom.dependencies]
    if {node.attributes.get("src") for node in tree.css("script")} != set(declared):
        yield Fault("rendered", "The page's scripts are not those that were declared.")
    rendered = {node.id: one_line(node.text()) for node in tree.css("main > section")}
    for n, section in enumerate(page.sections):
        for line in section.lines():
            if line not in rendered.get(section.id, ""):
                yield Fault("rendered", f'"{line}" is missing from the page.', ("sections", n))


def _finding(fault: Fault, section: int | None = None) -> Finding:
    if section is None and fault.path[:1] == ("sections",):
        section = int(fault.path[1])
    place = None if section is None else Place(section=section)
    return Finding(check=fault.kind, message=fault.message, place=place)


@dataclass(frozen=True)
class PageSubject:
    html: str
    page: Page
    given: GivenFacts


def _copy(subject: PageSubject) -> Iterator[Result]:
    given = subject.given
    for n, section in enumerate(subject.page.sections):
        yield from (_finding(fault, n) for fault in copy_faults(section, given))
        place = {"place": Place(section=n)}
        yield from (claim.model_copy(update=place) for claim in _claims(section, given))
    if not covers(given.language):
        yield NotChecked(check="wording", reason="In this language, only figures are compared.")


def _custom_sections(subject: PageSubject) -> Iterator[Result]:
    for n, section in enumerate(subject.page.sections):
        if section.custom:
            yield from (_finding(f, n) for f in custom_copy_faults(section.custom, subject.given))
    reason = "Colours that a custom section sets are not measured."
    yield NotChecked(check="custom_contrast", reason=reason)


PageCheck = Check[PageSubject]

CHECKS = (
    PageCheck(("structure", "links", "contrast"), lambda s: map(_finding, page_faults(s.page))),
    PageCheck(("rendered",), lambda s: map(_finding, _rendering_faults(s.html, s.page))),
    PageCheck(("hygiene", "invention", "claims", "language"), _copy),
    PageCheck(
        ("custom_sections",), _custom_sections, lambda s: any(x.custom for x in s.page.sections)
    ),
)


def run_page_gate(
    html: str,
    page: Page,
    given: GivenFacts,
    notes: Sequence[Finding] = (),
    *,
    extra: Sequence[PageCheck] = (),
) -> Report:
    words = sum(count_words(line) for section in page.sections for line in section.lines())
    results = run_checks((*CHECKS, *extra), PageSubject(html, page, given), notes)
    return results.report(html, words, given.meaning)
