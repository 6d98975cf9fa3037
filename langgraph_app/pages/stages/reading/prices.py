"""Prices. A sentence becomes rows only if all of it is understood. If not, it is shown whole."""

import re
from itertools import pairwise

from langgraph_app.pages.page import Item

_NUMBER = r"\d+(?:[.,]\d+)*"
_SIGN = r"(?:(?:US|CA|NZ|A|C|R)?\$|[£€¥₹]|\b(?:USD|EUR|GBP|CHF|AUD|CAD) ?)"
_AMOUNT = (
    rf"(?:{_SIGN} ?{_NUMBER}(?: ?(?:-|–|to) ?{_SIGN}{_NUMBER}|[-–]{_NUMBER})?\+?"
    rf"|\b{_NUMBER} ?(?:[€$£]|(?:euros?|dollars|pounds|kr|USD|EUR|GBP|CHF)\b))"
    r"(?![\w]|[.,]\d| (?:million|billion))"
)
_MONEY = re.compile(_AMOUNT)
_NOT_A_PRICE = re.compile(
    r"\b(?:rais(?:ed?|ing)|donat\w+|sav(?:ed|es?|ings?)|revenue|turnover|insur\w+ (?:for|up to)"
    r"|recovered|worth|funding)\b",
    re.IGNORECASE,
)
_UNIT = (
    r"(?: ?/ ?\w+| (?:per|an?) (?:hour|day|night|week|month|year|person|head|user|seat"
    r"|session|class|lesson|visit|child|dog|slice|dozen|box|bag|kilo|kg)\b| each\b| monthly\b)*"
)
_ROW = re.compile(
    r"(?:(?P<title>[^:;$£€]{2,60}?)"
    r"(?: ?:| [-–—]| (?:is|are|costs?|is priced at|are priced at|starts?|begins?|go(?:es)? for))?"
    rf" )??(?P<price>(?:(?:at|from|starting at|starting from) )?{_AMOUNT}{_UNIT})"
    r"(?:,? (?P<text>(?:for|with|including|plus|and includes?|which includes|\().*))?"
)
_NOT_A_TITLE = re.compile(
    r"\b(?:we|i|you|it|they|there|not|no|never|over|under|above|below|than|up to|off|if|when|was"
    r"|were|is|are|has|have|get|spend|pay|add|extra|about|around|only|just|usually|normally)\b"
    r"|\b(?:for|of|at|to|by|and|or|with)$",
    re.IGNORECASE,
)
_JOINS = re.compile(r",? and |, |; | or | \| ")
_INTRODUCTION = re.compile(
    r"^(?:our )?(?:prices?|pricing|rates?|fees?|plans|cost) ?: *", re.IGNORECASE
)


def has_price(sentence: str) -> bool:
    return bool(_MONEY.search(sentence)) and not _NOT_A_PRICE.search(sentence)


def read_prices(sentence: str, english: bool) -> list[Item]:
    if not (english or re.fullmatch(rf"[^,]+(?::| [-–—]) {_AMOUNT}\.?", sentence)):
        return [Item(text=sentence)]
    rows = [_row(clause) for clause in _clauses(_INTRODUCTION.sub("", sentence).rstrip("."))]
    understood = [row for row in rows if row]
    # In "cuts are £20 for men and £35 for women", the second row would lose its subject.
    alike = len({bool(row.title) for row in understood}) == 1
    return understood if alike and len(understood) == len(rows) else [Item(text=sentence)]


def _clauses(sentence: str) -> list[str]:
    """One for each amount. Where two joins could part a pair, no guess is made."""
    amounts = list(_MONEY.finditer(sentence))
    clauses, start = [], 0
    for before, after in pairwise(amounts):
        joins = list(_JOINS.finditer(sentence, before.end(), after.start()))
        commas = [join for join in joins if join[0][0] in ",;"]
        if len(chosen := commas or joins) != 1:
            return [""]
        clauses.append(sentence[start : chosen[0].start()])
        start = chosen[0].end()
    return [*clauses, sentence[start:]]


def _row(clause: str) -> Item | None:
    match = _ROW.fullmatch(clause.strip())
    title = (match and match["title"]) or ""
    if not match or _NOT_A_TITLE.search(title) or len(title.split()) > 7:
        return None
    price = re.sub(r"^starting (?:at|from) ", "from ", match["price"])
    if price.startswith("at "):
        starts = re.search(r"(?:start|begin)s? $", clause.strip()[: match.start("price")])
        price = "from" * bool(starts) + price[2:]
    title = re.sub(r"^(?:an?|the|our) ", "", title, flags=re.IGNORECASE)
    text = re.sub(r"^(?:and|which) includes?", "including", match["text"] or "")
    return Item(title=capitalised(title), price=price, text=capitalised(text))


def capitalised(text: str) -> str:
    """`iPhone repairs` stays as it is."""
    return text if text[1:2].isupper() else text[:1].upper() + text[1:]
