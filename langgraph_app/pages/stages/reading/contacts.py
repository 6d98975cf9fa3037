"""Phone numbers, email and web addresses, street addresses and opening hours."""

import re

from langgraph_app.checks.text import terms
from langgraph_app.pages.checks.addresses import is_link
from langgraph_app.pages.page import Item

_EMAIL = re.compile(r"(?<![\w.+'-])\w[\w.+'-]{0,63}@[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}")
_WEB = re.compile(
    r"\b(?:https?://|www\.)[^\s<>\"”,;)]*[\w/]"
    r"|(?<![\w.@-])(?:[a-z0-9-]+\.)+(?:com|net|org|io|co|uk|app|example)\b(?:/[\w./-]*\w)?"
)
_HANDLE = re.compile(r"\b(?:Instagram|Facebook|TikTok|Twitter):? (?:at )?@\w(?:[\w.]*\w)?")
_PHONE = re.compile(r"(?<![\w$£€.,/-])(?:\+|\()?\d[\d ().-]{5,20}\d(?![\w%/]|[.,:]\d)")
_CALL = re.compile(r"\b(?:call|phone|tel\w*|text|whatsapp|ring|contact|reach|mobile)\b", re.I)
_OTHER_NUMBER = re.compile(
    r"\b(?:licen[cs]e|regist\w+|reg|vat|company|charity|abn|isbn|iban|account|fax)\W+"
    r"(?:(?:number|no|is)\W+)*$",
    re.IGNORECASE,
)
_DATES = re.compile(r"\d{4} ?- ?(?:19|20)\d\d|\d{4}-\d\d-\d\d|\d\d?[.-]\d\d?[.-]\d{4}|.*\.00\b.*")
_DAY = r"(?:(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:days?)?\b)"
_PLACE = (
    rf"(?!{_DAY}|(?:Call|Phone|Tel|Email|Open|We|I)\b)"
    r"(?:[A-Z][\w'’-]*|\d\w*[A-Z]{2}\b|\d{4,5}\b|#\d+)"
)
_STREET = re.compile(
    r"(?:\b(?:Unit|Suite|Shop|Flat|Studio) \w+,? )?\b\d+[A-Za-z]?(?:[-/]\d+)?,? "
    r"(?:(?:[A-Z][\w'’.-]*|\d+(?:st|nd|rd|th)) ){1,4}"
    r"(?:Street|Road|Lane|Avenue|Boulevard|Drive|Way|Place|Square|Court|Row|Terrace|Close|Parade"
    r"|Quay|Crescent|Highway|Parkway|Walk|Yard|Wharf|Hill|Gardens|Mews|Plaza"
    r"|(?:St|Rd|Ave|Blvd|Dr|Ln)\b(?:\.(?=,))?)\b"
    rf"(?:(?:,| in)? {_PLACE}(?: \d+[A-Z]?\b)?)*"
)
_LABELLED = re.compile(r"^(?:address|location|adresse|dirección|indirizzo) ?: *(.*[^.])", re.I)
_FOUND_AT = re.compile(
    rf"\b(?i:find us|visit us|located|we are|we['’]re) (?:at|on) "
    rf"((?:\d+[A-Za-z]?(?:[-/]\d+)?,? (?={_PLACE})|{_PLACE},? (?={_PLACE}|\d))"
    rf"(?:{_PLACE}|\d+\b)(?:,? (?:{_PLACE}|\d+\b))*)"
)
# Many streets have no such word as "Road", and then the postcode shows that it is an address.
_POSTCODED = re.compile(
    r"(?:\b(?:Unit|Suite|Shop|Flat|Studio) \w+,? )?\b\d+[A-Za-z]?(?:[-/]\d+)?,? "
    r"(?:(?:[A-Z][\w'’.-]*|upon|on),? ){1,8}"
    r"(?:[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d|[A-Z]{2,3} \d{4,5}(?:-\d{4})?)\b"
)
_HOURS = re.compile(
    rf"(?i:(?:(?:our|the) )?(?:opening |office |business )?hours\W*(?:are )?)(.*)"
    rf"|(?i:(?:we are|we['’]re|we|and|(?:the|our) \w+ is) )?((?i:open|closed)\b.*|{_DAY}.*\d.*)"
)
_WHEN = re.compile(rf"{_DAY}|\d ?[ap]\.?m\b|\d[:.]\d\d|daily|every day|week|24", re.IGNORECASE)
_TIME_SPAN = re.compile(r"\d\d?(?:[:.h]\d\d)? ?(?:-|–|bis|à|a|tot) ?\d\d?(?:[:.h]\d\d| ?Uhr| ?h\b)")
_GAP = "\x1f"
_LEAD_IN = re.compile(
    r"(?:[\s,;:]|\b(?:and|or|at|on|in|us|me|call|phone|tel|email|text|find|visit|we are)\b)+$", re.I
)
_CONNECTIVES = frozenset(
    terms(
        """call phone telephone tel text whatsapp ring email e mail write contact reach find visit
        come see located based address location website web site online book booking order get touch
        number information info details learn sign start today drop line send message please shop
        studio office enquiries questions appointment mobile follow"""
    )
)


def read_contacts(sentence: str, english: bool) -> tuple[list[Item], bool]:
    """The details in a sentence, and whether it says anything else."""
    items: list[Item] = []
    rest = sentence
    for pattern, read in ((_EMAIL, _email), (_WEB, _web), (_HANDLE, _handle), (_PHONE, _phone)):
        for match in pattern.finditer(rest):
            if item := read(match):
                items.append(item)
                rest = rest.replace(match[0], _GAP)
    for pattern, group in ((_LABELLED, 1), (_STREET, 0), (_POSTCODED, 0), (_FOUND_AT, 1)):
        for match in pattern.finditer(rest):
            if _GAP not in match[group]:
                items.append(Item(text=match[group], icon="map-pin"))
                rest = rest.replace(match[group], _GAP)
    others: list[str] = []
    for piece in rest.split(_GAP):
        if hours := _hours(piece.strip(" ,;."), english):
            items.append(Item(text=hours[0].upper() + hours[1:], icon="clock"))
        else:
            others += [term for term in terms(piece) if term not in _CONNECTIVES]
    return items, len(others) > (1 if english else 4)


def _email(match: re.Match[str]) -> Item:
    return Item(text=match[0], icon="mail", href=f"mailto:{match[0]}")


def _web(match: re.Match[str]) -> Item:
    """An http:// address is shown, and not linked."""
    href = match[0] if "://" in match[0] else f"https://{match[0]}"
    shown = match[0].removeprefix("https://").rstrip("/")
    return Item(text=shown, icon="globe", href=href if is_link(href) else "")


def _handle(match: re.Match[str]) -> Item:
    return Item(text=match[0], icon="at-sign")


def _phone(match: re.Match[str]) -> Item | None:
    number = re.sub(r"[^+\d]", "", match[0].replace("(0)", ""))
    cued = _CALL.search(match.string) or number.startswith("+")
    other = _DATES.fullmatch(match[0]) or _OTHER_NUMBER.search(match.string[: match.start()][-40:])
    if other or not (7 if cued else 10) <= len(number.lstrip("+")) <= 15:
        return None
    return Item(text=match[0], icon="phone", href=f"tel:{number}")


def _hours(piece: str, english: bool) -> str:
    if not english:
        return piece if _TIME_SPAN.search(piece) else ""
    match = _HOURS.fullmatch(piece)
    if not (match and _WHEN.search(piece)) or re.search("[$£€]", piece):
        return ""
    return _LEAD_IN.sub("", match[1] or match[2] or "")


def contact_item(text: str) -> Item:
    """A line of the contact section, linked if it is something to call, write to or open."""
    found, _ = read_contacts(f"Contact: {text}", english=True)
    found = found or read_contacts(text, english=True)[0]
    return found[0].model_copy(update={"text": text}) if found else Item(text=text, icon="info")
