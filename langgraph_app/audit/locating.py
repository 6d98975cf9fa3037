"""Gives findings and claims their line in the draft, and applies the draft's waivers."""

from collections import defaultdict

from langgraph_app.article.findings import Claim, Finding
from langgraph_app.audit.drafts import ParsedDraft
from langgraph_app.audit.markup import Waiver
from langgraph_app.audit.reports import DraftClaim, DraftFinding, DraftReport, LineFinding
from langgraph_app.checks.grounds import Grounds
from langgraph_app.checks.registry import Results
from langgraph_app.checks.standings import count_standings, standing_of


def report_on(name: str, draft: ParsedDraft, grounds: Grounds, results: Results) -> DraftReport:
    claims = [claim for claim in results.claims if claim.text and _lines(claim, draft)]
    sources = {(claim.place, claim.quote): _source(claim, grounds) for claim in claims}
    waivers = _Waivers(draft.waivers)
    found: dict[str, list[DraftFinding]] = {"findings": [], "notes": [], "waived": []}
    for finding in results.findings:
        if lines := _lines(finding, draft):
            waiver = waivers.covering(finding, lines)
            found["waived" if waiver else "findings" if finding.blocking else "notes"].append(
                DraftFinding(
                    line=lines.start,
                    source=sources.get((finding.place, finding.quote), ""),
                    waiver=waiver.reason if waiver else None,
                    **finding.model_dump(include={"check", "message", "text", "quote"}),
                )
            )
    message = "A comment waives this line, and there is nothing to waive."
    found["notes"] += [
        DraftFinding(line=waiver.line, check="waiver", message=message) for waiver in waivers.unused
    ]
    located = [
        DraftClaim(
            line=_lines(claim, draft).start,
            standing=standing_of(claim),
            source=_source(claim, grounds),
            **claim.model_dump(include={"text", "verdict", "settled_by", "quote", "reasons"}),
        )
        for claim in claims
    ]
    return DraftReport(
        file=name,
        passed=not found["findings"],
        words=draft.document.words,
        claims=tuple(sorted(located, key=lambda claim: claim.line)),
        standings=tuple(count_standings(claims)),
        checker=results.checker(grounds.meaning),
        checks_run=results.checks_run,
        checks_not_run=results.checks_not_run,
        **{kind: tuple(sorted(each, key=lambda f: f.line)) for kind, each in found.items()},
    )


def _lines(item: Finding | Claim, draft: ParsedDraft) -> range:
    """Empty for a place that the draft does not have."""
    if item.place:
        return draft.lines.get(item.place, range(0))
    if isinstance(item, LineFinding):
        line = item.line
    elif item.part == "seo":
        line = draft.seo_lines.get(item.text, 1)
    else:
        line = draft.title_line if item.part == "title" else 1
    return range(line, line + 1)


def _source(claim: Claim, grounds: Grounds) -> str:
    if claim.passage is None:
        return ""
    passage = grounds.passages[claim.passage]
    return ", ".join(filter(None, [grounds.sources[passage.source].name, passage.locator]))


class _Waivers:
    def __init__(self, waivers: list[Waiver]) -> None:
        self.unused = dict.fromkeys(waivers)
        self._all = waivers
        self._by_line: dict[int, list[Waiver]] = defaultdict(list)
        for waiver in waivers:
            self._by_line[waiver.line].append(waiver)

    def covering(self, finding: Finding, lines: range) -> Waiver | None:
        """A fault of the whole draft is on no line, and is waived only by name."""
        if finding.part == "whole":
            fitting = [waiver for waiver in self._all if finding.check in waiver.checks]
        else:
            named = {finding.check, "claims"} if finding.check == "weak" else {finding.check}
            near = (waiver for line in lines for waiver in self._by_line[line])
            fitting = [w for w in near if not w.checks or named & {*w.checks}]
        for waiver in fitting:
            self.unused.pop(waiver, None)
        return fitting[0] if fitting else None
