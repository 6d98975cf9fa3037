"""Gives every sentence, row, heading and alt text of a document its standing."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from heapq import nlargest

from langgraph_app.article.document import Block, Document, Image, Place, Sentence
from langgraph_app.article.evidence import Passage
from langgraph_app.article.findings import (
    Claim,
    Finding,
    Judgement,
    NotChecked,
    Part,
    SettledBy,
    Standing,
)
from langgraph_app.article.outputs import Seo
from langgraph_app.checks.claims import ClaimCheck, Comparison, Evidence, compare, conclude, covers
from langgraph_app.checks.claims.alignment import gap
from langgraph_app.checks.claims.check_worthiness import (
    is_a_label,
    is_supposed,
    makes_no_claim,
    need_of,
    unnumbered,
)
from langgraph_app.checks.claims.entailment import OTHER_LANGUAGE
from langgraph_app.checks.claims.statements import is_foreign, read
from langgraph_app.checks.context import NO_EVIDENCE, CheckContext, Result, Results
from langgraph_app.checks.text import locate, term_set, terms
from langgraph_app.core.types import Verdict

_VERDICTS: dict[Standing, Verdict] = {
    "supported": "supported",
    "computed": "supported",
    "blocked": "unsupported",
}
_MOST_PASSAGES = 40
_NO_SOURCES = "There were no sources to check this against."
_QUOTES_NOT_FOUND = "The words that the editor's model gave as support are not in the evidence."
_SUPPOSE = "suppose "
_SUPPOSED = "It has made-up values. They must read as an example, and never as facts."
_SOURCE_SAYS = re.compile(r"The (?:report|source|study|document|paper) (?:says|states|notes)")
_DENIES = re.compile(r"\b(?:not|no|never|avoid)\b|n['’]t\b")


@dataclass(frozen=True)
class ClaimLine:
    """A sentence, row, title, heading, alt text or search line."""

    sentence: Sentence
    statement: str
    """Its text or, for a table row, its cells with their headers."""
    part: Part
    place: Place | None
    passages: Sequence[Passage]
    """The passages that it cites or, if it cites none, all that the document cites."""
    cited: bool = False
    is_heading: bool = False
    image: Image | None = None
    """The picture that it is the alt text or caption of."""


def statement_of(block: Block, sentence: Sentence) -> str:
    """The sentence's text or, for a table row, its cells with their headers."""
    if block.kind != "table":
        return sentence.text
    cells = zip(block.header, sentence.cells, strict=False)
    return "; ".join(f"{name}: {cell}" if name else cell for name, cell in cells if cell)


def passages_used(document: Document, context: CheckContext) -> list[Passage]:
    return context.cited(sorted({n for _, _, s in document.walk() for n in s.passages}))


def _summary_line(
    text: str, part: Part, used: Sequence[Passage], *, is_heading: bool, place: Place | None = None
) -> ClaimLine:
    return ClaimLine(Sentence(text=text), text, part, place, used, is_heading=is_heading)


def lines_of(document: Document, context: CheckContext) -> Iterator[ClaimLine]:
    used = passages_used(document, context)
    for place, block, sentence in document.walk():
        own = context.cited(sentence.passages)
        statement, is_heading = statement_of(block, sentence), block.kind == "subheading"
        yield ClaimLine(
            sentence, statement, "body", place, own or used, bool(own), is_heading, block.image
        )
    if document.title:
        yield _summary_line(document.title, "title", used, is_heading=True)
    for s, section in enumerate(document.sections):
        if section.heading:
            place = Place(section=s)
            yield _summary_line(section.heading, "heading", used, is_heading=True, place=place)
        for b, block in enumerate(section.blocks):
            if (image := block.image) and image.alt:
                place, drawn = Place(section=s, block=b), context.cited(image.drawn_from)
                alt = Sentence(text=image.alt)
                yield ClaimLine(alt, image.alt, "alt", place, drawn or used, False, True, image)


def check_support(document: Document, context: CheckContext) -> Results:
    """A claim for every sentence, row, heading and alt text. It may run the local model."""
    lines = list(lines_of(document, context))
    result = _inspect(lines, _worked_out(lines), context)
    result.findings += _note_on_uncited(lines, context)
    return result


def check_seo_support(seo: Seo, document: Document, context: CheckContext) -> Results:
    used = passages_used(document, context)
    lines = [
        _summary_line(seo.title, "seo", used, is_heading=True),
        _summary_line(seo.description, "seo", used, is_heading=False),
    ]
    worked = _worked_out(list(lines_of(document, context)))
    return _inspect([line for line in lines if line.statement], worked, context)


def certain_objections(
    document: Document, context: CheckContext, seo: Seo | None = None
) -> list[Finding]:
    """The mismatches that code is sure of and no reviewer vouched for. No model runs."""
    exact = replace(context, judgements=(), meaning=None)
    claims = check_support(document, exact).claims
    claims += check_seo_support(seo, document, exact).claims if seo else []
    return [_finding(claim, context, cited=True) for claim in claims if claim.standing == "blocked"]


def why_unchecked(claims: Sequence[Claim], context: CheckContext) -> str:
    """What a summary says of the lines that nothing read for meaning. Empty if there are none."""
    if not context.passages:
        return "There were no sources, so nothing was checked for meaning."
    if unread := sum(claim.standing == "unchecked" for claim in claims):
        return (
            f"{unread} of {len(claims)} lines had only their figures compared. They or their "
            "sources are not in English, which is all that the local model reads."
        )
    return ""


def _inspect(lines: Sequence[ClaimLine], worked: Sequence[str], context: CheckContext) -> Results:
    lines = [_narrowed(line, context) for line in lines]
    everything = tuple(map(context.evidence_of, context.passages.values()))
    comparisons = [_compare(line, worked, everything, context) for line in lines]
    pairs = list(zip(lines, comparisons, strict=True))
    settled = [_settled_without_model(line, comparison, context) for line, comparison in pairs]
    unsettled = [c for c, claim in zip(comparisons, settled, strict=True) if claim is None]
    checks = iter(conclude(unsettled, context.meaning))
    result = Results()
    for (line, comparison), early in zip(pairs, settled, strict=True):
        claim = early or _as_checked(line, comparison, next(checks), context)
        result.claims.append(claim)
        if claim.standing == "blocked" or (claim.standing == "doubtful" and context.passages):
            finding = _finding(claim, context, cited=line.cited or line.part != "body")
            lenient = claim.standing == "doubtful" and not context.doubts_block
            result.findings.append(finding.model_copy(update={"blocking": not lenient}))
    return result


def _narrowed(line: ClaimLine, context: CheckContext) -> ClaimLine:
    """Limits an uncited line to the passages most like it, so that the cost stays linear."""
    if line.cited or len(line.passages) <= _MOST_PASSAGES or not covers(context.rules.language):
        return line
    # A figure that is not found blocks the line, so it is looked for further.
    has_figures = any(part.figures or part.dates for part in read(line.statement))
    most, wanted = _MOST_PASSAGES * (3 if has_figures else 1), set(terms(line.statement))
    nearest = nlargest(most, line.passages, lambda p: len(wanted & term_set(p.text)))
    return replace(line, passages=nearest)


def _worked_out(lines: Sequence[ClaimLine]) -> list[str]:
    """All the body's workings. A heading or a summary may repeat one of their results."""
    workings = (working for line in lines for working in line.sentence.workings)
    return list(dict.fromkeys(w for w in workings if not w.startswith(_SUPPOSE)))


def _compare(
    line: ClaimLine, worked: Sequence[str], everything: Sequence[Evidence], context: CheckContext
) -> Comparison:
    language, text = context.rules.language, line.statement
    evidence = [*map(context.evidence_of, line.passages), *map(Evidence, context.stated)]
    if line.is_heading:
        text = unnumbered(text)
    lead, colon, rest = text.partition(": ")
    # "Bear this in mind: …" adds no claim to the evidence's own sentence.
    is_neutral = colon and (makes_no_claim(f"{lead}.") or _SOURCE_SAYS.fullmatch(lead))
    is_framed = is_neutral and not _DENIES.search(lead)
    if is_framed and (framed := compare(rest, evidence, language)).verbatim:
        return framed
    if not line.cited and not line.is_heading and covers(language) and makes_no_claim(text):
        return Comparison(tuple(evidence))
    workings = line.sentence.workings or (() if line.cited else worked)
    if supposed := _supposed(line, context):
        evidence += map(Evidence, supposed)
        workings = [working for working in workings if working not in supposed]
    comparison = compare(text, evidence, language, workings, everything, heading=line.is_heading)
    if (
        not line.cited
        and not line.is_heading
        and (is_supposed(text) or need_of(text, language) == "none")
    ):
        # The figures of advice or of an example are the writer's own.
        objections = tuple(gap(o.reason, o.against) for o in comparison.objections)
        return replace(comparison, objections=objections)
    return comparison


def _supposed(line: ClaimLine, context: CheckContext) -> list[str]:
    """The values that a worked example makes up. Only the editor's model can pass its line."""
    own = line.sentence.workings if context.passages else ()
    return [working for working in own if working.startswith(_SUPPOSE)]


def _settled_without_model(
    line: ClaimLine, comparison: Comparison, context: CheckContext
) -> Claim | None:
    """The claim, if a reviewer, code or the editor's model settles it. Otherwise None."""
    text, image = line.sentence.text, line.image
    check = conclude([comparison], None)[0]
    if reviewer := context.vouched.get(text):
        vouched = _claim(line, check, "vouched", "reviewer")
        return vouched.model_copy(update={"verdict": check.verdict, "vouched_by": reviewer})
    if image and image.drawn_from and line.part == "alt":
        return _claim(line, replace(check, reasons=()), "computed")
    if comparison.mismatches:
        return _claim(line, check, "blocked")
    judgement = context.judged.get((text, line.sentence.passages))
    if judgement and (judged := _as_judged(line, comparison, check, judgement, context)):
        return judged
    if _supposed(line, context):
        return _claim(line, ClaimCheck("weak", reasons=(_SUPPOSED,)), "doubtful")
    if not context.passages:
        return _claim(line, replace(check, reasons=(_NO_SOURCES,)), "unchecked")
    if not covers(context.rules.language) and not _states_nothing(line, comparison, context):
        return _claim(line, replace(check, reasons=check.reasons or (OTHER_LANGUAGE,)), "unchecked")
    if comparison.verbatim:
        return _claim(line, check, _supported_standing(line, comparison), "evidence")
    if _states_nothing(line, comparison, context):
        return _claim(line, ClaimCheck("weak"), "no_claim")
    return None if comparison.cases else _claim(line, check, "unchecked")


def _states_nothing(line: ClaimLine, comparison: Comparison, context: CheckContext) -> bool:
    text = line.statement
    if line.part == "alt" and line.image and line.image.png_base64:
        return True  # It describes an illustration.
    if line.part == "heading" and any(slot.heading == text for slot in context.rules.outline):
        return True
    if not covers(context.rules.language):
        return False
    if any(objection.level != "doubt" for objection in comparison.objections):
        return False
    return is_a_label(text) if line.is_heading else makes_no_claim(text)


def _as_judged(
    line: ClaimLine,
    comparison: Comparison,
    check: ClaimCheck,
    judgement: Judgement,
    context: CheckContext,
) -> Claim | None:
    if not judgement.factual:
        return _claim(line, ClaimCheck("weak"), "no_claim", "model")
    if not judgement.supported:
        reasons = (judgement.reason or "It gave no reason.",)
        return _claim(line, replace(check, reasons=reasons), "blocked", "model")
    passages = line.passages if line.cited and not line.is_heading else context.passages.values()
    found = [_find(quote, list(passages), context) for quote in judgement.quotes]
    if not (found and all(found) and context.passages):
        return None
    words, passage = next(filter(None, found))
    claim = _claim(
        line, ClaimCheck("supported", words), _supported_standing(line, comparison), "model"
    )
    origin = {"passage": passage.id, "source": passage.source} if passage else {}
    return claim.model_copy(update=origin)


def _find(
    quote: str, passages: Sequence[Passage], context: CheckContext
) -> tuple[str, Passage | None] | None:
    """The evidence's own spelling of those words, and the passage that has them."""
    if not terms(quote):
        return None
    texts: list[tuple[str, Passage | None]] = [(passage.text, passage) for passage in passages]
    texts += [(context.evidence_of(passage).whole, passage) for passage in passages]
    texts += [(stated, None) for stated in context.stated]
    for text, passage in texts:
        if span := locate(quote, text):
            return text[slice(*span)], passage
    return None


def _as_checked(
    line: ClaimLine, comparison: Comparison, check: ClaimCheck, context: CheckContext
) -> Claim:
    if check.verdict == "supported":
        return _claim(line, check, _supported_standing(line, comparison), check.settled_by)
    if (line.sentence.text, line.sentence.passages) in context.judged:
        check = replace(check, reasons=(*check.reasons, _QUOTES_NOT_FOUND))
    foreign = [is_foreign(context.evidence_of(passage)) for passage in line.passages]
    if foreign and (any(foreign) if line.cited else all(foreign)):
        return _claim(line, replace(check, reasons=(OTHER_LANGUAGE,)), "unchecked")
    standing: Standing = "doubtful" if check.verdict == "weak" else "blocked"
    return _claim(line, check, standing, check.settled_by)


def _supported_standing(line: ClaimLine, comparison: Comparison) -> Standing:
    queried = line.cited and any(passage.query for passage in line.passages)
    return "computed" if queried or comparison.computed else "supported"


def _claim(line: ClaimLine, check: ClaimCheck, standing: Standing, by: SettledBy = "code") -> Claim:
    index = check.evidence_index
    passage = line.passages[index] if index is not None and index < len(line.passages) else None
    return Claim(
        text=line.sentence.text,
        part=line.part,
        place=line.place,
        verdict=_VERDICTS.get(standing, "weak"),
        standing=standing,
        quote=check.quote,
        passage=passage.id if passage else None,
        source=passage.source if passage else None,
        reasons=check.reasons,
        settled_by=by,
    )


def _finding(claim: Claim, context: CheckContext, *, cited: bool) -> Finding:
    reasons = " ".join(reason.rstrip(".") + "." for reason in claim.reasons)
    if claim.settled_by == "model":
        message = f"The editor found no support: {reasons}"
    elif claim.standing == "blocked":
        message = f"The evidence does not support this. {reasons}"
    else:
        message = f"No support was found for this. {reasons}"
    if not cited:
        remedy = (
            "Cite the passage that says it" if context.passages else "Keep to the brief's facts"
        )
        message += f" {remedy}, or leave it out."
    return Finding(
        check="claims",
        message=message,
        part=claim.part,
        place=claim.place,
        text=claim.text,
        quote=claim.quote,
    )


def _note_on_uncited(lines: Sequence[ClaimLine], context: CheckContext) -> Iterator[Finding]:
    body = [line for line in lines if line.part == "body" and not line.is_heading]
    uncited, cap = sum(not line.cited for line in body), context.rules.uncited_cap
    if context.passages and cap < 1 and uncited > cap * len(body) + 1e-9:
        message = (
            f"{uncited} of {len(body)} sentences cite nothing. The template suggests {cap:.0%}."
        )
        yield Finding(check="uncited", message=message, part="whole", blocking=False)


def check_claims(document: Document, context: CheckContext) -> Iterator[Result]:
    """`check_support`, followed by what it could not check."""
    found = check_support(document, context)
    yield from found.findings
    yield from found.claims
    if not context.passages:
        yield NotChecked(check="uncited", reason=NO_EVIDENCE)
    if reason := why_unchecked(found.claims, context):
        yield NotChecked(check="claim_wording", reason=reason)
