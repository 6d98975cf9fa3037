"""Holds a document to its style's terms and its vertical's forbidden claims."""

import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import regex

from langgraph_app.article.document import Block, Document, Place, count_words
from langgraph_app.article.findings import Finding, Part
from langgraph_app.article.rules import ForbiddenClaim, Rules
from langgraph_app.checks.denial import denies
from langgraph_app.checks.phrases import Hit, phrases, plain
from langgraph_app.core.errors import BadSettings

CHECKS = ("banned_term", "preferred_term", "stock_phrase", "forbidden_claim")
PATTERN_SECONDS = 2.0
"""The processor time that one pattern may take over one document."""

_LITERAL = re.compile(r"`[^`\n]+`|\bhttps?://\S+")
_QUOTATION = re.compile(r'(?<!\w)"[^"]*"|“[^“”]*”|„[^„“]*“|«[^«»]*»|「[^「」]*」')
_BLANK = "\ufffc"


@dataclass(frozen=True)
class Wording:
    """A title, heading or sentence."""

    text: str
    own: str
    """The same, with code and quotations blanked out: the words that are the team's voice."""
    part: Part
    place: Place | None = None

    @classmethod
    def of(cls, text: str, part: Part, place: Place | None = None) -> "Wording":
        return cls(text, _own_words(plain(text), cited=False), part, place)

    def finding(self, check: str, message: str) -> Finding:
        return Finding(
            check=check, message=message, part=self.part, place=self.place, text=self.text
        )


def check_house_rules(document: Document, rules: Rules) -> list[Finding]:
    return check_wordings(list(_wordings(document)), rules)


def check_wordings(wordings: Sequence[Wording], rules: Rules) -> list[Finding]:
    findings = [
        *_banned(wordings, rules),
        *_not_preferred(wordings, rules),
        *_stock(wordings, rules),
        *(finding for claim in rules.forbidden_claims for finding in _forbidden(wordings, claim)),
    ]
    return list({(f.place, f.text, f.message): f for f in findings}.values())


def _wordings(document: Document) -> Iterator[Wording]:
    yield Wording.of(document.title, "title")
    for s, section in enumerate(document.sections):
        yield Wording.of(section.heading, "heading", Place(section=s))
        for b, block in enumerate(section.blocks):
            for label in (*block.header, *([block.image.alt] if block.image else [])):
                yield Wording.of(label, "body", Place(section=s, block=b))
            for n, own in enumerate(_own_sentences(block)):
                place = Place(section=s, block=b, sentence=n)
                yield Wording(block.sentences[n].text, own, "body", place)


def _own_sentences(block: Block) -> Iterator[str]:
    """A quotation can run over several sentences, so the block is read as a whole."""
    texts = [plain(sentence.text) for sentence in block.sentences]
    own = _own_words(" ".join(texts), cited=any(s.passages for s in block.sentences))
    start = 0
    for text in texts:
        yield own[start : start + len(text)]
        start += len(text) + 1


def _own_words(text: str, *, cited: bool) -> str:
    def blank_quotation(match: re.Match[str]) -> str:
        # Quotation marks round a word or two are emphasis, and no way round a rule.
        quoted = count_words(match[0]) >= (3 if cited else 4)
        return _BLANK * len(match[0]) if quoted else match[0]

    return _QUOTATION.sub(blank_quotation, _LITERAL.sub(lambda m: _BLANK * len(m[0]), text))


def _hits(
    wordings: Sequence[Wording], terms: tuple[str, ...], rules: Rules
) -> Iterator[tuple[Wording, Hit, str]]:
    finder = phrases(terms, rules.language)
    for wording in wordings:
        for hit in finder.find(wording.own):
            yield wording, hit, wording.own[hit.start : hit.end]


def _banned(wordings: Sequence[Wording], rules: Rules) -> Iterator[Finding]:
    for wording, _, found in _hits(wordings, rules.banned_terms, rules):
        yield wording.finding("banned_term", f'"{found}" is a banned term. Say it another way.')


def _not_preferred(wordings: Sequence[Wording], rules: Rules) -> Iterator[Finding]:
    better = {old: term.use for term in rules.preferred_terms for old in term.instead_of}
    for wording, hit, found in _hits(wordings, tuple(better), rules):
        use = better[hit.term]
        if not _already_uses(wording.own, hit, plain(use)):
            yield wording.finding("preferred_term", f'Write "{use}" instead of "{found}".')


def _already_uses(text: str, hit: Hit, use: str) -> bool:
    """The preferred term may hold the other (`Acme Cloud`), or differ only in case or a hyphen."""
    if use.casefold() == plain(hit.term).casefold():
        at_start = not re.search(r"\w", text[: hit.start])
        spellings = (use, use[0].upper() + use[1:]) if at_start and use.islower() else (use,)
        return text.startswith(spellings, hit.start)
    around = text[max(0, hit.start - len(use) + 1) : hit.start + len(use)].lower()
    holds = len(use) >= len(hit.term)
    return holds and use.lower() in around


def _stock(wordings: Sequence[Wording], rules: Rules) -> Iterator[Finding]:
    hits = list(_hits(wordings, rules.stock_phrases, rules))
    for wording, _, found in hits[rules.stock_phrase_limit :]:
        yield wording.finding(
            "stock_phrase",
            f'"{found}" is a stock phrase, and the style allows {rules.stock_phrase_limit} in the '
            "whole piece. Say it plainly, or leave it out.",
        )


def _forbidden(wordings: Sequence[Wording], claim: ForbiddenClaim) -> Iterator[Finding]:
    """Quotations count here: a testimonial makes a claim as surely as the team's own words."""
    pattern = regex.compile(claim.pattern, regex.IGNORECASE)
    deadline = time.thread_time() + PATTERN_SECONDS
    for wording in wordings:
        text = " ".join(plain(wording.text).replace("`", "").replace("\u2010", "-").split())
        try:
            left = max(deadline - time.thread_time(), 0)
            matches = list(pattern.finditer(text, timeout=left))
        except TimeoutError as error:
            raise BadSettings(
                f"The forbidden claim's pattern {claim.pattern} takes too long to match.",
                remedy="Remove its nested repeats, or give a `phrase` instead.",
            ) from error
        for match in matches:
            if match[0] and not denies(text, match.start(), match.end(), claim.pattern):
                message = f'"{match[0]}" is a forbidden claim. {claim.reason}'
                yield wording.finding("forbidden_claim", message)
