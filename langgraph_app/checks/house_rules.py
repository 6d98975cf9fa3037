"""Checks a document against its style's terms and its vertical's forbidden claims."""

import re
import time
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import regex

from langgraph_app.article.document import Block, Document, Place, count_words
from langgraph_app.article.findings import Finding, Part
from langgraph_app.article.rules import ForbiddenClaim, Rules
from langgraph_app.checks.text import QUOTATION, base_language
from langgraph_app.core.caches import text_cache
from langgraph_app.core.errors import BadSettings

HOUSE_RULES = ("banned_term", "preferred_term", "stock_phrase", "forbidden_claim")
PATTERN_SECONDS = 2.0
"""The processor time that one pattern may take over one document."""
_LITERAL = re.compile(r"`[^`\n]+`|\bhttps?://\S+")
_BLANK = "\ufffc"
# A hyphen joins words as a space does. In scripts without spaces, each character is a token.
_TOKEN = regex.compile(r"(?V1)[\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]+|[^\s\-\u2010\u2011]")
# Normalizing would spell ™ as two letters, and join them to the word before.
_ALIKE = str.maketrans("’‘™℠", "''®®", "\u00ad\u200b\u2060")
_NEGATION = re.compile(
    r"\b(no|not|never|none|nothing|nobody|neither|nor|cannot|\w+n't|rarely|seldom|unlikely|hardly"
    r"|(?<!a )few|far from|rather than|instead of|impossible|fails? to)\b"
)
_WARNING = re.compile(
    r"\b(myths?|false(ly)?|wrongly|mistaken\w*|misleading|misconception|unproven|beware|wary"
    r"|cautious|s[kc]eptical|suspicious|distrust|watch out for|scam(mer)?s?|fraudsters|illegal to"
    r"|whether|contrary to|despite (the )?claims?|(looking|search\w*|hop\w+) (for|to)"
    r"|(warned|fined|charged|sued|banned)\b.*\b(for|over|against)"
    r"|if (some\w+|any\w+|an? \w+|you (think|believe|hear|see|are (told|offered|promised)))"
    r"|(avoid|ignore|report)\b.*\b(promis|claim|advertis|offer)\w+)\b"
)
_NOT_A_DENIAL = re.compile(
    r"\b((not|\w+n't) (only|just|merely|too late|tell you|find an? (\w+er|more))"
    r"|(not|never|\w+n't) (miss|wait|forget|deny|believe how)|^if you (do not|don't|can't)"
    r"|no (doubt|question|wonder|secret|surprise|other|matter|better|easier|fees?)"
    r"|nothing (else|beats|but)|not? (an? )?(myth|scam)|(with|at|for) no \w+|why not|whether you"
    r"|never been|few (people )?(know|realize)|who (\w+ )?(not|never|cannot|\w+n't))\b"
)
_CLAUSE_BREAK = re.compile(
    r"[;:—–|]|\s-\s|,(?!\s*(or|nor)\b)|\b(but|yet|because|so|while|although|though|and)\b"
)
_ASIDE = re.compile(r",[^,;:]*,\s*(?=((can|will|could|is|are) )?$)")
_LISTED_VERBS = re.compile(r"(?<=\w),(?=( \w+,)*( \w+)? (or|nor) $)")
_DISMISSED = re.compile(
    r"^[^,;:]{0,60}?\b((is|are|was|were|been) (an? |often |usually |always |classic |common )*"
    r"(myths?|false|untrue|unproven|unfounded|misleading|debunked|disproved|illegal|fraud\w*"
    r"|scams?|red flags?|warning signs?|(signs?|hallmarks?) of (a )?(fraud|scam))"
    r"|(do|does)( not|n't) exist)\b"
)
_OPEN_QUESTION = re.compile(r"^(does|do|can|could|is|are|will)\b(?! you\b).*\?\W*$")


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


@dataclass(frozen=True)
class Hit:
    term: str
    """As the team spelt it."""
    start: int
    end: int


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

    return QUOTATION.sub(blank_quotation, _LITERAL.sub(lambda m: _BLANK * len(m[0]), text))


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


def plain(text: str) -> str:
    """One spelling for text that looks the same."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text.translate(_ALIKE))


def _tokens(text: str) -> tuple[str, ...]:
    return tuple(token.casefold() for token in _TOKEN.findall(plain(text)))


def _inflections(word: str) -> Iterator[str]:
    """Short words are left alone: `new` must not find `news`, nor `car` find `caring`."""
    if not re.fullmatch("[a-z]{4,}", word):
        return
    stem = word[:-1] + "i" if re.search("[^aeiou]y$", word) else word
    yield stem + ("es" if re.search("(i|s|x|z|ch|sh)$", stem) else "s")
    if len(word) > 4:
        yield stem.removesuffix("e") + "ed"
        yield word.removesuffix("e") + "ing"


def _forms(tokens: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    yield from ((*tokens[:-1], last) for last in _inflections(tokens[-1]))
    if len(tokens) > 1:
        yield from ((first, *tokens[1:]) for first in _inflections(tokens[0]))


class Phrases:
    """Finds a team's terms in text, in time that does not grow with their number."""

    def __init__(self, terms: Iterable[str], *, inflect: bool) -> None:
        exact = {tokens: term for term in terms if (tokens := _tokens(term))}
        forms = {form: t for tokens, t in exact.items() for form in _forms(tokens) if inflect}
        self._terms = forms | exact
        lengths = defaultdict(set)
        for tokens in self._terms:
            lengths[tokens[0]].add(len(tokens))
        self._lengths = {first: sorted(found, reverse=True) for first, found in lengths.items()}

    def find(self, text: str) -> Iterator[Hit]:
        """The longest term at each place in `text`, which must be `plain`."""
        if not self._terms or self._lengths.keys().isdisjoint(tokens := _tokens(text)):
            return
        spans = [match.span() for match in _TOKEN.finditer(text)]
        free = 0
        for at, token in enumerate(tokens):
            for length in self._lengths.get(token, ()) if at >= free else ():
                if term := self._terms.get(found := tokens[at : at + length]):
                    free = at + len(found)
                    yield Hit(term, spans[at][0], spans[free - 1][1])
                    break


@text_cache(maxsize=64)
def phrases(terms: tuple[str, ...], language: str) -> Phrases:
    return Phrases(terms, inflect=base_language(language) == "en")


def denies(text: str, start: int, end: int, pattern: str) -> bool:
    """Whether English `text` denies, warns of or asks about the words that `pattern` found."""
    before, found, after = text[:start][-300:].lower(), text[start:end].lower(), text[end:].lower()
    before = _NOT_A_DENIAL.sub(" ", _LISTED_VERBS.sub("", _ASIDE.sub(" ", before)))
    before = re.sub(r"\byet to\b", "not", before)
    clause = before[max((gap.end() for gap in _CLAUSE_BREAK.finditer(before)), default=0) :]
    # A negation that the pattern itself spells out, as in "no risk", is part of the claim.
    within = any(match[0] not in pattern.lower() for match in _NEGATION.finditer(found))
    return bool(
        within
        or _NEGATION.search(clause)
        or _WARNING.search(clause)
        or re.match(r"\W*(myth|false)( #?\d+)?:", before)
        or _DISMISSED.search(after)
        or _OPEN_QUESTION.search(text.lower())
    )
