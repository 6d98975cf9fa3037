"""Tells which sentences state facts that need evidence. Advice and transitions do not."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Literal

from langgraph_app.checks.claims import ClaimCheck, check_claim, covers
from langgraph_app.checks.claims.figures import Figure
from langgraph_app.checks.claims.naming import Name, garbled, is_named, names_in
from langgraph_app.checks.claims.quotations import quotations_in
from langgraph_app.checks.claims.reading import Statement, read

Need = Literal["figure", "name", "none"]

_CODE = re.compile(r"`[^`]*`")
_ADVICE = re.compile(
    r"(?:(?:First|Next|Then|Finally|Also|Now|Instead|So),? "
    r"|(?:If|When|Before|After|Once|To|For) [^,]+, )?"
    r"(?:(?i:add|aim|allow|ask|avoid|begin|block|book|break|bring|build|call|check|choose|click"
    r"|compare|consider|contact|create|don['’]t|do not|explore|find|focus|follow|get|give|go"
    r"|imagine|join|keep|learn|leave|let|limit|look|make|open|pick|picture|plan|put|read|review|run"
    r"|save|schedule|see|select|send|set|share|spend|start|stay|suppose|take|talk|test|think|try"
    r"|turn|use|visit|wait|watch|write)\b"
    # "Test scores average 540" opens with a noun.
    r"(?= (?:an?|the|your|yourself|it|them|this|each|every|one|two|three|with|for|to|at|on|in|up"
    r"|out|aside|about|around|no|\w+ing)\b| [\d$€£A-Z])"
    r"|(?i:you (?:should|might|could|may want)|we recommend|it helps to)\b)"
)
_ASSERTS = re.compile(r"\b(?:that|because|since|which|according|shows?|found)\b|[:;—]")
_SPEAKER = re.compile(
    r"\b(?:said|says?|told|tells|wrote|writes|state[ds]|according to|puts? it|words of"
    r"|argue[ds]?|note[ds]|explain(?:ed|s)|call(?:ed|s)|describe[ds]?|promise[ds]|declare[ds]"
    r"|add(?:ed|s)|warn(?:ed|s)|insist(?:ed|s)|admit(?:ted|s)|recall(?:ed|s))\b",
    re.IGNORECASE,
)
_OWN_COUNT = re.compile(
    r"^\W*(?:(?:the|top) ){0,2}\d{1,2}(?=[.):](?!\d)| (?:[\w-]+ ){0,3}(?:ways|tips|steps|things"
    r"|reasons|lessons|mistakes|questions|ideas|facts|myths|signs|rules|strategies|takeaways"
    r"|practices|habits|tools|trends|benefits)\b)",
    re.IGNORECASE,
)
_IDIOM = re.compile(
    r"\b(?:24/7|24-7|101(?=[.:]?$|:)|one[ -]on[ -]one|1:1|half the (?:battle|story|fun)"
    r"|\d{1,2}(?::\d\d)? ?[ap]\.?m\b|doubl\w+ (?:down|as|check)"
    r"|an? (?:hundred|thousand|million|dozen) (?:times|things|ways|words))",
    re.IGNORECASE,
)
_PROMISE = re.compile(
    r"\bby (?:\w+ ){0,2}\d|% (?:more|less|fewer|\w+er)\b|\d ?(?:x|times)\b|llion|\.\d+ ?(?:%|per)"
)
_BYLINE = re.compile(r"(?:By [A-Z]|Written by|Published|Posted|(?:Last u|U)pdated)[^%$]{0,70}[^.]")
_TAIL = re.compile(r", (?!(?:and|or|then)\b)|\(| (?:as|like|where|who) ")
_OF_OTHERS = re.compile(r" of (?!your|it\b|each|every|what)")
_TAKES = re.compile(r"\b(?:in|within|takes?|took|last(?:s|ed)) $")
_MODAL = re.compile(r"\b(?:can|could|may|might|should|would|if)\b", re.IGNORECASE)
_HAPPENED = re.compile(r" (?:was|has|had|\w+ed)\b")
_NAMED = re.compile(r"\b[A-Z]\w+ $")
_A_FIRM = re.compile(r",? (?:Inc|Ltd|LLC|Corp)\b")
_EVERYDAY = """
    ai api apis b2b b2c ceo ceos cfo cms cpu crm cta ctas css diy faq faqs hr html http https id it
    json kpi kpis llm llms ok pdf pdfs pr roi saas seo sql tv ui url urls ux wi fi monday tuesday
    wednesday thursday friday saturday sunday
"""
_NOT_NAMES = frozenset(_EVERYDAY.split())
_DIGITS = re.compile(r"\d{3}|\d[.,]\d|\d\s?[%％€$£¥円元]|[$€£¥]\s?\d")


@lru_cache(maxsize=4096)
def need_of(sentence: str, language: str = "en") -> Need:
    """`figure` for a statistic, date or quotation; `name` for a fact about a named thing."""
    text = _IDIOM.sub("", _CODE.sub("it", sentence))
    if not covers(language):
        return "figure" if _DIGITS.search(text) else "none"
    if _BYLINE.fullmatch(text):
        return "none"
    if _is_attributed(text):
        return "figure"
    needs = set(map(_need, read(text)))
    return "figure" if "figure" in needs else "name" if "name" in needs else "none"


def is_advice(sentence: str) -> bool:
    return bool(_ADVICE.match(sentence)) and not _ASSERTS.search(sentence)


def check_heading(text: str, evidence: Sequence[str], language: str = "en") -> ClaimCheck | None:
    """Check a heading's figures, dates, quotations and formal names. None when it has none.

    A heading is a fragment whose capitals prove nothing, so only a mismatch is held against it.
    """
    if covers(language) and (misnamed := next(_misnamed(text, evidence), None)):
        return misnamed
    claim = _in_sentence_case(_OWN_COUNT.sub("", text).lstrip(".): "))
    if need_of(claim.rstrip("?"), language) != "figure":
        return None
    check = check_claim(claim, evidence, language=language)
    if check.verdict == "weak":
        return replace(check, verdict="supported", reasons=(), baseless=False)
    return check


def _misnamed(heading: str, evidence: Sequence[str]) -> Iterator[ClaimCheck]:
    """Names that show even in Title Case: a long one garbled, or a law or firm made up."""
    statements = [statement for text in evidence for statement in read(text)]
    for part in read(heading):
        for name in (start for run in names_in(part) for start in _beginnings(part, run)):
            if meant := garbled(name, statements):
                reason = f"The evidence names “{meant[0].text}”, not “{name.text}”."
                yield ClaimCheck("unsupported", meant[1].text, (reason,), contradicted=True)
            elif _is_formal(part, name) and statements and not is_named(name, statements):
                reason = f"The evidence does not name “{name.text}”."
                yield ClaimCheck("unsupported", reasons=(reason,))


def _beginnings(heading: Statement, run: Name) -> Iterator[Name]:
    """In "Clean Water Act Turns Fifty", the name may end at any word."""
    for count, last in enumerate(run.words, 1):
        yield Name(heading.text[run.start : last.end], run.words[:count], certain=True)


def _is_formal(heading: Statement, name: Name) -> bool:
    before, after = heading.text[: name.start].lower(), heading.text[name.words[-1].end :]
    if _A_FIRM.match(after):
        return not before
    # Not "Smart Companies Act Early", nor "The Great Balancing Act".
    is_a_law = len(name.words) > 2 and re.search("(?<!ing) Act$", name.text)
    return bool(is_a_law) and (before.endswith("the ") or not (before or after[1:2].isupper()))


def _in_sentence_case(heading: str) -> str:
    """In lower case, but for its dates, which are known by their capitals."""
    dated = {word for part in read(heading) for date in part.dates for word in date.text.split()}
    kept = {word.strip(",") for word in dated}
    return " ".join(word if word.strip(",:?") in kept else word.lower() for word in heading.split())


def _is_attributed(text: str) -> bool:
    quotations = quotations_in(text)
    long = any(len(quotation.split()) >= 8 for quotation in quotations)
    return bool(quotations) and (bool(_SPEAKER.search(text)) or (long and not _ADVICE.match(text)))


def _need(statement: Statement) -> Need:
    text = statement.text
    figures = [figure for figure in statement.figures if _is_a_statistic(figure, statement)]
    if not statement.is_row and is_advice(text):
        return "figure" if _reports(statement, figures) else "none"
    if text.endswith("?"):
        # A question can still pass a figure off as fact: "Why did sales fall 40%?"
        return "figure" if figures and not _MODAL.search(text) else "none"
    if figures or any(date.first or date.day for date in statement.dates):
        return "figure"
    return "name" if any(_is_a_named_thing(name, text) for name in names_in(statement)) else "none"


def _reports(advice: Statement, figures: list[Figure]) -> bool:
    """Whether advice reports a figure. "Save 20% of your pay" only gives a quantity to act on."""
    text = advice.text
    tail = _TAIL.search(_ADVICE.sub(lambda opening: " " * len(opening[0]), text, count=1))
    reported = (
        (tail and figure.start > tail.start())
        or text.endswith("the ", 0, figure.start)
        or (figure.kind == "percent" and _OF_OTHERS.match(text, figure.end))
        for figure in figures
        if figure.kind != "time"
    )
    promised = bool(figures and _PROMISE.search(text))
    return promised or any(reported) or any(date.first for date in advice.dates)


def _is_a_statistic(figure: Figure, statement: Statement) -> bool:
    if figure.kind == "time":
        measured = figure.bound or _TAKES.search(
            statement.text, max(0, figure.start - 8), figure.start
        )
        stated = not figure.incidental or (figure.number > 1 and bool(measured))
        return stated and not _MODAL.search(statement.text)
    if figure.incidental:
        return False
    if figure.kind == "count" and figure.scale == 1:
        numbers_a_name = _NAMED.search(statement.text, max(1, figure.start - 20), figure.start)
        small = figure.value <= 10 and figure.step == 1
        return not small and not (numbers_a_name and not figure.noun)
    return True


def _is_a_named_thing(name: Name, text: str) -> bool:
    if not name.certain:
        # "Acme was founded by engineers", but not "Patience is a virtue".
        return bool(_HAPPENED.match(text, name.words[0].end))
    words = name.words[1:] if name.start == 0 and len(name.words) > 1 else name.words
    return any(word.entry.folded not in _NOT_NAMES for word in words)
