"""Takes from the gate's results what is a fault only in a model's text, with its own citations."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from langgraph_app.article.document import count_words
from langgraph_app.article.findings import Claim, Finding, NotChecked
from langgraph_app.audit.drafts import LABEL_WORDS
from langgraph_app.checks.claims.verdict import UNREAD
from langgraph_app.checks.grounds import Grounds
from langgraph_app.checks.registry import Result
from langgraph_app.checks.sentences import split_sentences
from langgraph_app.checks.terms import terms

_NOT_FOUND = "No support was found for this."


@dataclass(frozen=True)
class Leniency:
    grounds: Grounds
    seo_blocks: bool
    """Whether the lengths of the title and description were asked for."""

    def apply(self, results: Iterable[Result]) -> Iterator[Result]:
        found = list(results)
        claims = {(claim.place, claim.text): claim for claim in found if isinstance(claim, Claim)}
        for result in found:
            if isinstance(result, Claim):
                yield self._claim(result)
            elif isinstance(result, NotChecked):
                yield result
            elif result.check == "claims":
                yield from self._finding_on(claims[result.place, result.text], result)
            elif result.check == "code_not_parsed":
                yield NotChecked(check=result.check, reason=result.message)
            elif result.check == "seo" and result.text:
                yield result.model_copy(update={"blocking": self.seo_blocks})
            elif _is_a_fault(result):
                yield result

    def _claim(self, claim: Claim) -> Claim:
        if self._is_far_fetched(claim):
            doubt = {"standing": "doubtful", "verdict": "weak", "reasons": (_NOT_FOUND,)}
            return claim.model_copy(update=doubt)
        if self._is_unread(claim):
            unchecked = {"standing": "unchecked", "verdict": "weak", "settled_by": "code"}
            return claim.model_copy(update={**unchecked, "reasons": (UNREAD,)})
        return claim

    def _finding_on(self, claim: Claim, finding: Finding) -> Iterator[Finding]:
        if self._is_far_fetched(claim):
            doubt = {"check": "weak", "message": _NOT_FOUND, "blocking": self.grounds.doubts_block}
            yield finding.model_copy(update=doubt)
        elif claim.standing != "doubtful":
            yield finding
        elif not self._is_unread(claim):
            yield finding.model_copy(update={"check": "weak"})

    def _is_unread(self, claim: Claim) -> bool:
        """With no model, not even the evidence's own words are called supported."""
        unopposed = claim.standing in ("supported", "computed") or claim.reasons == (UNREAD,)
        return self.grounds.meaning is None and unopposed

    def _is_far_fetched(self, claim: Claim) -> bool:
        """What a search found by one shared word is no ground to call a sentence contradicted."""
        if (claim.standing, claim.settled_by) != ("blocked", "local_model"):
            return False
        own, passage = set(terms(claim.text)), self.grounds.passages.get(claim.passage or 0)
        sentences = [claim.quote, *(split_sentences(passage.text, "en") if passage else ())]
        return len(own) > 2 and all(len(own.intersection(terms(s))) <= 1 for s in sentences)


def _is_a_fault(finding: Finding) -> bool:
    if finding.check == "truncated":
        # A lead-in may be to a picture or an embed.
        return count_words(finding.text) > LABEL_WORDS and not finding.text.endswith(":")
    if finding.check == "copying":
        return finding.blocking  # People may reuse their own words.
    if finding.check == "raw_html":
        return "<script" in finding.text.lower()
    return finding.check not in ("links", "disclosures", "seo")
