"""Names, lists and testimonials."""

import re

import regex

from langgraph_app.checks.text import STOPWORDS
from langgraph_app.pages.page import Item
from langgraph_app.pages.stages.reading.prices import capitalised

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
