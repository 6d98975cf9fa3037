"""Checks who said what, and how firmly: quotations, speakers, hedges, plans and denials."""

import re
from collections.abc import Iterator, Sequence

from text_to_num import alpha2digit

from langgraph_app.checks.claims.alignment import ClaimCase, CodeObjection, doubt, gap, mismatch
from langgraph_app.checks.claims.statements import Evidence, Statement, terms_of
from langgraph_app.checks.text import fold, terms
from langgraph_app.core.caches import text_cache

_QUOTED = re.compile(
    r'(?<![\d])"([^"]+)"|“([^“”]+)”|„([^„“]+)“|«([^«»]+)»|「([^「」]+)」'
    r"|(?<![\w.,])['‘]((?:[^'‘’]|(?<=\w)['’](?=\w)){1,600})['’](?!\w)"
)
_OMISSION = re.compile(r"\.\.\.|…|\. \. \.|\[[^\[\]]*\]")
_SAYS = (
    r"(?:said|says?|told|tells|wrote|writes|state[ds]|call(?:ed|s)|describe[ds]?|according to"
    r"|puts? it|explain(?:ed|s)|recall(?:ed|s)|note[ds]|add(?:ed|s)|warn(?:ed|s)|promise[ds]"
    r"|argue[ds]?|declare[ds]|insist(?:ed|s)|admit(?:ted|s)|announce[ds]|words of)"
)
_SPEECH = re.compile(rf"\b{_SAYS}\b", re.IGNORECASE)
_NAME = r"[A-Z][\w'’-]+(?: [A-Z][\w'’-]+){0,3}"
_ATTRIBUTION = re.compile(rf"\b(?i:{_SAYS}) ({_NAME})|({_NAME})(?:, [^,]{{1,60}},)? {_SAYS}\b")
_TIMESTAMP = r"[\[(]?\d{1,2}:\d\d(?::\d\d)?[\])]?"
_LABEL = re.compile(
    rf"(?:^|(?<=[.!?] )|{_TIMESTAMP} )(?P<name>{_NAME})(?P<of> \([^()\n]{{1,60}}\))?: ", re.M
)
_FILLERS = re.compile(
    r"\b(?:u+[mh]+|e+rm?|ah|hm+|mm+|oh|you know|i mean|like|sort of|kind of|kinda|basically"
    r"|actually|honestly|literally|well|so|right|yeah|okay|ok)\b"
)
_STUTTER = re.compile(r"\b(\w+(?: \w+){0,3})(?: \1\b)+")
_FALSE_START = re.compile(r"\b(\w{1,6})[-–—] (?=\1)", re.IGNORECASE)
_SPOKEN = {"gonna": "going to", "wanna": "want to", "gotta": "got to", "cause": "because"}
_NEGATORS = re.compile(
    r"\b(?:not|no|never|hardly|without|(?:is|are|was|were|do|does|did|ca|wo|\w+ld|has|have)nt)\b"
)
_MOST_DROPPED = 6
_POSSIBLY = (
    r"may|might|could|possibl[ey]|perhaps|potential(?:ly)?|allegedly|reportedly|(?:un)?likely"
)
_PLANNED = (
    r"(?:plan(?:s|ned|ning)?|expect(?:s|ed)?|aim(?:s|ed)?|hope[sd]?|intend(?:s|ed)?|projected"
    r"|forecast|propose[sd]?|promise[sd]|pledge[sd]|threaten(?:s|ed)|tried|sought|offered|due|set)"
    r" to|will"
)
_HEDGE = re.compile(rf"\b(?:({_POSSIBLY})|{_PLANNED}) (?:be |have |\w+ly )?(?=(\w+))")
_STILL_HEDGED = re.compile(
    rf"\b(?:{_POSSIBLY}|can|cannot|allow\w*|permit\w*|would|should|if|appear\w*|seem\w*|suggest\w*"
    r"|think\w*|risk\w*|chance|possib\w+|probabl\w+|alleg\w+|accus\w+|claim\w*|sa(?:ys?|id)"
    r"|according|sometimes|expect\w*|plan(?:s|ned)?)\b"
)
# What follows one of these is not the writer's own assertion.
_DISOWNED = re.compile(
    r"\b(?:den(?:y|ies|ied|ying)|disput(?:es|ed)|alleg(?:e[sd]?|ing|ations?)|accus(?:e[sd]?|ing)"
    r"|accusations?|suspect(?:s|ed)|suspicions?|rumou?r(?:s|ed)|speculat(?:e[sd]|ion)|whether"
    r"|charged with|cleared of|acquitted of|no (?:evidence|proof|sign)s? (?:that|of)"
    r"|(?:claim(?:s|ed)?|fear(?:s|ed)?|doubt(?:s|ed)?) that"
    r"|(?:reject|dismiss|refut)\w+ (?:\w+ )?(?:claim|report|suggestion|idea)s?)\b",
    re.IGNORECASE,
)
_REPORTED = re.compile(
    r"\b(?:not|no|never|if|unless|once|when|provided|says?|said|according|claim\w*|argu\w+|su(?:es|ed|ing)|lawsuit|charge\w*"
    r"|question\w*|ask\w*|discuss\w*|investigat\w+|reject\w+|refut\w+|dismiss\w+|fear\w*)\b|n['’]t",
    re.IGNORECASE,
)
_DENIED_AFTERWARDS = re.compile(
    r"[,;—] ?(?:which|an? \w+|claims|allegations|charges) [^,;]{0,40}"
    r"\b(?:den(?:y|ies|ied)|dispute[sd]?)\W*$"
)
_CONDITION = re.compile(r"(?:If|Unless|Should|Provided) (?!you\b)[^,]+,(?=.* (?:will|would) )")
_SCOPE_ENDS = re.compile(r"[,;:—]| (?:but|and|while|after|because) |$")
_LINK = re.compile(
    r"\b(?:(?:associated|correlate[ds]|linked|coincide[ds]) (?:with|to)|tend(?:s|ed)? to"
    r"|(?:more|less) likely)\b"
)
_CAUSE = re.compile(r"\b(?:caus(?:es?|ed|ing)|leads? to|led to|results? in|resulted in)\b")
_MUCH_THE_SAME = 0.7


def quotations_in(text: str) -> list[str]:
    """What the text gives as someone's words. A term in scare quotes is left out."""
    text = re.sub(r"`[^`]*`", "", text)
    quoted = (found[found.lastindex or 0] for found in _QUOTED.finditer(text))
    shortest = 1 if is_speech(text) else 3
    return [words for words in quoted if len(words.split()) >= shortest and not _is_a_title(words)]


def is_speech(text: str) -> bool:
    return bool(_SPEECH.search(_QUOTED.sub("", text)))


def _is_a_title(words: str) -> bool:
    """The title of a work is checked as a name."""
    long = [word for word in words.split() if len(word) > 3]
    return len(long) > 1 and all(word[0].isupper() for word in long) and not words.isupper()


def check_quotations(
    claim: str, evidence: Sequence[Evidence], *, translated: bool
) -> Iterator[CodeObjection]:
    for quotation in quotations_in(claim):
        reason = f"The evidence does not have the words “{quotation}”"
        if holders := [one for one in evidence if _holds(one.whole, quotation)]:
            yield from _check_speaker(claim, quotation, holders, evidence)
        elif translated:
            yield doubt(f"{reason}, unless in translation.")
        elif any(_nearly_holds(one.text, quotation) for one in evidence):
            yield gap(f"{reason} in a row. Mark what is left out with “…”.")
        elif is_speech(claim) or len(quotation.split()) >= 6:
            yield mismatch(f"{reason}.")
        else:
            yield gap(f"{reason}.")


def _holds(text: str, quotation: str) -> bool:
    pieces = _OMISSION.split(quotation)
    return any(
        _in_order(clean(text), [clean(piece) for piece in pieces]) for clean in (_bare, _tidied)
    )


def _in_order(text: str, pieces: list[str]) -> bool:
    position = 0
    for piece in filter(str.strip, pieces):
        position = text.find(piece, position)
        if position < 0:
            return False
        position += len(piece) - 1
    return True


def _nearly_holds(text: str, quotation: str) -> bool:
    """Whether it is the text with a few words dropped, as a false start is, and no negation."""
    have, wanted = _tidied(text).split(), _tidied(_OMISSION.sub(" ", quotation)).split()
    for start in (n for n, word in enumerate(have) if wanted[:1] == [word]):
        rest, dropped = list(wanted), []
        for word in have[start : start + len(wanted) + _MOST_DROPPED]:
            if rest[:1] == [word]:
                rest.pop(0)
            elif rest:
                dropped.append(word)
        if not rest and not _NEGATORS.search(" ".join(dropped)):
            return True
    return False


@text_cache(maxsize=512)
def _bare(text: str) -> str:
    words = re.findall(r"[\u3040-\u9fff]|[^\W_]+|%", fold(text + " ").replace("'", ""))
    return f" {' '.join(words)} "


@text_cache(maxsize=512)
def _tidied(text: str) -> str:
    """Speech as an editor would print it: no fillers or stutters, and numbers in digits."""
    text = _bare(alpha2digit(_FALSE_START.sub("", text).replace("%", " percent"), "en", 0))
    words = (_SPOKEN.get(word, word) for word in _FILLERS.sub("", text).split())
    once = _STUTTER.sub(r"\1", " ".join(w for w in words if w not in ("dollar", "dollars")))
    return f" {once} "


def _check_speaker(
    claim: str, quotation: str, holders: Sequence[Evidence], evidence: Sequence[Evidence]
) -> Iterator[CodeObjection]:
    around = _QUOTED.sub("", claim)
    named = _speakers_named(around)
    turns = [turn for one in holders for turn in _turns(one) if _holds(turn[1], quotation)]
    if not named or not turns:
        return
    if any(not label or _share_a_word(label, around) for label, _ in turns):
        return
    label, speech = turns[0]
    reason = f"In the evidence these words are spoken by {label}, not by {named[0]}."
    speakers = [other for one in evidence for other, _ in _turns(one)]
    is_a_speaker = any(_share_a_word(other.partition(" (")[0], named[0]) for other in speakers)
    # Beside "Priya Raman (Harlow Dental)", a third name is neither she nor her firm.
    is_a_stranger = bool(re.fullmatch(r"\w{2,} \w{2,} \(.*", label)) and " " in named[0]
    reported = _share_a_word(named[0], speech)
    yield mismatch(reason) if (is_a_speaker or is_a_stranger) and not reported else gap(reason)


def check_reported_speech(claim: str, evidence: Sequence[Evidence]) -> Iterator[CodeObjection]:
    """Doubts "Ito said that …" where the words are in another speaker's turn."""
    named = _speakers_named(claim)
    if len(named) != 1 or quotations_in(claim):
        return
    wanted = set(terms(claim.replace(named[0], "")))
    own: set[str] = set()
    others: list[tuple[int, str]] = []
    speaks = False
    for label, speech in (turn for one in evidence for turn in _turns(one) if turn[0]):
        if _share_a_word(named[0], label):
            speaks, own = True, own | wanted.intersection(terms(speech))
        elif not _share_a_word(named[0], speech):
            others.append((len(wanted.intersection(terms(speech))), label))
    shared, label = max(others, default=(0, ""))
    if speaks and shared > max(1, 2 * len(own)):
        yield gap(f"In the evidence this is said by {label}, not by {named[0]}.")


def _speakers_named(text: str) -> list[str]:
    named = (found[1] or found[2] for found in _ATTRIBUTION.finditer(text))
    return [name for name in named if name not in ("He", "She", "They", "It", "We", "As", "The")]


def _turns(evidence: Evidence) -> list[tuple[str, str]]:
    """Each speaker's label, with what follows it. The label is empty where none is known."""
    text = evidence.text
    labels = list(_LABEL.finditer(text))
    # "Note: …" is no speaker. One label is trusted only with a time or an affiliation.
    if len(labels) == 1 and not (labels[0]["of"] or re.match(_TIMESTAMP, labels[0][0])):
        labels = []
    ends = [*(label.start() for label in labels), len(text)]
    spoken = zip(labels, ends[1:], strict=True)
    later = [
        (label["name"] + (label["of"] or ""), text[label.end() : end]) for label, end in spoken
    ]
    return [(evidence.speaker, text[: ends[0]]), *later]


def _share_a_word(name: str, text: str) -> bool:
    words = {fold(word) for word in re.findall(r"[^\W\d_]{3,}", name) if word[0].isupper()}
    return not words.isdisjoint(map(fold, re.findall(r"[^\W\d_]{3,}", text)))


def check_hedges(case: ClaimCase) -> Iterator[CodeObjection]:
    """Objects to stating as fact what the evidence only hedges, plans, alleges or denies.

    The local model sees the same words in both, and often overlooks the hedge.
    """
    claim, source = case.claim, case.nearest
    if len(claim.terms & source.terms) < _MUCH_THE_SAME * (len(claim.terms) - 1):
        return
    link = _LINK.search(source.text)
    if link and _CAUSE.search(claim.text) and not _CAUSE.search(source.text):
        yield gap(f"The evidence says “{link[0]}”, which is not a cause.", source)
    if words := _disowned(case) or _dropped_hedge(claim, source):
        yield gap(f"The evidence says only “{words}”.", source)


def _disowned(case: ClaimCase) -> str:
    """The denial or allegation that the claim's words stand under, if it has none of its own."""
    claim, source = case.claim, case.nearest
    asserted = any(
        claim.terms & source.terms <= other.terms and not any(_governed(other.text))
        for other in case.ranked[1:4]
    )
    if asserted or any(one.search(claim.text) for one in (_DISOWNED, _REPORTED)):
        return ""
    for shown, start, end in _governed(source.text):
        governed = terms_of(source.between(start, end))
        outside = terms_of((*source.between(0, start), *source.between(end, len(source.text))))
        taken = (claim.terms & governed) - outside
        is_its_point = taken and 2 * len(taken) >= min(len(governed), len(claim.terms))
        if is_its_point:
            return shown.rstrip(".")
    return ""


def _governed(text: str) -> Iterator[tuple[str, int, int]]:
    """Each stretch that the text does not assert: the words that show so, its start and its end."""
    for found in _DISOWNED.finditer(text):
        ends = _SCOPE_ENDS.search(text, found.end() + 1)
        end = ends.start() if ends else len(text)
        yield text[found.start() : end], found.end(), end
    if denied := _DENIED_AFTERWARDS.search(text):
        yield text, 0, denied.start()
    if condition := _CONDITION.match(text):
        yield text, condition.end(), len(text)


def _dropped_hedge(claim: Statement, source: Statement) -> str:
    if _STILL_HEDGED.search(claim.text.lower()) or _HEDGE.search(claim.text):
        return ""
    for hedge in _HEDGE.finditer(source.text):
        verbs = terms_of(source.between(*hedge.span(2)))
        said = [word for word in claim.words if word.entry.term in verbs]
        # "The plant opens in May" is a fair way to give a plan, and "opened" is not.
        if any(hedge[1] or word.text.endswith("ed") for word in said):
            return hedge[0] + hedge[2]
    return ""
