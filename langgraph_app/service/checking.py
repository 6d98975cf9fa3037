"""`check`: holding anyone's draft to its sources, from Python, the CLI or the API."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path

from langgraph_app.audit.checker import Checker, Judge
from langgraph_app.audit.checker import CheckOptions as CheckOptions
from langgraph_app.audit.checker import check_draft as check_draft
from langgraph_app.audit.drafts import MAX_BYTES, EmptyDraft, drafts_in
from langgraph_app.audit.reports import DraftFinding
from langgraph_app.audit.reports import DraftReport as DraftReport
from langgraph_app.audit.sources import Sources as Sources
from langgraph_app.audit.sources import sources_in_memory as sources_in_memory
from langgraph_app.audit.sources import sources_on_disk as sources_on_disk
from langgraph_app.catalog.files import read_bytes
from langgraph_app.core.errors import BadInput
from langgraph_app.core.types import Tier, one_line
from langgraph_app.research.readers import check_size
from langgraph_app.service.wiring import Wiring


def check_uploaded(
    wiring: Wiring,
    name: str,
    draft: bytes,
    sources: Sequence[tuple[str, bytes]],
    options: CheckOptions,
) -> DraftReport:
    """For files sent to the server: they are parsed under limits, and not stored. It blocks."""
    from langgraph_app.research.uploads import Uploads

    files: dict[str, bytes] = {}
    for number, (file, data) in enumerate(sources, 1):
        check_size(file, len(data), wiring.settings.research.max_file_mb)
        files[f"{number}/{file}" if file in files else file] = data
    evidence = sources_in_memory(files, Uploads().read).without(name, draft)
    return check_draft(name, draft, evidence, wiring.catalog, options)


def check_paths(
    wiring: Wiring,
    paths: Sequence[Path],
    sources: Sequence[str],
    options: CheckOptions,
    ask_judge: bool,
    progress: Callable[[str], None],
) -> list[DraftReport]:
    """A report on each draft in `paths`, which are files or folders."""
    drafts, prefix = drafts_in(paths, sources), ""
    with _judge(wiring) if ask_judge else nullcontext() as judge:
        found = sources_on_disk(sources, wiring.settings.research)
        names = {document.source.name for document in found.documents}
        for draft in (draft for draft in drafts if draft.name in names):
            found = found.without(draft.name, read_bytes(draft, MAX_BYTES))
        checker = Checker(
            found, wiring.catalog, options, judge, lambda step: progress(prefix + step)
        )
        if len(paths) == 1 and not paths[0].is_dir():
            return [_check(checker, drafts[0])]
        reports = []
        for number, draft in enumerate(drafts, 1):
            prefix = f"[{number}/{len(drafts)}] {one_line(str(draft))}: "
            reports.append(_check_one_of_many(checker, draft))
        return reports


def _check(checker: Checker, draft: Path) -> DraftReport:
    return checker.check(str(draft), read_bytes(draft, MAX_BYTES), draft.parent)


def _check_one_of_many(checker: Checker, draft: Path) -> DraftReport:
    """A draft that cannot be read fails, and does not stop the others."""
    try:
        return _check(checker, draft)
    except EmptyDraft:
        note = DraftFinding(line=1, check="empty", message="This has no text to check.")
        return DraftReport(file=str(draft), passed=True, notes=(note,))
    except BadInput as error:
        finding = DraftFinding(line=1, check="unreadable", message=str(error))
        return DraftReport(file=str(draft), passed=False, findings=(finding,))


@contextmanager
def _judge(wiring: Wiring) -> Iterator[Judge]:
    from langgraph_app.audit.judge import judge_draft, require_a_judge

    services = wiring.services("check", Tier.STANDARD, {})
    require_a_judge(services)
    wiring.check_models(Tier.STANDARD)
    # One loop for all drafts, since the models' connections belong to it.
    with asyncio.Runner() as runner:
        yield lambda document, context: runner.run(judge_draft(document, context, services))
