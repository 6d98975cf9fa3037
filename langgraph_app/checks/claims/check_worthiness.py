"""Tells which sentences state facts that need evidence. Advice and transitions do not."""

import re
from typing import Literal

from langgraph_app.checks.claims.attribution import is_speech, quotations_in
from langgraph_app.checks.claims.comparison import covers
from langgraph_app.checks.claims.figures import Figure
from langgraph_app.checks.claims.names import Name, names_in
from langgraph_app.checks.claims.statements import Statement, read
from langgraph_app.checks.text import terms
from langgraph_app.core.caches import text_cache

Need = Literal["figure", "name", "none"]
_CODE = re.compile(r"`[^`]*`")
_ADVICE = re.compile(
    r"(?:(?:First|Next|Then|Finally|Also|Now|Instead|So),? "
    r"|(?:If|When|Before|After|Once|To|For) [^,]+, )?"
    r"(?:(?i:add|aim|allow|ask|avoid|begin|block|book|break|bring|build|call|check|choose|click"
    r"|compare|consider|contact|create|don['’]t|do not|explore|find|focus|follow|get|give|go"
    r"|imagine|join|keep|learn|leave|let|limit|look|make|open|pick|picture|plan|put|read|review|run"
    r"|save|schedule|see|select|send|set|share|spend|start|stay|suppose|take|talk|test|think|try"
    r"|turn|use|visit|wait|watch|write"
    r"|adjust|apply|decide|define|discuss|download|edit|enable|ensure|enter|examine|identify|install"
    r"|list|measure|outline|pass|prepare|question|reach|remember|remove|repeat|replace|revisit"
    r"|email|phone|subscribe|register|browse|reply"
    r"|sign|sketch|type|tell|track|treat|update|verify|weigh)\b"
    # "Test scores average 540" opens with a noun.
    r"(?= (?:an?|the|your|yourself|it|them|this|each|every|one|two|three|with|for|to|at|on|in|up"
    r"|out|aside|about|around|no|\w+ing|these|those|any|all|what|which|how|whether|our|us|sure"
    r"|more)\b"
    r"| [\d$€£A-Z])"
    r"|(?i:you (?:should|might|could|may want)|we recommend|it helps to)\b)"
)
_ASSERTS = re.compile(r"\b(?:that|because|since|which|according|shows?|found)\b|:(?!/|\d|$)|[;—]")
_PAST = (
    r"(?:was|were|had|did|went|won|lost|fell|rose|grew|took|made|got|gave|ran|sold|bought|paid"
    r"|beat|broke|caught|shut|quit|became|began|led|left|saw|said|sank|shrank|spent|met|built"
    r"|(?!\w*eed\b)\w{2,}ed)"
)
_PRESENT = (
    r"(?:is|are|has|have|does|do|will|can|cannot|must|\w+n['’]t|goes|wins|loses|falls|rises|grows"
    r"|takes|makes|gets|gives|sells|buys|pays|beats|breaks|catches|shuts|quits|becomes|leads"
    r"|causes|cures|kills|saves|cuts|boosts|reduces|improves|prevents|doubles|halves|fails|closes"
    r"|opens|launches|acquires|raises|drops|soars|hits|sues|admits|denies|faces|fires|hires|joins"
    r"|ends|bans|dies|resigns|collapses|recalls|announces|delivers|outperforms|proves|tops"
    r"|go|win|lose|fall|rise|grow|catch|cause|cure|kill|save|cut|boost|reduce|improve|prevent"
    r"|fail|soar|hit|die|collapse|explode|outperform)"
)
_VERB = re.compile(rf"(?<=\w )(?<!\bto )(?<!\bthe )(?<!\band )(?:{_PAST}|{_PRESENT})\b", re.I)
_REPORTS = re.compile(
    rf"(?:, |\b(?:as|after|when|where|who|why|how|and|but) ).*?\b{_PAST}\b|\b(?:was|were)\b"
)
# "Firm bankrupt after fatal fire" leaves its verb out.
_HEADLINE = re.compile(r"\w \w+ (?:after|amid|despite|following) \w")
_BEFORE_AN_OBJECT = re.compile(
    r"(?<=\w )(?<!\bto )(?<!\band )(?!\w+ing |behind|beyond|inside|across|versus|along|around)"
    r"(\w+) (?:the|its|their) "
)
_ASKS = re.compile(r"(?:what|where|when|who|which|how (?:to|much|many|long))\b", re.IGNORECASE)
_EXPLAINED = re.compile(
    r" (?:learned|explained|started|compared|answered|required|needed|used|involved|covered"
    r"|included|revisited|asked \w+|is next|can do)$",
    re.IGNORECASE,
)
_SIGNPOST = re.compile(
    r"(?:(?:So|Now|But|And|First|Next|Finally),? )?(?i:let['’]s|let us|here(?:['’]s| is| are)"
    r"|(?:in )?this (?:article|guide|post|section|piece|page|tutorial)|read on|thanks? (?:you|for)"
    r"|the (?:rest of this|next section|sections? below|steps below|table below|following))\b"
)
_EMPTY_WORDS = frozenset(
    terms(
        "matters means answer question short simple reason start first next last step steps "
        "point story thing things part way ways two three example follows news good catch worth "
        "look closer detail details important conclusion summary welcome hello dear regards"
    )
)
_PRESUPPOSES = re.compile(r"Did you know\b|Why\b(?! (?:should|not|bother)\b|.* matters?\?|\?)")
_SUPPOSES = re.compile(r"(?:If|Suppose|Imagine|Say|Let['’]s say|For example, (?:if|say))\b")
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
_EVERYDAY = """
    ai api apis b2b b2c ceo ceos cfo cms cpu crm cta ctas css diy faq faqs hr html http https id it
    json kpi kpis llm llms ok pdf pdfs pr roi saas seo sql tv ui url urls ux wi fi monday tuesday
    wednesday thursday friday saturday sunday
"""
_NOT_NAMES = frozenset(_EVERYDAY.split())
_DIGITS = re.compile(r"\d{3}|\d[.,]\d|\d\s?[%％€$£¥円元]|[$€£¥]\s?\d")


@text_cache(maxsize=4096)
def need_of(sentence: str, language: str = "en") -> Need:
    """Why it needs evidence: `figure` for a statistic, date or quotation, or for a `name`."""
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


def is_supposed(sentence: str) -> bool:
    """Whether its figures may be made up for an example."""
    return bool(_SUPPOSES.match(sentence))


def makes_no_claim(sentence: str) -> bool:
    """Whether English prose is plainly advice, a question or a transition. In doubt, it is not."""
    text = _CODE.sub("it", sentence)
    if need_of(sentence) != "none":
        return False
    return all(_is_no_statement(part.text) for part in read(text))


def _is_no_statement(text: str) -> bool:
    if _BYLINE.fullmatch(text) or _is_empty(text):
        return True
    if text.endswith("?"):
        return not _PRESUPPOSES.match(text)
    if signpost := _SIGNPOST.match(text):
        rest = text[signpost.end() :].rstrip(":")
        return not (_ASSERTS.search(rest) or _REPORTS.search(rest))
    advice = _ADVICE.match(text)
    return bool(advice and is_advice(text) and not _REPORTS.search(text, advice.end()))


def _is_empty(text: str) -> bool:
    """Whether it has no content, like "The answer is simple". A denial always has content."""
    denies = re.search(r"\b(?:not|no|never|did|was|were)\b|n['’]t", text, re.IGNORECASE)
    return not denies and _EMPTY_WORDS.issuperset(terms(text))


def unnumbered(heading: str) -> str:
    """Without the writer's own count, as in "12 Tips" or "3. Build Your Team"."""
    return _OWN_COUNT.sub("", heading).lstrip(".): ")


def is_a_label(heading: str) -> bool:
    """Whether an English heading only names its topic."""
    plain = _in_sentence_case(unnumbered(_CODE.sub("it", heading)))
    parts = [part.strip(" .") for part in re.split(r": | [–—-] ", plain)]
    return need_of(plain.rstrip("?")) != "figure" and not any(map(_has_a_verb, parts))


def _has_a_verb(heading: str) -> bool:
    if _ASKS.match(heading) or (heading.endswith("?") and not heading.startswith("why")):
        return False
    if is_advice(heading.capitalize()) or _EMPTY_WORDS.issuperset(terms(heading)):
        return False
    # In "Drivers hate the vans", only a verb can stand between the subject and "the".
    transitive = any(terms(found[1]) for found in _BEFORE_AN_OBJECT.finditer(heading))
    return transitive or any(one.search(_EXPLAINED.sub("", heading)) for one in (_VERB, _HEADLINE))


def _in_sentence_case(heading: str) -> str:
    """In lower case, but for its dates, which are known by their capitals."""
    dated = {word for part in read(heading) for date in part.dates for word in date.text.split()}
    kept = {word.strip(",") for word in dated}
    return " ".join(word if word.strip(",:?") in kept else word.lower() for word in heading.split())


def _is_attributed(text: str) -> bool:
    quotations = quotations_in(text)
    long = any(len(quotation.split()) >= 8 for quotation in quotations)
    return bool(quotations) and (is_speech(text) or (long and not _ADVICE.match(text)))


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
