"""Parses a claim or a passage into statements: sentences or rows, with their figures and dates."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from langgraph_app.checks.claims.dates import Date, find_dates
from langgraph_app.checks.claims.figures import Figure, apply_headers, find_figures
from langgraph_app.checks.language import other_language
from langgraph_app.checks.text import STOPWORDS, fold, split_sentences, stem
from langgraph_app.core.caches import text_cache

RISE, FALL = "<rise>", "<fall>"
# They tell a change from an amount, and give an unsigned figure its sign.
_RISES = """
    rise rose risen increase grow grew grown growth climb jump gain surge soar expand boost raised
    up upward swell rebound uptick hike leap leapt spike
"""
_FALLS = """
    fall fell fallen decrease decline drop shrink shrank shrunk slide slid slip dip plunge plummet
    sink sank reduce reduction cut lowered down downward slump tumble contracted eased slash lose
    lost shed
"""
_COMMON_ENDING = re.compile(
    r"(?:[^aiu]s|ing|ed|ly|[ts]ion|ment|ity|ness|ship|[ae]nce|ure|age|ive|ous|ful|al|ic|able|ism"
    r"|[cg]y)$"
)
_WORD = re.compile(
    r"(?:[A-Z]\.){2,}|(?:(?i:non|sub|un|re|co)-(?=[a-z]))?[^\W_]+(?:-\d+\b|&[A-Z]+)?(?:['’][a-z]+)?"
)
_ADDRESS = re.compile(r"\]\([^\s()]*\)|https?://\S+|\[\d{1,3}\]|\[\d\d?:\d\d(?::\d\d)?\]")
_ROW = re.compile(r"(?:[^:;.]{1,60}; )?[^:;]{1,120}: [^;]*; [^:;]{1,120}: ")
_TURN = re.compile(
    r"(?:\[[\d:]{4,8}\] )?[A-Z][\w.'’-]*(?: [A-Z][\w.'’-]*){0,3}"
    r"(?: \([^()]{1,60}\))?: (?=.*[.!?] \S)"
)
_CLAUSE = re.compile(
    r";|—| [–-] |, (?=(?:and|or) (?!\w+(?: \w+)?(?:[.,;]|$)))"
    r"|, (?=(?:which|who|so|yet|as|with|up|down|after|compared|not|[a-z]{3,}ing)\b)"
    r"|\b(?=(?:but|while|whereas|although|though|because|if|when|unless)\b)"
    r"| (?=so (?:that )?(?:you|we|they|it|he|she)\b)"
    r"| (?=and (?:is|are|was|were|ha[sd]|have|does|do|did|can|will|it|they|no|none|never|\w+ed"
    r"|lost|fell|rose|grew|won)\b)"
)
_PHRASAL = re.compile(r"ma[dk]\w+|sets?|t[ao]+k\w*|add\w*|put")
_ROMAN_LABEL = re.compile(r"\b(Phase|Part|Title|Tier|Stage|Class|Type) (I{1,3}|IV)\b")
# Transcripts have "twenty - five".
_SPLIT_NUMBER = re.compile(r"(?<=ty) - (?=(?:one|two|three|four|five|six|seven|eight|nine)\b)")
_HEADING_LENGTH = 300
# No sentence is this long. Cutting a run of text that is keeps every later step linear.
_PIECE = re.compile(r"\S.{0,1500}(?:\s|$)|\S{1,1500}")
_START = attrgetter("start")
# Signs count, since "-$40" is not "$40" and a question is not a statement.
_WORDING_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+|[-−–(](?=[$€£¥]?\d)|[%$€£¥₹<>≤≥?]")


class Lexeme(NamedTuple):
    folded: str
    term: str
    """The same for all of a word's forms. Empty for a word that carries no content."""
    change: int = 0
    """1 for a word of rising, and -1 for one of falling."""


@text_cache(maxsize=1 << 16)
def look_up(word: str) -> Lexeme:
    folded = fold(word).replace("-", "").replace(".", "")
    change = _changes().get(folded, 0)
    is_acronym = len(word) > 1 and word.isupper() and folded not in ("no", "not")
    if (folded in STOPWORDS and not is_acronym) or len(folded) < 2:
        return Lexeme(folded, "", change)
    return Lexeme(folded, {1: RISE, -1: FALL}.get(change) or stem(folded), change)


def is_place(folded: str) -> bool:
    return folded in _places()


def is_common(folded: str) -> bool:
    """Whether a word that opens a sentence looks like an ordinary one, and not a name."""
    return folded in STOPWORDS or folded in _changes() or bool(_COMMON_ENDING.search(folded))


@cache
def _changes() -> dict[str, int]:
    sides = ((1, _RISES), (-1, _FALLS))
    return {form: sign for sign, words in sides for word in words.split() for form in _forms(word)}


def _forms(word: str) -> set[str]:
    bases = (word.removesuffix("e"), word + word[-1])
    return {word, f"{word}s", *(base + ending for base in bases for ending in ("ed", "ing"))}


@cache
def _places() -> frozenset[str]:
    lines = Path(__file__).with_name("places.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(" ".join(line for line in lines if not line.startswith("#")).lower().split())


class Word(NamedTuple):
    text: str
    start: int
    entry: Lexeme

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@dataclass(frozen=True, eq=False)
class Clause:
    statement: "Statement"
    start: int
    end: int

    @property
    def change(self) -> int:
        """1 if it speaks of a rise, -1 of a fall, and 0 of both or neither."""
        return sum({word.entry.change for word in self.statement.between(self.start, self.end)})


@dataclass(eq=False)
class Statement:
    """A sentence or a table row."""

    text: str
    above: tuple["Statement", ...] = ()
    """The titles and the lead-in that it stands under."""

    is_title: bool = False
    """Whether it is the first line of its passage, and no sentence."""

    def __post_init__(self) -> None:
        plain = _ADDRESS.sub(lambda found: " " * len(found[0]), self.text.replace("\xa0", " "))
        plain = _ROMAN_LABEL.sub(_in_digits, plain)
        self.dates: list[Date] = list(find_dates(plain))
        plain = _blank(plain, self.dates)
        self.figures: list[Figure] = find_figures(plain)
        self.plain = _blank(plain, self.figures)
        """The text with its dates and figures blanked out."""
        self.words = [Word(m[0], m.start(), look_up(m[0])) for m in _WORD.finditer(self.plain)]
        for n, (word, following) in enumerate(pairwise(self.words)):
            if following.text == "up" and _PHRASAL.fullmatch(word.text):
                entry = following.entry._replace(change=0)
                self.words[n + 1] = following._replace(entry=entry)
        for figure in self.figures:
            self._name_what_it_counts(figure)
            apply_headers(figure, self.text, [title.text for title in self.above])
        self.terms = terms_of(self.words)

    @cached_property
    def is_row(self) -> bool:
        return bool(_ROW.match(self.text))

    @cached_property
    def context(self) -> frozenset[str]:
        return frozenset().union(*(title.terms for title in self.above))

    @cached_property
    def clauses(self) -> list[Clause]:
        cuts = [] if self.is_row else [found.start() for found in _CLAUSE.finditer(self.plain)]
        return [Clause(self, *span) for span in pairwise(sorted({0, *cuts, len(self.text)}))]

    def clause_at(self, position: int) -> Clause:
        return next(clause for clause in self.clauses if position < clause.end)

    def between(self, start: int, end: int) -> list[Word]:
        words = self.words
        return words[bisect_left(words, start, key=_START) : bisect_left(words, end, key=_START)]

    def _name_what_it_counts(self, figure: Figure) -> None:
        if figure.kind == "label":
            # "Phase 2" also tells which subject a figure belongs to, as a word would.
            term = f"{figure.noun} {figure.number:g}"
            word = Word(figure.text, figure.start, Lexeme(term, term))
            self.words.insert(bisect_left(self.words, figure.start, key=_START), word)
        elif figure.kind in ("count", "ordinal"):
            following = self.between(figure.end, figure.end + 2)
            if following:
                figure.noun = following[0].entry.term


def terms_of(words: Iterable[Word]) -> frozenset[str]:
    return frozenset(word.entry.term for word in words) - {""}


@text_cache(maxsize=1024)
def read(text: str) -> tuple[Statement, ...]:
    """The statements of a claim or passage. A line that is no sentence heads those below it."""
    statements: list[Statement] = []
    above: tuple[Statement, ...] = ()
    for number, line in enumerate(lines_of(text)):
        for lead, sentences in _sentences(line):
            titles = (*above, _next(statements, lead, above)) if lead else above
            for sentence in sentences:
                _next(statements, sentence, titles)
        if statements and _is_heading(statements[-1], line):
            above = (*above[:1], *above[1:][-1:], statements[-1])
            for statement in statements if number == 0 and not line.endswith(":") else ():
                statement.is_title = True
    return tuple(statements)


def _next(statements: list[Statement], text: str, above: tuple[Statement, ...]) -> Statement:
    statements.append(Statement(text.strip(), above))
    return statements[-1]


def _sentences(line: str) -> Iterator[tuple[str, list[str]]]:
    """Each sentence. A run-in list of figures gives its lead-in, and its items apart."""
    if (turn := _TURN.match(line)) and not _ROW.match(line):
        # Each of a speaker's sentences needs the label, and not the first alone.
        spoken = split_sentences(line[turn.end() :])
        yield turn[0].strip(), [piece for sentence in spoken for piece in _PIECE.findall(sentence)]
        return
    is_row = _ROW.match(line) and not line.endswith(".") and ". " not in line.partition(":")[0]
    for sentence in [line] if is_row else split_sentences(line):
        lead, _, listed = sentence.partition(": ")
        items = listed.split("; ")
        is_list = not is_row and len(items) > 1 and all(re.search(r"\d", item) for item in items)
        if is_list and (": " in items[0]) == (": " in items[1]):
            yield f"{lead}:", [piece for item in items for piece in _PIECE.findall(item)]
        else:
            yield "", _PIECE.findall(sentence)


def lines_of(text: str) -> Iterator[str]:
    """Lines, with those joined that were only wrapped."""
    text = _SPLIT_NUMBER.sub("-", unicodedata.normalize("NFC", text))
    unwrapped = re.sub(r"(?<=[a-z,])[ \t]?\r?\n(?=[a-z][^:\n]*(?:\n|$))", " ", text)
    return (" ".join(line.split()) for line in unwrapped.splitlines() if line.strip())


def _is_heading(last: Statement, line: str) -> bool:
    if line.endswith(":") or (" > " in line and not last.is_row and not line.endswith(".")):
        return True
    unfinished = len(line) < _HEADING_LENGTH and not line.endswith((".", "!", "?", '"', "”"))
    return unfinished and not last.is_row and all(figure.incidental for figure in last.figures)


def _blank(text: str, found: Iterable[Date | Figure]) -> str:
    for item in found:
        text = text[: item.start] + "_" * (item.end - item.start) + text[item.end :]
    return text


def _in_digits(found: re.Match[str]) -> str:
    number = 4 if found[2] == "IV" else len(found[2])
    return f"{found[1]} {number}".ljust(len(found[0]))


class Evidence(NamedTuple):
    """A passage, with its source and position."""

    text: str
    context: str = ""
    """The titles and headings above it."""
    card: str = ""
    speaker: str = ""

    @property
    def whole(self) -> str:
        return "\n".join(filter(None, (self.card, self.context, self.speaker, self.text)))


@text_cache(maxsize=2048)
def statements_of(evidence: Evidence) -> tuple[Statement, ...]:
    """Its sentences and rows, then its card, which counts as a title."""
    label = f"{evidence.speaker} said:" if evidence.speaker else ""
    body = read("\n".join(filter(None, (evidence.context, label, evidence.text))))
    card = evidence.card.replace("_", " ")
    return (*body, Statement(card, is_title=True)) if card else body


@text_cache(maxsize=2048)
def is_foreign(evidence: Evidence) -> bool:
    return other_language(evidence.text, "en") is not None


@text_cache(maxsize=2048)
def own_sentences(evidence: Evidence, language: str) -> dict[tuple[str, ...], str]:
    """Its lines and its whole sentences, by their `wording`."""
    lines = list(lines_of(evidence.text))
    sentences = (sentence for line in lines for sentence in split_sentences(line, language))
    return {wording(text): text for text in (*lines, *sentences)}


def wording(text: str) -> tuple[str, ...]:
    """A text's words and signs, without case, accents or punctuation."""
    return tuple(_WORDING_TOKEN.findall(fold(unicodedata.normalize("NFC", text) + " ")))
