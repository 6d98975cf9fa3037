"""Tells which sentences state facts that need evidence. Advice and transitions do not."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Literal

from langgraph_app.checks.claims import ClaimCheck, check_claim, covers
from langgraph_app.checks.claims.figures import Figure
from langgraph_app.checks.claims.naming import names_in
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
    r"(?! (?:\w+ )?(?:is|are|was|were|has|have|had|\w+ed|rose|fell|grew)\b| of )"
    r"|(?i:you (?:should|might|could|may want)|we recommend|it helps to)\b)"
)
_ASSERTS = re.compile(r"\b(?:that|because|since|which|according|shows?|found)\b|[:;—]")
_SPEAKER = re.compile(
    r"\b(?:said|says|told|wrote|writes|stated|according to|put it|words of|argue[ds]|noted"
    r"|explain(?:ed|s)|called|described|promised|declared|added)\b",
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
_DIGITS = re.compile(r"\d{3}|\d[.,]\d|\d\s?[%％€$£¥円元]|[$€£¥]\s?\d")


@lru_cache(maxsize=4096)
def need_of(sentence: str, language: str = "en") -> Need:
    """`figure` for a statistic, date or quotation; `name` for a fact about a named thing."""
    text = _IDIOM.sub("", _CODE.sub("it", sentence))
    if not covers(language):
        return "figure" if _DIGITS.search(text) else "none"
    if _is_attributed(text):
        return "figure"
    needs = set(map(_need, read(text)))
    return "figure" if "figure" in needs else "name" if "name" in needs else "none"


def check_heading(text: str, evidence: Sequence[str], language: str = "en") -> ClaimCheck | None:
    """Check a heading's figures, dates and quotations. None when it has none.

    A heading is a fragment whose capitals name nothing, so only a mismatch is held against it.
    """
    claim = _in_sentence_case(_OWN_COUNT.sub("", text).lstrip(".): "))
    if need_of(claim.rstrip("?"), language) != "figure":
        return None
    check = check_claim(claim, evidence, language=language)
    if check.verdict == "weak":
        return replace(check, verdict="supported", reasons=(), baseless=False)
    return check


def _in_sentence_case(heading: str) -> str:
    kept = {word for statement in read(heading) for d in statement.dates for word in d.text.split()}
    return " ".join(
        word if word.strip(",:") in kept or word in kept else word.lower()
        for word in heading.split()
    )


def _is_attributed(text: str) -> bool:
    quotations = quotations_in(text)
    long = any(len(quotation.split()) >= 8 for quotation in quotations)
    return bool(quotations) and (bool(_SPEAKER.search(text)) or (long and not _ADVICE.match(text)))


def _need(statement: Statement) -> Need:
    text = statement.text
    asks = text.endswith("?") and not re.match("(?:Did|Do) you know|Why|How (?:did|come)", text)
    advises = not statement.is_row and bool(_ADVICE.match(text)) and not _ASSERTS.search(text)
    figures = [figure for figure in statement.figures if _is_a_statistic(figure)]
    if advises:
        # "Wait 10 minutes" is advice. "Use it to cut costs by 40%" promises a result.
        figures = [f for f in figures if f.kind in ("percent", "times") or f.scale > 1]
        return "figure" if any(f.form == "digits" for f in figures) else "none"
    if figures or (any(date.first or date.day for date in statement.dates) and not asks):
        return "figure"
    named = any(name.certain for name in names_in(statement))
    return "name" if named and not text.endswith("?") else "none"


def _is_a_statistic(figure: Figure) -> bool:
    small = figure.kind == "count" and figure.value <= 10 and figure.step == 1
    vague = figure.kind == "time" and figure.form == "words"
    return not (figure.incidental or small or vague)
