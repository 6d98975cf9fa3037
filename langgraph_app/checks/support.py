"""Decides which statements of a document need support, and whether they have it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from langgraph_app.checks.claims import ClaimCheck, check_claim, covers
from langgraph_app.checks.grounds import Grounds
from langgraph_app.checks.needs import check_heading, need_of
from langgraph_app.checks.terms import terms
from langgraph_app.core.article import Seo
from langgraph_app.core.document import Block, Document, Place, Sentence
from langgraph_app.core.evidence import Passage
from langgraph_app.core.findings import Claim, Finding, Judgement, Part

_LEAST_KNOWN = 0.5
"""Of a description's content words, the share that the article or its evidence must hold."""


@dataclass
class Inspection:
    findings: list[Finding] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)

    @property
    def blocking(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.blocking]


def statement_of(block: Block, sentence: Sentence) -> str:
    """A table's row says nothing without its headers."""
    if block.kind != "table":
        return sentence.text
    cells = zip(block.header, sentence.cells, strict=False)
    return "; ".join(f"{name}: {cell}" if name else cell for name, cell in cells if cell)


def check_support(document: Document, grounds: Grounds) -> Inspection:
    result = Inspection()
    uncited: list[tuple[Place, Sentence]] = []
    total = 0
    for place, block, sentence in document.walk():
        total += 1
        statement = statement_of(block, sentence)
        if grounds.cited(sentence.passages):
            claim, problem = _cited(statement, sentence, grounds)
        elif found := _objection(sentence.text, grounds) or _uncited(statement, grounds):
            claim, problem = found
        else:
            uncited.append((place, sentence))
            continue
        claim = claim.model_copy(update={"text": sentence.text, "place": place})
        _add(result, claim, problem, grounds)
    result.findings += _over_the_cap(uncited, total, grounds)
    _check_headings(result, document, grounds)
    return result


def _add(result: Inspection, claim: Claim, problem: str, grounds: Grounds) -> None:
    if reviewer := grounds.vouched.get(claim.text):
        claim = claim.model_copy(update={"settled_by": "reviewer", "vouched_by": reviewer})
    elif problem:
        result.findings.append(
            Finding(
                check="claims",
                message=problem,
                part=claim.part,
                place=claim.place,
                text=claim.text,
                quote=claim.quote,
            )
        )
    result.claims.append(claim)


def _claim(text: str, check: ClaimCheck, passages: Sequence[Passage] = ()) -> Claim:
    index = check.evidence_index
    passage = passages[index] if index is not None and index < len(passages) else None
    return Claim(
        text=text,
        verdict=check.verdict,
        quote=check.quote,
        passage=passage.id if passage else None,
        source=passage.source if passage else None,
        reasons=tuple(check.reasons),
    )


def _mismatch(check: ClaimCheck) -> str:
    reasons = " ".join(reason.rstrip(".") + "." for reason in check.reasons)
    return f"The evidence does not support this. {reasons}".strip()


def _cited(statement: str, sentence: Sentence, grounds: Grounds) -> tuple[Claim, str]:
    """The claim, and what stops it from publishing, if anything does."""
    passages, language = grounds.cited(sentence.passages), grounds.rules.language
    evidence = [passage.as_evidence() for passage in passages]
    check = check_claim(statement, evidence, language=language)
    if check.verdict == "unsupported" and grounds.stated:
        # A sentence may join what a passage says to a name or figure from the brief.
        joined = check_claim(statement, [*evidence, *grounds.stated], language=language)
        check = joined if joined.verdict != "unsupported" else check
    claim = _claim(statement, check, passages)
    if check.verdict == "unsupported":
        return claim, _mismatch(check)
    judgement = grounds.judged.get((sentence.text, sentence.passages))
    if judgement and not judgement.supported:
        return _overruled(claim, judgement)
    if judgement and check.verdict == "weak":
        return claim.model_copy(update={"verdict": "supported", "settled_by": "model"}), ""
    if check.verdict == "weak" and check.baseless and covers(language):
        return claim, "This has next to nothing in common with the passage that it cites."
    return claim, ""


def _overruled(claim: Claim, judgement: Judgement) -> tuple[Claim, str]:
    flagged = {"verdict": "unsupported", "settled_by": "model", "reasons": (judgement.reason,)}
    return claim.model_copy(update=flagged), f"The editor found no support: {judgement.reason}"


def _objection(text: str, grounds: Grounds) -> tuple[Claim, str] | None:
    """The editor's, to a line that cites nothing."""
    judgement = grounds.judged.get((text, ()))
    if judgement is None or judgement.supported:
        return None
    return _overruled(Claim(text=text, verdict="unsupported"), judgement)


def _uncited(statement: str, grounds: Grounds) -> tuple[Claim, str] | None:
    """None for a sentence that needs no support and has none."""
    language = grounds.rules.language
    need = need_of(statement, language)
    needed = need == "figure" or (need == "name" and bool(grounds.passages))
    if not (needed or grounds.passages):
        return None
    check = check_claim(statement, grounds.stated, language=language)
    if check.verdict == "supported":
        return _claim(statement, check), ""
    if not needed:
        return None
    if need == "figure" and check.verdict == "weak" and not check.baseless:
        return _claim(statement, check), ""
    what = "a figure, date or quotation" if need == "figure" else "a fact about a named thing"
    remedy = "Cite the passage that says it" if grounds.passages else "Keep to the brief's facts"
    claim = _claim(statement, check).model_copy(update={"verdict": "unsupported"})
    return claim, f"This states {what} with no source. {remedy}, or leave it out."


def _over_the_cap(
    uncited: list[tuple[Place, Sentence]], total: int, grounds: Grounds
) -> Iterator[Finding]:
    free = [(place, s) for place, s in uncited if s.text not in grounds.vouched]
    excess = len(free) - int(grounds.rules.uncited_cap * total + 1e-9)
    if not grounds.passages or excess <= 0:
        return
    message = (
        f"{len(free)} of {total} sentences cite nothing, and the template allows "
        f"{grounds.rules.uncited_cap:.0%}. Say something here that a passage supports, and cite it."
    )
    # The longest are the likeliest to be claims and not transitions.
    for place, sentence in sorted(free, key=lambda item: -len(item[1].text))[:excess]:
        yield Finding(check="uncited", message=message, place=place, text=sentence.text)


def _said_in(document: Document, grounds: Grounds) -> list[str]:
    """What a heading or a description may sum up: the cited passages, the brief and the body."""
    used = sorted({n for _, _, sentence in document.walk() for n in sentence.passages})
    body = [
        "\n".join(statement_of(block, s) for block in section.blocks for s in block.sentences)
        for section in document.sections
    ]
    return [*(passage.as_evidence() for passage in grounds.cited(used)), *grounds.stated, *body]


def _check_headings(result: Inspection, document: Document, grounds: Grounds) -> None:
    fixed = {slot.heading for slot in grounds.rules.outline}
    lines: list[tuple[str, Part, Place | None]] = [(document.title, "title", None)]
    lines += [(s.heading, "heading", Place(section=n)) for n, s in enumerate(document.sections)]
    evidence = _said_in(document, grounds)
    for text, part, place in lines:
        if text and text not in fixed:
            check = check_heading(text, evidence, grounds.rules.language)
            _add_summary(result, text, check, part, place, grounds)


def _add_summary(
    result: Inspection,
    text: str,
    check: ClaimCheck | None,
    part: Part,
    place: Place | None,
    grounds: Grounds,
) -> None:
    if objection := _objection(text, grounds):
        claim, problem = objection
        _add(result, claim.model_copy(update={"part": part, "place": place}), problem, grounds)
    elif check is not None:
        claim = _claim(text, check).model_copy(update={"part": part, "place": place})
        _add(result, claim, _mismatch(check) if check.verdict == "unsupported" else "", grounds)


def check_seo_support(seo: Seo, document: Document, grounds: Grounds) -> Inspection:
    result, language = Inspection(), grounds.rules.language
    evidence = [*_said_in(document, grounds), document.title]
    _add_summary(
        result, seo.title, check_heading(seo.title, evidence, language), "seo", None, grounds
    )
    if need_of(seo.description, language) != "none":
        check = check_claim(seo.description, evidence, language=language)
        _add_summary(result, seo.description, check, "seo", None, grounds)
    own = set(terms(seo.description, language))
    known = own.intersection(terms(" ".join(evidence), language))
    if covers(language) and len(known) < _LEAST_KNOWN * len(own):
        message = "Most of this is not in the article. Describe only what the article says."
        result.findings.append(
            Finding(check="claims", message=message, part="seo", text=seo.description)
        )
    return result


def check_ending(document: Document, grounds: Grounds) -> Iterator[Finding]:
    """An ending sums up, so a figure in it must already stand in the sections before."""
    rules, last = grounds.rules, len(document.sections) - 1
    if last < 2 or rules.outline[-1].role != "ending":
        return
    before = [statement_of(b, s) for place, b, s in document.walk() if place.section < last]
    for place, block, sentence in document.walk():
        statement = statement_of(block, sentence)
        new = (
            place.section == last
            and sentence.passages
            and sentence.text not in grounds.vouched
            and need_of(statement, rules.language) == "figure"
            and check_claim(statement, before, language=rules.language).verdict == "unsupported"
        )
        if new:
            message = "The ending brings in a new figure. Sum up only what the article has said."
            yield Finding(check="ending", message=message, place=place, text=sentence.text)
