"""Checks a claim against its evidence, with no model."""

from langgraph_app.checks.claims.verdict import ClaimCheck, check_claim, covers

__all__ = ["ClaimCheck", "check_claim", "covers"]
