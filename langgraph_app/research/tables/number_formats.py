"""What a workbook's cell shows, given its value and its number format."""

import datetime
import operator
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from typing import NamedTuple

from langgraph_app.core.caches import text_cache
from langgraph_app.research.tables.cells import Rounded

_TOKEN = re.compile(
    r'"[^"]*"|\[[^\]]*\]|[\\_*].|(?i:general)|[0#?][0#?,.]*(?:[Ee][+-]0+)?|\.0[0#?,]*|.'
)
_CONDITION = re.compile(r"\[([<>=]{1,2})(-?\d+(?:\.\d+)?)\]")
_TESTS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
}
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)


class _Section(NamedTuple):
    before: str
    digits: str
    after: str
    percent: bool
    condition: tuple[str, float] | None


def shown(value: object, form: str) -> str:
    if value is None or form.startswith(";;;"):
        return ""
    if isinstance(value, datetime.datetime):
        return _date(value, re.sub(r'"[^"]*"|\[[^\]]*\]|\\.', "", form).lower())
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    plain = form in ("General", "@") or not abs(value) < 1e100
    return f"{value:.15g}" if plain else _number(value, _section_for(value, form))


def _date(value: datetime.datetime, form: str) -> str:
    month = _MONTHS[value.month - 1]
    if "y" in form and "d" not in form:
        return f"{month} {value.year}" if "m" in form else str(value.year)
    if "y" not in form and "mmm" in form:
        return f"{value.day} {month}" if "d" in form else month
    time = value.isoformat(" ", "seconds" if "s" in form else "minutes")
    return time if "h" in form and value.time() != datetime.time() else time[:10]


@text_cache(maxsize=256)
def _sections(form: str) -> list[_Section]:
    groups: list[list[str]] = [[]]
    for token in _TOKEN.findall(form):
        if token == ";":
            groups.append([])
        else:
            groups[-1].append(token)
    return list(map(_section, groups[:3]))


def _section(tokens: list[str]) -> _Section:
    places = [at for at, token in enumerate(tokens) if re.match(r"(?i)general$|\.?[0#?]", token)]
    first, last = (places[0], places[-1] + 1) if places else (len(tokens), len(tokens))
    if tokens[last : last + 1] == ["/"]:
        last = len(tokens)  # A fixed denominator.
    found = next(filter(None, map(_CONDITION.fullmatch, tokens)), None)
    return _Section(
        _literal(tokens[:first]),
        "".join(tokens[first:last]),
        _literal(tokens[last:]),
        "%" in tokens,
        (found[1], float(found[2])) if found else None,
    )


def _literal(tokens: list[str]) -> str:
    # "[$€-407]" names a currency, "[$-409]" only a locale, and "[Red]" a colour.
    texts = (re.sub(r'^\[\$([^\]-]*).*|^\[.*|^[_*].|^\\|"', r"\1", token) for token in tokens)
    return "".join(texts)


def _section_for(value: float, form: str) -> _Section:
    sections = _sections(form)
    if any(section.condition for section in sections):
        return next(
            (
                section
                for section in sections
                if not section.condition
                or _TESTS.get(section.condition[0], operator.ne)(value, section.condition[1])
            ),
            sections[-1],
        )
    # A dash for nought says less than the figure does.
    return sections[1] if value < 0 and sections[1:] and sections[1].digits else sections[0]


def _number(value: float, section: _Section) -> str:
    if not section.digits:
        return section.before.strip() or f"{value:.15g}"
    pattern = section.digits.rstrip(",")
    thousands = len(section.digits) - len(pattern)
    exact = abs(value) * (100 if section.percent else 1) / 1000**thousands
    before, after = section.before, section.after
    if value < 0:
        # Colour or brackets may be all that marks it, so it always gets a minus sign.
        before, after = re.sub(r"[-−(]", "", before), re.sub(r"[-−)]\s*$", "", after)
    if thousands and not re.search(r"(?i)^ ?(?:[kmb]|th|ts)", after):
        after = f" {('thousand', 'million', 'billion', 'trillion')[min(thousands, 4) - 1]}{after}"
    before = before.lstrip() + (" " if before[-1:].isalpha() else "")
    sign = "-" if value < 0 else ""
    text = Rounded(f"{sign}{before}{_digits(exact, pattern)}{after}".strip())
    if f"{exact:.15g}" in text.replace(",", ""):
        return str(text)
    text.exact = exact
    return text


def _digits(value: float, pattern: str) -> str:
    if "/" in pattern:
        whole, part = divmod(Fraction(value).limit_denominator(1000), 1)
        return " ".join(str(one) for one in (whole, part) if one) or "0"
    if not re.fullmatch(r"[0#?,]*(?:\.[0#?]*)?(?:[Ee][+-]0+)?", pattern):
        return f"{value:.15g}"
    whole_part, _, decimals = pattern.upper().partition("E")[0].partition(".")
    if "E" in pattern.upper():
        return f"{value:.{len(decimals)}E}"
    rounded = _ROUNDING.quantize(Decimal(f"{value:.15g}"), Decimal(10) ** -len(decimals[:30]))
    text = f"{rounded:,f}" if "," in whole_part else f"{rounded:f}".zfill(whole_part.count("0"))
    optional = len(decimals) - len(decimals.rstrip("#?"))
    return re.sub(rf"\.?0{{1,{optional}}}$", "", text) if optional else text
