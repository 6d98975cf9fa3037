"""Finds what a page's copy states and the owner did not.

Selling copy is loose, so a line with little in common with the description may stand, and is
reported as doubtful. A figure, name, quotation, address or credential may not, and nor may a line
that the local model finds the description to contradict.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from langgraph_app.article.findings import Claim, Standing
from langgraph_app.checks.claims import (
    MEANING,
    ClaimCheck,
    Comparison,
    Evidence,
    Meaning,
    compare,
    conclude,
    covers,
)
from langgraph_app.checks.claims.check_worthiness import makes_no_claim, need_of
from langgraph_app.checks.text import fold, link_identity, links_in, split_sentences, stem, terms
from langgraph_app.checks.wording import faults_in
from langgraph_app.core.ports import Fault
from langgraph_app.core.scope import Ports
from langgraph_app.pages.state import Fact, Inventory, PageBrief, PageState

_SAME_SUBJECT = 0.5
"""The share of a line's content words that the description must hold."""
_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
_NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")
_MONEY = re.compile(rf"[$£€¥₹]\s?{_NUMBER.pattern}|{_NUMBER.pattern}\s?[%€]")
_TIME = re.compile(r"\b(\d\d?)(?:[:.]\d\d)? ?([ap])\.?m\b", re.IGNORECASE)
_QUOTED = re.compile(r'[“"«„]([^“”"«»]{12,})[”"»“]')
_OPENS = re.compile(r"(?:^|[.!?:]\s)\W*$")
_DOMAIN = re.compile(r"\b(?:[a-z0-9-]+\.)+(?:com|net|org|io|co|uk|app|example)\b", re.IGNORECASE)
DENIAL = re.compile(r"\b(?:not|no|never|without|cannot|\w+n['’]t)\b[^,;.\n]*", re.IGNORECASE)
# Each is something that a customer could hold the owner to.
_PROMISES = frozenset(
    stem(word)
    for word in """
    award awarded prize certified certificate licensed accredited insured bonded qualified
    registered approved vetted guarantee warranty refund free complimentary discount sale organic
    vegan gluten halal kosher sustainable eco recycled patented proven clinically leading largest
    cheapest lowest fastest oldest rated rating star stars voted famous renowned
    acclaimed bestselling trusted hundreds thousands millions dozens countless decade years
    generations century percent dollars pounds euros cents deliver shipping emergency
    unlimited trial overnight weekends weekdays daily weekly midnight noon parking encrypted
    compliant handmade veteran
    """.split()
)
_PHRASES = re.compile(
    r"\b(?:family[- ](?:run|owned)|(?:same|next)[- ]day|number one|money[- ]back|half[- ]price"
    r"|best[- ](?:in|selling)|the best \w+ in|(?:a)?round[- ]the[- ]clock|every (?:day|morning)"
    r"|seven days|no (?:hidden|contract|obligation|commitment|credit card))\b",
    re.IGNORECASE,
)
_HEARSAY = re.compile(
    r"\b(?:reviews|(?:customers|clients|guests|patients|users) (?:say|love|tell|rave|agree))\b",
    re.IGNORECASE,
)
_HARMLESS = re.compile(r"\b(?:feel free|(?:hassle|stress|worry|fuss)[- ]free|free up)\b", re.I)


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", fold(text)))


def _root(word: str) -> str:
    """The stemmer keeps "delivery" apart from "deliver"."""
    return stem(fold(word)).replace("deliveri", "deliv")


def _numbers(text: str) -> set[str]:
    found = (re.sub(r"[.:]00$|,(?=\d{3}\b)", "", number) for number in _NUMBER.findall(text))
    return set(found)


def _amounts(text: str) -> set[str]:
    """Numbers whose sign matters as much as their digits: money, shares and times of day."""
    amounts = {re.sub(r"\s|\.00$|,(?=\d{3}\b)", "", amount) for amount in _MONEY.findall(text)}
    return amounts | {f"{time}{half.lower()}m" for time, half in _TIME.findall(text)}


@dataclass(frozen=True)
class GivenFacts:
    """All that the owner stated."""

    facts: tuple[Fact, ...]
    more: tuple[str, ...]
    """The name, and anything said outside the description."""
    language: str
    meaning: Meaning | None = None

    def compare(self, sentence: str) -> Comparison:
        return compare(sentence, list(map(Evidence, self.evidence)), self.language)

    @cached_property
    def evidence(self) -> tuple[str, ...]:
        return (*(fact.text for fact in self.facts), *filter(None, self.more))

    @cached_property
    def text(self) -> str:
        return "\n".join(self.evidence)

    @cached_property
    def plain(self) -> str:
        return f" {_plain(self.text)} "

    @cached_property
    def stems(self) -> frozenset[str]:
        return frozenset(map(_root, _WORD.findall(self.text)))

    @cached_property
    def affirmed(self) -> frozenset[str]:
        """Without what stands only in a denial, as in "we do not deliver"."""
        return frozenset(map(_root, _WORD.findall(DENIAL.sub("", self.text))))

    @cached_property
    def numbers(self) -> set[str]:
        return _numbers(self.text) | _amounts(self.text)

    @cached_property
    def links(self) -> frozenset[str]:
        found = (*links_in(self.text), *_DOMAIN.findall(self.text))
        return frozenset(map(link_identity, found))

    @cached_property
    def placed(self) -> dict[tuple[str, str, str], str]:
        """The rows that code took from the description, each with its sentence."""
        return {item.words: fact.text for fact in self.facts for item in fact.items}

    @cached_property
    def _wholes(self) -> re.Pattern[str]:
        sentences = sorted({_plain(fact.text) for fact in self.facts}, key=len, reverse=True)
        return re.compile(f"(?:{'|'.join(f'{re.escape(text)} ' for text in sentences)})++")

    def holds(self, text: str) -> bool:
        return f" {_plain(text)} " in self.plain

    def said(self, text: str) -> bool:
        """Whether this is made of the owner's own whole sentences."""
        return bool(self._wholes.fullmatch(f"{_plain(text)} ")) and _amounts(text) <= self.numbers

    def leads_to(self, href: str) -> bool:
        if href.startswith("tel:"):
            digits = re.sub(r"[\s().-]", "", self.text.replace("(0)", ""))
            return href.removeprefix("tel:") in digits
        return link_identity(href) in self.links or link_identity(href) in self.text.lower()


def invention_faults(text: str, given: GivenFacts) -> list[Fault]:
    """The faults of one line of copy. It may run the local model."""
    if given.said(text):
        return []
    sentences = [s for s in split_sentences(text, given.language) if not given.said(s)]
    faults = [fault for sentence in sentences for fault in _sentence_faults(sentence, given)]
    return list(dict.fromkeys(faults))


def own_words(text: str, quote: str) -> Claim:
    return Claim(
        text=text, verdict="supported", standing="supported", quote=quote, settled_by="evidence"
    )


def claims_in(text: str, given: GivenFacts) -> Iterator[Claim]:
    for sentence in split_sentences(text, given.language):
        if given.said(sentence):
            yield own_words(sentence, sentence)
        elif terms(sentence, given.language) and not sentence.endswith("?"):
            comparison = given.compare(sentence)
            check = _check(comparison, given)
            yield Claim(
                text=sentence,
                verdict=check.verdict,
                standing=_standing(sentence, comparison, check),
                quote=check.quote,
                reasons=check.reasons,
                settled_by=check.settled_by,
            )


def _check(comparison: Comparison, given: GivenFacts) -> ClaimCheck:
    """The model finds contradictions in slogans, so it reads only what is on a fact's subject."""
    on_the_subject = comparison.overlap >= _SAME_SUBJECT or bool(comparison.objections)
    return conclude([comparison], given.meaning if on_the_subject else None)[0]


def _standing(sentence: str, comparison: Comparison, check: ClaimCheck) -> Standing:
    if check.verdict != "weak":
        return "supported" if check.verdict == "supported" else "blocked"
    if not comparison.cases:
        return "unchecked"
    return "no_claim" if makes_no_claim(sentence) else "doubtful"


def _not_given(kind: str, what: str, advice: str = "Leave it out.") -> Fault:
    return Fault(kind, f'The description does not give "{what}". {advice}')


def _sentence_faults(sentence: str, given: GivenFacts) -> Iterator[Fault]:
    yield from (Fault(*fault) for fault in faults_in(sentence, given.links))
    for domain in _DOMAIN.findall(sentence):
        if domain.lower() not in given.text.lower():
            yield _not_given("links", domain)
    for number in sorted((_numbers(sentence) | _amounts(sentence)) - given.numbers):
        yield _not_given("invented_figure", number)
    for quotation in _QUOTED.findall(sentence):
        if not given.holds(quotation):
            yield _not_given("invented_quotation", quotation)
    if covers(given.language):
        yield from _names(sentence, given)
        yield from _promises(sentence, given)
    comparison = given.compare(sentence)
    check = _check(comparison, given)
    if need_of(sentence, given.language) == "figure":
        unknown = set(terms(sentence)) - set(terms(given.text))
        strays = bool(comparison.cases) and len(unknown) > 1 and comparison.overlap <= _SAME_SUBJECT
        doubted = bool(comparison.objections) or strays
    else:
        doubted = any(objection.against for objection in comparison.objections)
    if check.verdict == "unsupported" or (doubted and check.verdict == "weak"):
        yield Fault("unsupported_claim", f'"{sentence}" is not borne out. {check.reasons[0]}')


def _names(sentence: str, given: GivenFacts) -> Iterator[Fault]:
    for match in _WORD.finditer(sentence):
        word = fold(match[0])
        named = (
            match[0][0].isupper() and word != "i" and not _OPENS.search(sentence[: match.start()])
        )
        if named and _root(word) not in given.stems:
            advice = "If it is a name, leave it out. If not, write it without a capital."
            yield _not_given("invented_name", match[0], advice)


def _promises(sentence: str, given: GivenFacts) -> Iterator[Fault]:
    stated = _HARMLESS.sub("", sentence)
    affirmed = _WORD.findall(DENIAL.sub("", stated))
    for word in _WORD.findall(stated):
        known = given.affirmed if word in affirmed else given.stems
        if (root := _root(word)) in _PROMISES and root not in known:
            yield _not_given("invented_promise", word)
    quotes_someone = any(fact.topic == "testimonial" for fact in given.facts)
    for phrase in (
        *_PHRASES.findall(stated),
        *(() if quotes_someone else _HEARSAY.findall(stated)),
    ):
        if not given.holds(phrase):
            yield _not_given("invented_promise", phrase)


GIVEN_REQUIRES = {"brief": PageBrief, "inventory": Inventory, "instructions": tuple[str, ...]}


def given_facts(state: PageState, ports: Ports | None = None) -> GivenFacts:
    """With `ports`, the checks also use the local model, if the stage was granted it."""
    meaning = ports.tool(MEANING) if ports and ports.has_tool(MEANING) else None
    assert state.inventory
    more = (*state.inventory.names, *state.brief.custom, *state.instructions)
    return GivenFacts(state.inventory.facts, more, state.inventory.language, meaning)
