"""What checks report."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from langgraph_app.article.document import Place
from langgraph_app.core.types import Value, Verdict

Part = Literal["body", "title", "heading", "seo", "alt", "reference", "whole"]
Standing = Literal[
    "supported", "computed", "no_claim", "vouched", "doubtful", "blocked", "unchecked"
]
"""`unchecked` is for a sentence that nothing could read: no sources, or another language."""
SettledBy = Literal["code", "evidence", "local_model", "model", "reviewer"]
"""`evidence` is for the evidence's own words, and `model` for the editor's model."""
STANDINGS: dict[Standing, str] = {
    "supported": "supported",
    "computed": "computed",
    "no_claim": "with no factual claim",
    "vouched": "vouched for",
    "doubtful": "doubtful",
    "blocked": "blocked",
    "unchecked": "not checked for meaning",
}
SETTLERS: dict[SettledBy, str] = {
    "evidence": "the evidence's own words",
    "model": "the editor's model",
    "local_model": "the local model",
    "code": "code",
    "reviewer": "a reviewer",
}


class Finding(Value):
    check: str
    """The name of the check, such as `length` or `banned_term`."""
    message: str
    """What is wrong and what would mend it. Both the user and the writer's model read it."""
    part: Part = "body"
    place: Place | None = None
    text: str = ""
    """The words at fault."""
    quote: str = ""
    """The nearest words in the evidence."""
    blocking: bool = True


class Claim(Value):
    """One statement, and how it stands against its evidence."""

    text: str
    part: Part = "body"
    place: Place | None = None
    verdict: Verdict
    """`weak` is all that is neither supported nor refuted, such as advice. See `standing`."""
    standing: Standing | None = None
    """None in what was stored before standings."""
    quote: str = ""
    passage: int | None = None
    """The passage that holds the quote. None when the quote is the brief's, or there is none."""
    source: str | None = None
    reasons: tuple[str, ...] = ()
    settled_by: SettledBy = "code"
    vouched_by: str | None = None


class Judgement(Value):
    """A model's reading of one claim, bound to its exact words and citations."""

    text: str
    passages: tuple[int, ...]
    supported: bool
    reason: str = ""
    factual: bool = True
    """False where the model passed it as making no factual claim."""
    quotes: tuple[str, ...] = ()
    """The supporting words, which code has to find in the evidence."""


class Vouch(Value):
    """A reviewer's word for one sentence."""

    text: str
    reviewer: str


class NotChecked(Value):
    check: str
    reason: str


class Report(Value):
    """The gate's verdict on one exact text."""

    text_sha256: str
    words: int
    findings: tuple[Finding, ...] = ()
    claims: tuple[Claim, ...] = ()
    checks_run: tuple[str, ...] = ()
    checks_not_run: tuple[NotChecked, ...] = ()
    heuristics: dict[str, float] = {}
    """Readability and engagement scores. They never block."""
    checker: str = ""
    """The version of Copydesk that ran the checks, and the local model if it read anything."""
    referred: bool = False
    """Whether a person acts next, in any tier: no model may mend the text, or none could."""

    @property
    def blocking(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.blocking)

    @property
    def passed(self) -> bool:
        return not self.blocking


def standing_of(claim: Claim) -> Standing:
    """A claim stored before standings was `supported` if no rule objected, which is not support."""
    if claim.standing:
        return claim.standing
    if claim.vouched_by:
        return "vouched"
    if claim.verdict == "supported":
        return "supported" if claim.settled_by == "model" else "unchecked"
    return "doubtful" if claim.verdict == "weak" else "blocked"


def count_standings(claims: Iterable[Claim]) -> list[str]:
    """Such as `12 supported (9 by the editor's model, 3 by the evidence's own words)`."""
    counts: dict[Standing, Counter[SettledBy]] = {standing: Counter() for standing in STANDINGS}
    for claim in claims:
        counts[standing_of(claim)][claim.settled_by] += 1
    return [_phrase(standing, by) for standing, by in counts.items() if by]


def _phrase(standing: Standing, by: Counter[SettledBy]) -> str:
    phrase = f"{by.total()} {STANDINGS[standing]}"
    if standing in ("vouched", "doubtful", "unchecked"):
        return phrase
    if len(by) == 1:
        return f"{phrase} (by {SETTLERS[next(iter(by))]})"
    return f"{phrase} ({', '.join(f'{n} by {SETTLERS[who]}' for who, n in by.most_common())})"
