"""What a check is, and the one way to run some. Every list of checks that ran comes from here."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib.metadata import version
from typing import Generic, TypeVar

from langgraph_app.article.findings import Claim, Finding, NotChecked, Report
from langgraph_app.checks.claims import Meaning
from langgraph_app.core.types import sha256

_VERSION = version("copydesk")
SubjectT = TypeVar("SubjectT")
Result = Finding | Claim | NotChecked


@dataclass(frozen=True)
class Check(Generic[SubjectT]):
    names: tuple[str, ...]
    """What its findings are called. Each is listed as run, unless a `NotChecked` names it."""
    run: Callable[[SubjectT], Iterable[Result]]
    applies: Callable[[SubjectT], object] = lambda _: True
    """Where there is nothing to look at, as for code in a text with none, it is in neither list."""


@dataclass(frozen=True)
class Results:
    findings: tuple[Finding, ...]
    claims: tuple[Claim, ...]
    checks_run: tuple[str, ...]
    checks_not_run: tuple[NotChecked, ...]

    def checker(self, meaning: Meaning | None) -> str:
        used = any(claim.settled_by == "local_model" for claim in self.claims)
        return f"Copydesk {_VERSION}" + (f" with {meaning.name}" if meaning and used else "")

    def report(
        self, text: str, words: int, meaning: Meaning | None, scores: dict[str, float] | None = None
    ) -> Report:
        return Report(
            text_sha256=sha256(text),
            words=words,
            heuristics=scores or {},
            checker=self.checker(meaning),
            **vars(self),
        )


def run_checks(
    checks: Iterable[Check[SubjectT]], subject: SubjectT, others: Iterable[Result] = ()
) -> Results:
    """`others` are results from elsewhere, such as an earlier stage."""
    applicable = [check for check in checks if check.applies(subject)]
    results = [*(result for check in applicable for result in check.run(subject)), *others]
    skipped = dict.fromkeys(result for result in results if isinstance(result, NotChecked))
    names = dict.fromkeys(name for check in applicable for name in check.names)
    return Results(
        tuple(dict.fromkeys(result for result in results if isinstance(result, Finding))),
        tuple(result for result in results if isinstance(result, Claim)),
        tuple(name for name in names if all(name != one.check for one in skipped)),
        tuple(skipped),
    )
