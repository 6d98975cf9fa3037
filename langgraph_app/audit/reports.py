"""What `check` reports, also as SARIF and as GitHub's annotations."""

import os
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from langgraph_app.article.findings import Finding, NotChecked, SettledBy, Standing
from langgraph_app.core.types import Value, Verdict, one_line


class LineFinding(Finding):
    """About markup, which has a line in the draft and no place in its document."""

    line: int


class DraftFinding(Value):
    line: int
    check: str
    message: str
    text: str = ""
    quote: str = ""
    """The nearest words in the sources."""
    source: str = ""
    """Their file, with its page or heading."""
    waiver: str | None = None
    """The reason that the waiving comment gives."""

    def details(self) -> Iterator[tuple[str, str]]:
        if self.text:
            yield "draft", one_line(self.text)
        if self.quote:
            yield "nearest", one_line(self.quote + (f" ({self.source})" if self.source else ""))


class DraftClaim(Value):
    line: int
    text: str
    verdict: Verdict
    standing: Standing
    settled_by: SettledBy
    quote: str = ""
    source: str = ""
    reasons: tuple[str, ...] = ()


class DraftReport(Value):
    file: str
    passed: bool
    words: int = 0
    findings: tuple[DraftFinding, ...] = ()
    notes: tuple[DraftFinding, ...] = ()
    """What does not fail the draft, such as a doubtful claim."""
    waived: tuple[DraftFinding, ...] = ()
    claims: tuple[DraftClaim, ...] = ()
    standings: tuple[str, ...] = ()
    """The count of each, and what settled it, in words."""
    checker: str = ""
    checks_run: tuple[str, ...] = ()
    checks_not_run: tuple[NotChecked, ...] = ()

    def by_level(self) -> Iterator[tuple[str, DraftFinding]]:
        yield from (("error", finding) for finding in self.findings)
        yield from (("note", finding) for finding in self.notes)


def sarif(reports: Sequence[DraftReport]) -> dict[str, Any]:
    """SARIF 2.1.0. A waived finding is left out, since GitHub would open an alert for it."""
    results = [
        {
            "ruleId": finding.check,
            "level": level,
            "message": {"text": _told(finding).replace("{", "{{").replace("}", "}}")},
            "locations": [
                {
                    "physicalLocation": {
                        "artifactLocation": {"uri": _uri(report.file)},
                        "region": {"startLine": finding.line},
                    }
                }
            ],
        }
        for report in reports
        for level, finding in report.by_level()
    ]
    checks = sorted({finding.check for report in reports for _, finding in report.by_level()})
    rules = [_rule(check) for check in checks]
    driver = {"name": "Copydesk", "version": version("copydesk"), "rules": rules}
    skipped = dict.fromkeys(one.reason for report in reports for one in report.checks_not_run)
    notices = [{"level": "note", "message": {"text": f"Not checked: {why}"}} for why in skipped]
    invocation = {"executionSuccessful": True, "toolExecutionNotifications": notices}
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "invocations": [invocation], "results": results}],
    }


def _rule(check: str) -> dict[str, Any]:
    """With the three texts that GitHub requires."""
    title = {"text": f"Copydesk check: {check}"}
    remedy = f"Mend the draft, or waive the line with <!-- copydesk-ignore[{check}]: REASON -->."
    return {
        "id": check,
        "shortDescription": title,
        "fullDescription": title,
        "help": {"text": remedy},
    }


def annotations(report: DraftReport) -> Iterator[str]:
    """Workflow commands, with which GitHub Actions shows each finding on its line."""
    file = _escaped(_from_here(report.file).as_posix()).replace(":", "%3A").replace(",", "%2C")
    for level, finding in report.by_level():
        command = "error" if level == "error" else "notice"
        where = f"file={file},line={finding.line},title=Copydesk {finding.check}"
        yield f"::{command} {where}::{_escaped(_told(finding))}"


def _told(finding: DraftFinding) -> str:
    details = (f"{name.capitalize()}: {text}" for name, text in finding.details())
    return "\n".join((finding.message, *details))


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _from_here(file: str) -> Path:
    path = Path(os.path.abspath(file))  # noqa: PTH100 - resolve() would follow links.
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _uri(file: str) -> str:
    path = _from_here(file)
    return path.as_uri() if path.is_absolute() else quote(path.as_posix())
