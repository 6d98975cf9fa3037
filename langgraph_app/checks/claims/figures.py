"""Reads figures, in digits or words, with their scale, unit, currency and bound."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from text_to_num import text2num

from langgraph_app.checks.claims.units import (
    CURRENCIES,
    PERIODS,
    SCALES,
    SHORT_SCALES,
    UNITS,
    Unit,
    unit_at,
)
from langgraph_app.checks.text import STOPWORDS

_SPELT = (
    "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven"
    "|eigh|nine)teen|twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
)
_RANKS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_ORDINALS = {word: number for number, word in enumerate(_RANKS.split(), 1)}
_PARTS = {"half": 2, "quarter": 4} | {word: n for word, n in _ORDINALS.items() if n > 2}
_MULTIPLES = {"once": 1, "twic": 2, "doub": 2, "trip": 3, "treb": 3, "quad": 4, "halv": 0.5}
_SCALE = "|".join(SCALES)
_SMALL = rf"(?:{_SPELT}|\d{{1,3}})"
# "One dollar in every eight" and "one chair in five" are shares, unlike "one fire in ten years".
_SHARED_NOUN = (
    r"\ [a-z]+(?=\ (?:in|out\ of)\ every\ )"
    rf"|(?<=one)\ [a-z]+(?=\ in\ (?:{_SPELT})\b(?![ -](?!was|has)[a-z]{{2,}}s\b))"
)
_GROUPED = r"\d{1,3}(?:[,'’\u202f\u2009]\d{3}){1,7}(?!\d)|\d\d?(?:,\d\d){1,3},\d{3}(?!\d)"
# Only those that English would never write: 1.234,56 and 1.234.567 and 4,2.
_EUROPEAN = r"\d{1,3}(?:[. ]\d{3}){1,6},\d\d?|\d{1,3}(?:\.\d{3}){2,6}|(?<!\d,)\d{1,6},\d\d?"
_VULGAR = "¼½¾⅓⅔⅕⅛⅜⅝⅞"
_CODES = "usd|eur|gbp|chf|jpy|cny|rmb|inr|cad|aud|nzd|sek|nok|dkk|mxn|brl|pln|zar|sgd|hkd"
# Matched against lower-case text. The lookahead spares most words the whole alternation.
_NUMBER = re.compile(
    rf"""(?<![\w.])
    (?=[\d.$€£¥₹{_VULGAR}]|an?\ |\w\w?\$|{_CODES}|do|e[il]|f[oi]|ha|ni|on|qu|s[ie]|t[wher]|ze)(?:
      (?P<some>{_SMALL})(?:{_SHARED_NOUN})?
      \ (?:in|out\ of)\ (?:every\ )?(?P<of>{_SMALL})\b(?![.,]\d|\ ?%)
    | (?:(?P<parts>an?|{_SPELT})[ -])?(?P<part>{"|".join(_PARTS)})s?\b
    | (?P<multiple>twice|(?:doubl|tripl|trebl|quadrupl)(?:e[ds]?|ing)|halv(?:ed|ing)
        |once(?=\ (?:(?:an?|per|every)\ )?(?:hour|da[iy]|week|month|year)))\b(?!-)
    | (?P<ordinal>{"|".join(_ORDINALS)}|\d{{1,3}}(?:st|nd|rd|th))\b
    | (?<!/)(?:(?P<whole>\d{{1,3}})\ ?)??
      (?:(?P<vulgar>[{_VULGAR}])|(?<!\d)(?P<over>[1-9])[/⁄](?P<under>[2-9]|10|16)(?![\d/]))
    | (?:(?P<currency>(?:us|ca?|au?|nz|hk|r|s)?\$|[€£¥₹]|{_CODES})\ ?(?P<sign>[-−(])?)?(?:
        (?P<european>{_EUROPEAN})(?![.,]?\d)
      | (?P<digits>(?:{_GROUPED}|\d{{1,24}})(?:\.\d{{1,12}})?|\.\d{{1,9}})(?!\.?\d)
      | (?P<words>(?:(?:{_SPELT})[ -]){{1,2}}thousand\ (?:{_SPELT})\ hundred
          (?!(?:\ and)?\ (?:{_SPELT})\b)
        | (?:{_SPELT})(?:(?:[ -](?:hundred|thousand)(?:\ and)?)?[ -](?:{_SPELT})){{0,5}})
        (?:\b|(?=fold))
      | (?P<a>an?)(?=\ (?:{_SCALE}|decade|century|[a-z]+\ and\ a\ half)\b)
    ))""",
    re.VERBOSE,
)
_SCALED = re.compile(rf"(?: and a (half))?(?:[ -]?(?:of )?(?:an? )?({_SCALE})\b)?")
_POWER = re.compile(
    r" ?[x×*·] ?10(?:\^|\*\*|(?=[⁻⁰¹²³⁴-⁹]))([-−⁻]?[\d⁰¹²³⁴-⁹]{1,2})|e([-+]?\d\d?)\b"
)
_OF_TEN = re.compile(r"\^([-−]?\d\d?)|([⁻]?[⁰¹²³⁴-⁹]{1,2})")
# In prose, brackets hold an aside. In a cell or after a verb, they make a sum negative.
_OPENS_A_LOSS = re.compile(r"(?:[:|] ?|\b(?:was|were|of|is) |\) )\($")
_MINUS = re.compile(r"(?:^|[(:|=]|(?<![\d%]) )[-−–]$|\b(?:minus|negative) $")
_SHORT_SCALE = re.compile(rf" ?({'|'.join(SHORT_SCALES)})\b")
_PER = re.compile(
    rf"(?: or (?:less|more))?(?: (?!and|or|but|for|in|from|with)[a-z]+){{0,3}}?"
    rf"(?: ?/ ?| (?:per|an?|each|every)(?= )| ({'|'.join(PERIODS)})\b)"
)
_PERIOD_BEFORE = re.compile(rf"\b({'|'.join(PERIODS)})(?: [a-z]+){{1,3}} $")
_NOUN = re.compile(r" ?[a-z]{3,}\b(?! (?:ton|acre|year|day|month))")
_LABEL = re.compile(
    r"(?<![a-z])(phase|priority|section|tier|step|stage|chapter|article|level|grade|type|class"
    r"|version|title|table|figure|page|part|route|line|zone|category|round|rule|scope|no\.|§|#) ?$"
)
_MEASURE = re.compile(r" (?:of )?an?(?= )")
_MORE = re.compile(r" (?:more|fewer|additional|extra|further|new)(?= )")
COUNT = Unit("count")
_SHARE_FOLLOWS = re.compile(
    rf" (?:{'|'.join(sorted(STOPWORDS))}|less|fewer|\w+er than|lower|higher|said|say|goes|\w+ed)\b"
    r"|[.,;]|$"
)
# "3.2m people" are millions, and "3.2m wide" is metres.
_COUNTED = re.compile(r" (?:people|children|(?:wo)?men|[a-z]{3,}[^s\W]s)\b")
_SMALLER = re.compile(r"(?: and)? (\d{1,2})\b")
_YEAR_ON_YEAR = re.compile(r" (\w+)[ -]o(?:n|ver)[ -]\1")
_ENDS = re.compile(r"[.,;]|$| (?:for|in|at|on) ")
_RANGE = re.compile(r" ?[–—-] ?| to | and | or ")
Bound = Literal["", "exactly", "about", "nearly", "over", "under", "at least", "at most"]
_NOT = r"(?:no|not|cannot|\w+n['’]t|never|neither|none)(?: (?!for|to |in |of )\w+){0,3}"
_GREATER = (
    "more|greater|higher|longer|deeper|larger|older|heavier|bigger|faster|taller|wider|better"
)
_LESS = "less|fewer|lower|shorter|smaller|younger|lighter|slower|cheaper|shallower"
_BOUND_PHRASES: dict[Bound, str] = {
    "at most": rf"{_NOT} (?:(?:{_GREATER}) than|exceed(?:ing)?|above|over)|up to|at most|≤"
    r"|as (?:much|many|high|long) as|(?:maximum|cap|ceiling|limit) of|capped at|limited to",
    "at least": rf"{_NOT} (?:(?:{_LESS}) than|below)|at least|minimum of|≥"
    r"|as (?:little|few|low) as",
    "nearly": r"nearly|almost|(?:just|slightly|a little) (?:under|below|less than|fewer than)"
    r"|(?:just )?(?:short|shy) of|approaching",
    "over": rf"(?:{_GREATER}) than|over|above|in excess of|exceed(?:s|ed|ing)?|upwards? of|north of"
    r"|topp(?:ed|ing)|surpass(?:ed|es|ing)|>",
    "under": rf"(?:{_LESS}) than|under|below|<",
    "about": r"about|around|roughly|approximately|approx\.|some|estimated|close to|circa|near|[~≈]",
    "exactly": r"exactly|precisely",
}
_BOUND_BEFORE = re.compile(
    rf"(?<![a-z])(?:{'|'.join(f'({p})' for p in _BOUND_PHRASES.values())}) ?(?:an? )?$"
)
_PHRASAL = re.compile(
    r"\b(?:(?:hand|turn|roll|fork|spread|scatter|sprawl|split)(?:s|ed|ing)? over"
    r"|(?:add(?:s|ed|ing)?|back|went|go(?:es|ne)?) up to) $"
)
_BOUND_AFTER = re.compile(
    rf"(?: [a-z]+)?(?:(\+|-plus| (?:or|and) (?:{_GREATER}|over|above)\b)"
    rf"| (?:or|and) (?:{_LESS}|under|below)\b)(?! than| _| \w+ing)"
)
_CURRENCY_SIGN = r"(?:[$€£¥]|\b(?:usd|eur|gbp|chf)\b)"
_HEADER_SCALE = re.compile(
    rf"(?:\bin |[(,] ?|{_CURRENCY_SIGN} ?(?:in )?)(thousand|million|billion)s?\b"
    rf"|(?:{_CURRENCY_SIGN} ?|\(|\bin )['’]?(000)(?:['’]?s)?\b"
    rf"|(?:{_CURRENCY_SIGN} ?|\()(k|mn|mm|bn)\b|{_CURRENCY_SIGN} ?(m|b)\b"
)
_HEADER_UNIT = re.compile(rf"{_CURRENCY_SIGN}|%|\b(?:percent|pct|dollars|euros)\b")


@dataclass(slots=True, eq=False)
class Figure:
    start: int
    end: int
    number: float
    """As written, before its scale and unit."""
    step: float = 1.0
    """The place of its last written digit: 0.1 for 4.2."""
    scale: float = 1.0
    unit: Unit = COUNT
    per: tuple[Unit, ...] = ()
    bound: Bound = ""
    form: Literal["digits", "words", "fraction", "multiple"] = "digits"
    noun: str = ""
    """The term that a count counts, an ordinal ranks or a label numbers."""
    text: str = ""
    titled: bool = False
    """Whether its scale comes from a title such as "in thousands", which may not cover it."""

    @property
    def kind(self) -> str:
        return self.unit.kind

    @property
    def value(self) -> float:
        return self.number * self.scale * self.unit.size

    @property
    def incidental(self) -> bool:
        """Whether it may be a turn of phrase or the writer's own count, as in "two reasons"."""
        if self.kind in ("ordinal", "label"):
            return True
        limited = self.bound in ("at least", "at most", "under")
        is_a_count = self.kind == "count" or (self.kind == "points" and "perc" not in self.text)
        if is_a_count or (self.kind == "time" and not limited):
            return self.form == "words" and self.number * self.scale <= 10
        return self.text.lower() in ("once", "twice", "double", "triple")


def find_figures(text: str) -> list[Figure]:
    """The figures of a sentence whose dates have been blanked out."""
    lower = text.replace("İ", "I").lower()
    figures = list(_scan(lower))
    for low, high in pairwise(figures):
        if _RANGE.fullmatch(lower, low.end, high.start):
            _share_unit(low, high)
        elif _leaves_out_its_unit(low, high, lower):
            high.unit, high.per = low.unit, low.per
    for figure in figures:
        if figure.kind not in ("ordinal", "label"):
            figure.bound, figure.start = bound_of(lower, figure.start, figure.end)
        figure.text = text[figure.start : figure.end]
    return figures


def _scan(text: str) -> Iterator[Figure]:
    position = 0
    while found := _NUMBER.search(text, position):
        figure = _figure(found, text)
        position = figure.end if figure else found.end()
        if figure:
            position = _add_smaller_unit(figure, text)
            yield figure


def _add_smaller_unit(figure: Figure, text: str) -> int:
    """Makes one figure of "3 hours and 20 minutes", and gives its end."""
    rest = _SMALLER.match(text, figure.end) if figure.kind in ("time", "length", "mass") else None
    unit, end = (rest and unit_at(text, rest.end())) or (COUNT, 0)
    if (
        rest
        and unit.kind == figure.kind
        and int(rest[1]) * unit.size < figure.unit.size <= 60 * unit.size
    ):
        figure.number, figure.scale = figure.value / unit.size + int(rest[1]), 1
        figure.unit, figure.end = unit, end
    return figure.end


def _figure(found: re.Match[str], text: str) -> Figure | None:
    start, end = found.span()
    if found["some"]:
        some, of = _whole(found["some"]), _whole(found["of"])
        # "9 out of 10" is a share, and "12 out of 40" two counts.
        if 0 < some < of and (" in " in found[0] or of in (10, 100) or found["of"].isalpha()):
            return Figure(start, end, 100 * some / of, unit=Unit("percent"), form="fraction")
        return Figure(start, found.end("some"), some)
    if found["multiple"]:
        times = _MULTIPLES[found["multiple"][:4]]
        return Figure(start, end, times, unit=Unit("times"), form="multiple")
    if found["vulgar"] or found["over"]:
        return _written_fraction(found, text)
    if found["part"]:
        return _fraction(found, text)
    if found["ordinal"]:
        return _ordinal(found["ordinal"], start, end)
    return _amount(found, text)


def _ordinal(word: str, start: int, end: int) -> Figure | None:
    number = int(word[:-2]) if word[0].isdigit() else _ORDINALS.get(word)
    return Figure(start, end, number, unit=Unit("ordinal")) if number else None


def _fraction(found: re.Match[str], text: str) -> Figure | None:
    start, end = found.span()
    parts = 1 if found["parts"] in (None, "a", "an") else _whole(found["parts"])
    share = parts / _PARTS[found["part"]]
    measure = _MEASURE.match(text, end)
    if measure:
        amount = Figure(start, measure.end(), share, step=0.1, form="words")
        _read_scale_and_unit(amount, text)
        if amount.end > measure.end():
            return amount
    if found["part"] == "half":
        idiom = re.search(r"(?:first|second|other|latter|last) $", text[max(0, start - 8) : start])
        is_share = not idiom and text[end : end + 1] != "-"
    else:
        is_share = parts > 1 or bool(found["parts"] and _SHARE_FOLLOWS.match(text, end))
    if is_share:
        return Figure(start, end, 100 * share, unit=Unit("percent"), form="fraction")
    return _ordinal(found["part"], found.start("part"), end)


def _written_fraction(found: re.Match[str], text: str) -> Figure:
    """3/4 and ¾ are shares, and 1 1/2 and ½ mile are amounts."""
    vulgar = found["vulgar"]
    share = unicodedata.numeric(vulgar) if vulgar else int(found["over"]) / int(found["under"])
    figure = Figure(*found.span(), int(found["whole"] or 0) + share, step=0.01)
    _read_scale_and_unit(figure, text)
    if found["whole"] or figure.end > found.end():
        return figure
    return Figure(*found.span(), 100 * share, unit=Unit("percent"), form="fraction")


def _amount(found: re.Match[str], text: str) -> Figure | None:
    start, end = found.span()
    european = (found["european"] or "").replace(".", "").replace(",", ".")
    if digits := found["digits"] or european:
        step = 10.0 ** -len(digits.partition(".")[2])
        figure = Figure(start, end, float(re.sub(r"[^\d.]", "", digits)), step)
    else:
        figure = Figure(start, end, _whole(found["words"] or "one"), form="words")
    if found["currency"]:
        figure.unit = UNITS[found["currency"]]
    _read_power_of_ten(figure, text)
    closed = text.startswith(")", figure.end)
    before = text[max(0, start - 12) : start]
    opened = found["sign"] == "(" or bool(_OPENS_A_LOSS.search(before))
    if opened and closed:
        figure.end += 1
    _read_scale_and_unit(figure, text)
    bracketed = opened and (closed or text.startswith(")", figure.end))
    if bracketed or found["sign"] in ("-", "−") or _MINUS.search(before):
        figure.number = -figure.number
    if figure.kind == "count" and figure.end == end:
        joined = re.search(r"[a-z]-$" if digits else r"\d-$", before)
        if joined or re.match(r"[a-z]|\([a-z]\)", text[end : end + 3]) or _numbers_an_item(found):
            return None  # Part of a name, such as 5G or COVID-19.
        if label := _LABEL.search(before):
            figure.unit, figure.noun = Unit("label"), label[1]
    return figure


def _read_power_of_ten(figure: Figure, text: str) -> None:
    alone = _OF_TEN.match(text, figure.end) if figure.number == 10 else None
    if power := alone or _POWER.match(text, figure.end):
        exponent = unicodedata.normalize("NFKC", power[1] or power[2]).replace("−", "-")
        figure.number = 1 if alone else figure.number
        figure.scale, figure.end = 10.0 ** int(exponent), power.end()


def _numbers_an_item(found: re.Match[str]) -> bool:
    """As in "in two ways: (1) …; and (2) …"."""
    around = found.string[max(0, found.start() - 6) : found.end() + 2]
    return bool(re.search(r"(?:^|[:;,] |and |or )\(\d\) $", around))


def _read_scale_and_unit(figure: Figure, text: str) -> None:
    while (scaled := _SCALED.match(text, figure.end)) and scaled[0] and figure.scale < 1e15:
        if scaled[1]:
            figure.number, figure.step = figure.number + 0.5, 0.1
        figure.scale *= SCALES.get(scaled[2], 1)
        figure.end = scaled.end()
    short = _SHORT_SCALE.match(text, figure.end)
    counts = short and (short[1] in ("k", "bn", "mn") or _COUNTED.match(text, short.end()))
    if short and (figure.kind in CURRENCIES or counts):
        figure.scale, figure.end = SHORT_SCALES[short[1]], short.end()
    more = _MORE.match(text, figure.end)
    unit = unit_at(text, more.end() if more else figure.end)
    if _YEAR_ON_YEAR.match(text, figure.end):
        return
    if unit and (figure.kind == "count" or unit[0].kind in CURRENCIES):
        figure.unit, figure.end = unit
        if text.startswith(" and a half", figure.end):
            figure.number, figure.step = figure.number + 0.5, 0.1
            figure.end += len(" and a half")
    figure.per = tuple(_rates(text, figure))


def _rates(text: str, figure: Figure) -> Iterator[Unit]:
    """Acre and year, in "$3 per acre each year" and in "annual rent of $3 an acre"."""
    position = figure.end
    while (per := _PER.match(text, position)) and position < figure.end + 40:
        named = (UNITS[PERIODS[per[1]]], per.end()) if per[1] else unit_at(text, per.end())
        if not named and per[0].endswith((" per", "/")) and (noun := _NOUN.match(text, per.end())):
            named = Unit("item"), noun.end()
        position = named[1] if named else per.end()
        if named and not text.startswith((" earlier", " ago", " before", " later"), position):
            yield named[0]
    if period := _PERIOD_BEFORE.search(text, max(0, figure.start - 40), figure.start):
        yield UNITS[PERIODS[period[1]]]


def _leaves_out_its_unit(first: Figure, second: Figure, text: str) -> bool:
    """As in "nurses work 51 hours, and doctors 54"."""
    measured = first.kind not in ("count", "ordinal", "label") and first.scale == second.scale
    alike = first.number / 5 < second.number < first.number * 5
    bare = second.kind == "count" and _ENDS.match(text, second.end)
    return bool(measured and alike and bare) and not re.search("[:;]", text[first.end : second.end])


def _share_unit(low: Figure, high: Figure) -> None:
    """In "$2 to $3 million" and "5–7%", the two ends have one scale and unit."""
    one_kind = low.kind == high.kind or "count" in (low.kind, high.kind)
    if one_kind and low.scale == 1 and low.number < high.number < 1000:
        low.scale = high.scale
    if low.kind == "count" and high.kind not in ("ordinal", "label") and high.form != "fraction":
        low.unit = high.unit
    elif high.kind == "count" and low.kind in CURRENCIES and high.start - low.end == 1:
        high.unit = low.unit
    if low.kind == high.kind:
        low.per = low.per or high.per


def _whole(words: str) -> int:
    if words.isdigit():
        return int(words)
    try:
        return int(text2num(words, "en"))
    except ValueError:
        # Two numbers side by side, as in "two three-year terms".
        return int(text2num(re.split("[ -]", words)[0], "en"))


def bound_of(text: str, start: int, end: int) -> tuple[Bound, int]:
    """The bound of the figure at this span of lower-case text, and where the two begin."""
    if _PHRASAL.search(text, max(0, start - 20), start):
        return "", start
    if before := _BOUND_BEFORE.search(text, max(0, start - 40), start):
        return list(_BOUND_PHRASES)[(before.lastindex or 1) - 1], before.start()
    if after := _BOUND_AFTER.match(text, end):
        return "at least" if after[1] else "at most", start
    return "", start


def apply_headers(figure: Figure, text: str, titles: Sequence[str]) -> None:
    if figure.form != "digits" or not (figure.kind == "count" or figure.kind in CURRENCIES):
        return
    cell = text[text.rfind("; ", 0, figure.start) + 1 : figure.start]
    header, colon, lead = cell.lower().replace("_", " ").rpartition(": ")
    in_a_cell = bool(colon) and not lead.strip(" (-−")
    unit = _HEADER_UNIT.search(header) if in_a_cell and figure.kind == "count" else None
    # A spreadsheet may keep 73% as 0.73, so a small number under "%" stays as it is.
    if unit and (UNITS[unit[0]].kind != "percent" or abs(figure.number) > 1):
        figure.unit = UNITS[unit[0]]
    if figure.scale != 1 or figure.kind == "percent" or figure.noun:
        return
    if in_a_cell and (scale := _scale_in(header)):
        figure.scale = scale
    elif title := next(filter(_scale_in, (*_corner(text), *reversed(titles))), ""):
        figure.scale, figure.titled = _scale_in(title), True
        # "In millions of euros" gives the currency too, unless it names several units.
        named = {UNITS[unit] for unit in _HEADER_UNIT.findall(title.lower())}
        if figure.kind == "count" and len(named) == 1 and (only := named.pop()).kind in CURRENCIES:
            figure.unit = only


def _corner(row: str) -> list[str]:
    """The header over a table's labels, such as "Revenue, $ millions", titles all of it."""
    header, _, label = row.partition("; ")[0].partition(": ")
    return [header] if "; " in row and label[:1].isalpha() else []


def _scale_in(text: str) -> float:
    if not (found := _HEADER_SCALE.search(text.lower())):
        return 0
    word = found[found.lastindex or 0]
    return {**SCALES, **SHORT_SCALES, "000": 1e3}[word]
