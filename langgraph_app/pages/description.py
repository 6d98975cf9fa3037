"""Reads a business's description with patterns, keeping its words. No model is involved."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

import regex

from langgraph_app.checks.text import STOPWORDS, split_sentences, terms
from langgraph_app.core.types import one_line
from langgraph_app.pages.page import Item, is_link

# Prices. A sentence becomes rows only if all of it is understood. If not, it is shown whole.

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
        price = f"from {price[3:]}" if starts else price[3:]
    title = re.sub(r"^(?:an?|the|our) ", "", title, flags=re.IGNORECASE)
    text = re.sub(r"^(?:and|which) includes?", "including", match["text"] or "")
    return Item(title=capitalised(title), price=price, text=capitalised(text))


def capitalised(text: str) -> str:
    """`iPhone repairs` stays as it is."""
    return text if text[1:2].isupper() else text[:1].upper() + text[1:]


# Phone numbers, email and web addresses, street addresses and opening hours.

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


# Names, lists and testimonials.

_CAPITAL = r"(?:(?:St|Dr|Mt|Mrs?|Ms)\.|\p{Lu}[\w'’-]*)"
_PROPER = rf"{_CAPITAL}(?:(?: (?:&|and|of|the|de|la|\+))? {_CAPITAL})*"
_DOES = (
    "is|are|has|does|offers|provides|makes|sells|helps|builds|bakes|serves|teaches|runs|lets|gives"
    "|speciali[sz]es|designs|creates|delivers|installs|turns|brings|roasts|ist|est|es|è|é"
)
_NAMED = (
    rf"\b(?i:called|named|name is|name:|business:|company:) [\"“']?({_PROPER})",
    rf"^({_PROPER})(?:\.? (?:{_DOES})\b|:|, (?:an?|the) | [-–—]|\.?$)",
    rf"\b(?i:we are|we['’]re|welcome to|i run|we run|i own|this is|^at|^for) ({_PROPER})",
    rf"^(?={_CAPITAL} [&\p{{Lu}}])({_PROPER}) \p{{Ll}}+s\b",
    rf"^(?:I am|I['’]m) ({_PROPER})",
)
_LIST = re.compile(
    r"(?:\b(?:offers?|provides?|do|does|bakes?|sells?|makes?|includes?|including"
    r"|teach(?:es)?|serves?|handles?|covers?|repairs?|fix(?:es)?|builds?|runs?"
    r"|speciali[sz](?:es?|ing) in|helps? with)|:"
    r"|\b(?:offering|selling|serving|providing|making|teaching)) "
    r"((?:[^,:;.]{2,45}, ){1,11}[^,:;.]{2,45}?,? (?:and|&) [^,:;.]+)"
)
_PAIR = re.compile(
    r"\b(?:offer|sell|serv)(?:s|e|es|ing)? ((?:[\w-]+ ){1,2}and [\w-]+(?: [\w-]+)?)\.?$"
)
_TAIL = re.compile(
    r" (?:for|in|at|to|with|from|every|each|across|throughout|that|which|on|by"
    r"|using|so|all|daily)\b.*"
)
_SUBJECT = re.compile(
    r"^.{0,60}?(?:\b(?:is|are|am|run|own)|['’](?:m|re)|[,:]| [-–—]) (?=(?:an?|the) )"
    r"|^(?:[A-Z&]\S* ){1,5}is (?!(?:at|in|on|for|run|open|here|not|\w+ed|built|made)\b)"
    r"|^(?:[A-Z&]\S* ){0,4}[A-Z]\S*: "
    r"|^(?:We|I) (?:offer|provide|sell|make|do) |^(?i:my|our) "
)
_ROLE_ENDS = re.compile(
    r"[,;:(]| (?:that|which|who|where|called|named|offering|selling|serving|providing|making) "
)
_DENIES = re.compile(r"\b(?:not|never|no|except)\b|n['’]t\b", re.IGNORECASE)
_SPEAKS = r"(?:says?|said|wrote|writes|told us|tells us|told me)"
_TESTIMONIAL = regex.compile(
    rf"(?:(?<=^|[.!?] )(?P<before>[^.!?\"“”]{{2,80}}?)(?P<cue>,? {_SPEAKS}[:,]?|:) )?"
    r"[\"“](?P<quote>[^\"“”]{12,600})[\"”]"
    rf"(?:,? ?(?:[-–—~] ?|{_SPEAKS} |\()"
    rf"(?P<after>(?:\b(?:Dr|Mrs?|Ms)\.|[^.!?\"“”()]){{2,80}})\)?)?\.?"
)
_REVIEW = re.compile(r"\b(?:testimonials?|reviews?|customers?|clients?)\b", re.IGNORECASE)
_OWN_WORDS = re.compile(r"\b(?:motto|slogan|tagline|headline|we|i|sign|button)\b", re.IGNORECASE)


def read_names(sentence: str) -> tuple[str, ...]:
    found = (
        match[1].rstrip("'’") for pattern in _NAMED if (match := regex.search(pattern, sentence))
    )
    names = (name for name in found if re.split("['’]", name.lower())[0] not in STOPWORDS)
    return tuple(dict.fromkeys(name for name in names if len(name) <= 60))


def read_list(sentence: str) -> list[Item]:
    """The entries of "we offer this, that and the other"."""
    if _DENIES.search(sentence) or not (match := _LIST.search(sentence) or _PAIR.search(sentence)):
        return []
    *entries, last = match[1].split(", ")
    ending = re.split(r"(?:^| )(?:and|&) ", _TAIL.sub("", last), maxsplit=1)
    entries = [re.sub(r"^(?:an?|the) ", "", entry) for entry in (*entries, *ending) if entry]
    plain = all(len(e.split()) <= 4 and e.split()[0].lower() not in STOPWORDS for e in entries)
    return [Item(title=capitalised(e)) for e in entries] if plain and len(entries) > 1 else []


def take_testimonials(line: str) -> tuple[list[tuple[str, Item]], str]:
    """Each quotation that someone else is said to have spoken, and the rest of the line."""
    found = []
    for match in _TESTIMONIAL.finditer(line):
        before = match["before"] or ""
        labelled = match["cue"] == ":"
        spoken = match["after"] or (before and (not labelled or _REVIEW.search(before)))
        if spoken and not _OWN_WORDS.search(before):
            speaker = match["after"] or ("" if labelled else before)
            item = Item(title=capitalised(speaker.strip(" ,")), text=match["quote"].rstrip(", "))
            found.append((match[0].strip(), item))
            line = line.replace(match[0], " ")
    return found, line


def read_role(sentence: str) -> str:
    """`A bakery in Leeds` from "Crumb is a bakery in Leeds, run by two sisters"."""
    return capitalised(_ROLE_ENDS.split(_SUBJECT.sub("", sentence))[0].rstrip(".!? "))


def read_trade(sentence: str) -> str:
    """`Bakery`, from the same. It stands in for a name that was not given."""
    role = re.sub(r"^(?:An?|The|My|Our|(?:I|We) \w+) | based\b.*", "", read_role(sentence))
    return capitalised(" ".join(_TAIL.sub("", role).split()[:5]) or sentence)[:100]


# Statements, whether the description is prose, a form or a list of notes.

_BULLET = re.compile(r"^(?:[-*•·]|\d{1,2}[.)])\s+")
_MARKS = re.compile(r"^#+ |\*\*")
_WRAPPED = re.compile(r"(?<=[^\n]{50}[^\s.!?:\d])[ \t]*\r?\n(?=[a-z])")
_LABEL = re.compile(
    r"^(?:(?P<name>(?:business |company )?name|business|company)"
    r"|(?P<audience>(?:target )?(?:audience|customers)|who it['’]s for)"
    r"|(?P<story>about(?: us)?|(?:our )?story)|what we do|description|offer(?:ing)?) ?: +",
    re.IGNORECASE,
)
_OFFERS = re.compile(r"\b(?:services|products|offer|sell|menu|we do|classes)\b[^:]*:$", re.I)
_REQUEST = re.compile(
    r"^(?:please |can you |(?:i|we)(?: want| need| would like|['’]d like) )?"
    r"(?:(?:make|create|build|write|design|draft)(?: me| us)? )?(?:an? )?(?:[\w-]+ ){0,2}?"
    r"(?:page|website|site) for ",
    re.IGNORECASE,
)
_CALLED = re.compile(r"^(?:my|our) [^,]{1,40}? (?:called|named) ([^,]{1,60}?),? (?:that|which) ")
_AFTERTHOUGHT = re.compile(r"[,;] (?=(?:from )?[$£€]\d|(?:contact|call|email|text|phone|open)\b)")
_WISH = re.compile(
    r"^(?:please )?(?:(?:do not|don['’]t|never) (?:mention|say|include|use|show|list|put)"
    r"|(?:make|keep) (?:it|the (?:page|site|tone|design))|(?:tone|style|colou?rs?) ?:"
    r"|ignore (?:all|any|the|previous)|(?:mention|emphasi[sz]e|highlight|invent|make up)\b"
    r"|say (?:that|we)|(?:add|include) (?:[\w-]+ ){0,3}(?:section|testimonial|review|pric|stat))"
    r"|^please (?:include|add|say|use|show)\b"
    r"|\b(?:the|this) (?:landing )?(?:page|site|tone|design) "
    r"(?:should|must|needs to|to (?:be|feel|look))\b"
    r"|\bbrand colou?rs?\b|\buse (?:\w+ ){1,4}colou?rs\b|#[0-9a-f]{6}\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class OwnerStatement:
    text: str
    label: str = ""
    """`name`, `wish` or a topic, where its form says which."""
    items: tuple[Item, ...] = ()


def read_statements(description: str, language: str) -> Iterator[OwnerStatement]:
    lines = [_MARKS.sub("", one_line(line)) for line in _WRAPPED.sub(" ", description).splitlines()]
    above = ""
    for short, run in groupby(filter(None, lines), _is_entry):
        texts = [_BULLET.sub("", line) for line in run]
        if short and len(texts) > 1 and _OFFERS.search(above):
            entries = tuple(Item(title=capitalised(text)) for text in texts)
            yield OwnerStatement(" · ".join(texts), "offer", entries)
        else:
            yield from (statement for text in texts for statement in _in_line(text, language))
        above = texts[-1]


def _is_entry(line: str) -> bool:
    plain = not (has_price(line) or read_contacts(line, english=True)[0])
    return bool(_BULLET.match(line)) and len(line.split()) <= 6 and plain


def _in_line(line: str, language: str) -> Iterator[OwnerStatement]:
    quoted, rest = take_testimonials(line)
    for sentence in split_sentences(one_line(rest), language):
        if _WISH.search(sentence):
            yield OwnerStatement(sentence, "wish")
            continue
        labelled = _LABEL.match(sentence)
        stated = _REQUEST.sub("", _LABEL.sub("", sentence))
        if called := _CALLED.match(stated):
            yield OwnerStatement(called[1], "name")
        for part in _parts(_CALLED.sub(r"\1 ", stated)):
            if terms(part, language) and not part.endswith(":"):
                yield OwnerStatement(part, (labelled and labelled.lastgroup) or "")
    yield from (OwnerStatement(text, "testimonial", (item,)) for text, item in quoted)


def _parts(sentence: str) -> list[str]:
    """A note that runs on: "yoga classes on the beach, $15 a class, email a@b.example"."""
    head, *rest = _AFTERTHOUGHT.split(sentence)
    details = all(has_price(part) or read_contacts(part, english=True)[0] for part in rest)
    return (
        [head, *rest] if details and len(head.split()) > 5 and not has_price(head) else [sentence]
    )
