"""Checks a claim against its evidence: what is exact by code, and meaning through a port.

`statements`, `figures`, `units` and `dates` parse both sides, and `alignment` pairs them.
`comparison` collects the objections of `figure_checks`, `date_checks`, `names`, `attribution` and
`foreign`. `entailment` has the local model read what is left, and gives the verdict.
"""

from langgraph_app.checks.claims.comparison import Comparison, compare, covers
from langgraph_app.checks.claims.entailment import (
    MEANING,
    ClaimCheck,
    Entailment,
    Meaning,
    check_claim,
    conclude,
)
from langgraph_app.checks.claims.statements import Evidence

__all__ = [
    "MEANING",
    "ClaimCheck",
    "Comparison",
    "Entailment",
    "Evidence",
    "Meaning",
    "check_claim",
    "compare",
    "conclude",
    "covers",
]
