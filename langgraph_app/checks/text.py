"""Splits text into words, sentences and links, and finds one text in another."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

import sentencex
import Stemmer

from langgraph_app.article.document import Document, Section
from langgraph_app.core.caches import text_cache

UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_TERM = re.compile(rf"[{UNSPACED}]+|[^\W_{UNSPACED}]+(?:['’][^\W_]+)?")
_ACCENTS = re.compile("[\u0300-\u036f]")
_STOPWORDS = """
    a about above across after again against all along already also although am among amongst an
    and another any anyone anything are aren't around as at be because been before being below
    beside besides between beyond both but by can can't cannot could couldn't did didn't do does
    doesn't doing don't done down during each either else even ever every for from further had
    hadn't has hasn't have haven't having he hence her here hers herself him himself his how however
    i if in indeed instead into is isn't it its itself just like may me meanwhile might more
    moreover most much must my neither no nor not now of off on once one ones only onto or other
    others otherwise our ours out over own per rather really same shall she should shouldn't simply
    since so some something still such than that the their theirs them themselves then there
    thereby therefore these they this those though through throughout thus to too toward towards
    under unless until up upon us very via was wasn't we well were weren't what whatever when where
    whereas whether which whichever while who whom whose why will with within without won't would
    wouldn't yet you your yours additionally furthermore overall according
"""
_BEFORE_MARK = re.compile(r"(?<=[\d.,])(?=[⁰¹²³⁴-⁹₀-₉¼-¾⅐-⅞])")
"""A space goes here, or normalizing would turn 12³ into 123."""
QUOTATION = re.compile(r'(?<!\w)"[^"]*"|“[^“”]*”|„[^„“]*“|«[^«»]*»|「[^「」]*」')
STOPWORDS = frozenset(_STOPWORDS.split())
_LINK = re.compile(
    r"(?:\b[a-z][a-z0-9+]{1,15}://|\bwww\.|\bmailto:)[^\s<>\"”`]+"
    r"|(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}"
    r"|(?<![\w.-])(?:[a-z0-9-]+\.)+(?:com|net|org|io|ly|co|gov|edu|info|biz|app|xyz|example)"
    r"/[^\s<>\"”`]+",
    re.IGNORECASE,
)
# The segmenter is quadratic in the length of a paragraph, so a long one is read in windows.
_WINDOW = 4000
_NOT_AN_END = re.compile(r"\b(?:approx|est|incl|excl|Sept|U\.S\.C)\.\s*$")
_QUOTED_WORD = re.compile(r"[\u3040-\u9fff]|(?:[^\W_\u3040-\u9fff][\u0300-\u036f]*)+")
_OMISSION = re.compile(r"\.\.\.|…")


def base_language(tag: str) -> str:
    """`pt` for `pt-BR`."""
    return tag.partition("-")[0].lower()


def fold(word: str) -> str:
    """A word without its case, accents or a trailing `'s`."""
    plain = word
    if not word.isascii():
        plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", _BEFORE_MARK.sub(" ", word)))
    return re.sub(r"'(?:s|re|ve|ll|d|m)$", "", plain.casefold().replace("’", "'"))


@text_cache(maxsize=1 << 16)
def stem(word: str, language: str = "en") -> str:
    """The stem of a folded word. In a language that Snowball lacks, the word itself."""
    try:
        # A stemmer may not be shared between threads, and is cheap to make without its cache.
        return str(Stemmer.Stemmer(language, 0).stemWord(word))
    except KeyError:
        return word


def terms(text: str, language: str = "en") -> list[str]:
    """Stemmed content words, in order. Chinese and Japanese give pairs of characters."""
    base = base_language(language)
    return [term for word in _TERM.findall(text) for term in _terms_of(word, base)]


@text_cache(maxsize=1 << 16)
def _terms_of(word: str, language: str) -> tuple[str, ...]:
    if "\u3040" <= word[0] <= "\u9fff":
        return tuple(word[i : i + 2] for i in range(max(1, len(word) - 1)))
    folded = fold(word)
    if language == "en" and folded in STOPWORDS:
        return ()
    return (stem(folded, language),)


@text_cache(maxsize=8192)
def term_set(text: str, language: str = "en") -> frozenset[str]:
    return frozenset(terms(text, language))


def links_in(text: str) -> list[str]:
    return [match[0].rstrip(".,;:!?)]'’") for match in _LINK.finditer(text)]


def link_identity(link: str) -> str:
    return re.sub(r"^(?:https?://|mailto:)?(?:www\.)?", "", link.lower()).rstrip("/")


def split_sentences(text: str, language: str = "en") -> list[str]:
    """Each sentence, word for word. A blank line ends one, and a single line break does not."""
    sentences: list[str] = []
    for piece in _pieces(text, base_language(language)):
        if sentences and _continues(sentences[-1], piece):
            sentences[-1] += piece
        elif sentences and sentences[-1].endswith((" '", " ’")) and piece[:1].isalpha():
            # The apostrophe of Dutch "'s Nachts" is taken for a closing quotation mark.
            sentences[-1:] = sentences[-1][:-1], sentences[-1][-1] + piece
        else:
            sentences.append(piece)
    return [stripped for sentence in sentences if (stripped := sentence.strip())]


def _continues(sentence: str, piece: str) -> bool:
    if len(sentence) > _WINDOW:
        return False
    if sentence.endswith("!") and piece.startswith("["):
        return True  # A Markdown image.
    after_a_quotation = sentence.rstrip().endswith(('"', "”")) and piece[:1].islower()
    return after_a_quotation or bool(_NOT_AN_END.search(sentence[-12:]))


def _pieces(text: str, language: str) -> Iterator[str]:
    start = 0
    while len(text) - start > _WINDOW:
        window = text[start : start + _WINDOW]
        whole = sentencex.segment(language, window)[:-1] or [window[: window.rfind(" ") + 1]]
        yield from whole if any(whole) else [window]
        start += sum(map(len, whole)) or _WINDOW
    yield from sentencex.segment(language, text[start:])


def locate(words: str, text: str) -> tuple[int, int] | None:
    """Where `text` has those words, whatever their case and punctuation. `…` may skip some."""
    have, spans = _words(text)
    first, position = None, 0
    for piece, _ in filter(all, map(_words, _OMISSION.split(words))):
        starts = range(position, len(have) - len(piece) + 1)
        at = next((n for n in starts if have[n : n + len(piece)] == piece), None)
        if at is None:
            return None
        first, position = at if first is None else first, at + len(piece)
    return None if first is None else (spans[first][0], spans[position - 1][1])


@text_cache(maxsize=4096)
def _words(text: str) -> tuple[tuple[str, ...], tuple[tuple[int, int], ...]]:
    found = list(_QUOTED_WORD.finditer(text))
    return tuple(fold(match[0]) for match in found), tuple(match.span() for match in found)


def trigrams(text: str) -> frozenset[str]:
    """Each run of three characters. Unlike words, they survive a typo or a lack of spaces."""
    folded = text.casefold()
    return frozenset(folded[n : n + 3] for n in range(max(1, len(folded) - 2)))


def likeness(one: frozenset[str], other: frozenset[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other))


def nearest(text: str, candidates: Sequence[frozenset[str]], floor: float = 0.5) -> int | None:
    """The index of the most alike of the candidates' `trigrams`, if any is alike enough."""
    own = trigrams(text)
    scores = [likeness(own, candidate) for candidate in candidates]
    return scores.index(max(scores)) if scores and max(scores) >= floor else None


def counterparts(old: Document, new: Document) -> list[int | None]:
    """For each new section, the old one that it was. None for one that was added."""

    headings = [section.heading for section in new.sections]
    if headings == [was.heading for was in old.sections] and len({*headings}) == len(headings):
        return [*range(len(headings))]  # What the scores below would give, without their cost.

    def letters(section: Section) -> frozenset[str]:
        return trigrams(" ".join([section.heading, *(s.text for s in section.sentences)]))

    def score(s: int, was: int) -> float:
        heading = new.sections[s].heading
        named = 1 if heading and heading == old.sections[was].heading else 0
        stayed = 0.3 if s == was and len(before) == len(after) else 0
        return likeness(after[s], before[was]) + named + stayed

    before, after = [*map(letters, old.sections)], [*map(letters, new.sections)]
    pairs = [(score(s, was), s, was) for s in range(len(after)) for was in range(len(before))]
    found: list[int | None] = [None] * len(after)
    for alike, s, was in sorted(pairs, key=lambda pair: -pair[0]):
        if alike >= 0.3 and found[s] is None and was not in found:
            found[s] = was
    return found
