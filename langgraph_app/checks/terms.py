"""The stemmed content words of a text."""

import re
import unicodedata

import Stemmer

from langgraph_app.core.caches import text_cache

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]+|[^\W_{_UNSPACED}]+(?:['’][^\W_]+)?")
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
"""Normalizing would make 123 of 12³."""
STOPWORDS = frozenset(_STOPWORDS.split())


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
    return [term for word in _WORD.findall(text) for term in _terms_of(word, base)]


@text_cache(maxsize=1 << 16)
def _terms_of(word: str, language: str) -> tuple[str, ...]:
    if "\u3040" <= word[0] <= "\u9fff":
        return tuple(word[i : i + 2] for i in range(max(1, len(word) - 1)))
    folded = fold(word)
    if language == "en" and folded in STOPWORDS:
        return ()
    return (stem(folded, language),)
