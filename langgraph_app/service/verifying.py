"""Checks an exported article against its assurance record, offline."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path

from pydantic import ValidationError

from langgraph_app.checks.claims import check_claim
from langgraph_app.checks.code import check_code
from langgraph_app.checks.gate import run_gate
from langgraph_app.checks.grounds import Grounds
from langgraph_app.core.article import Article
from langgraph_app.core.errors import BadInput, explain
from langgraph_app.core.findings import Claim
from langgraph_app.core.record import AssuranceRecord, Publication
from langgraph_app.core.trail import route_of
from langgraph_app.core.types import Tier, Value, one_line
from langgraph_app.delivery.edition import Altered, images_of
from langgraph_app.delivery.exports import RECORD_FILE, export

SCHEMA_FILE = Path(__file__).parents[1] / "schemas" / "assurance-v1.json"
MAX_BYTES = 100_000_000


class Problem(Value):
    check: str
    """`schema`, `hash`, `record`, `claims`, `files`, or the name of a check of the gate."""
    message: str
    text: str = ""


class Verification(Value):
    verified: bool
    file: str = ""
    text_sha256: str = ""
    claims: int = 0
    problems: tuple[Problem, ...] = ()
    not_compared: tuple[str, ...] = ()
    """Exports in the folder whose bytes depend on the machine that made them."""


def record_schema() -> str:
    schema = AssuranceRecord.model_json_schema()
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(dialect | schema, indent=1, ensure_ascii=False, sort_keys=True) + "\n"


def verify(folder: Path) -> Verification:
    """Raises `BadInput` only if there is no record to go by."""
    data = _read(folder / RECORD_FILE)
    if data is None:
        raise BadInput(
            f"There is no readable {RECORD_FILE} in {folder}.",
            remedy="Name the folder that `write` or `export` filled.",
        )
    try:
        record = AssuranceRecord.model_validate_json(data)
    except ValidationError as error:
        message = f"{RECORD_FILE} does not fit the schema of this version: {explain(error)[:600]}."
        return Verification(verified=False, problems=(Problem(check="schema", message=message),))
    problems = (*_check_files(folder, record), *_check_account(record), *_check_quotes(record))
    return Verification(
        verified=not problems,
        file=record.file,
        text_sha256=record.text_sha256,
        claims=len(record.claims),
        problems=problems,
        not_compared=tuple(n for n in ("article.docx", "article.pdf") if (folder / n).exists()),
    )


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes() if path.is_file() and path.stat().st_size <= MAX_BYTES else None
    except OSError:
        return None


def _check_files(folder: Path, record: AssuranceRecord) -> Iterator[Problem]:
    # A record may come from anyone, and must not send us outside its folder.
    data = _read(folder / record.file) if Path(record.file).name == record.file else None
    if data is None:
        yield Problem(check="files", message=f"{one_line(record.file)} is not in the folder.")
    elif hashlib.sha256(data).hexdigest() != record.text_sha256:
        message = f"{one_line(record.file)} was changed: its hash is not the one in the record."
        yield Problem(check="hash", message=message)
    elif record.article is None:
        yield from _check_against_the_brief(record)
    else:
        publication = Publication(text=data.decode(errors="replace"), record=record)
        problems = list(_run_the_gate(publication, record.article))
        yield from problems or _check_exports(folder, publication, record.article)


def _run_the_gate(publication: Publication, article: Article) -> Iterator[Problem]:
    record = publication.record
    known = {source.id for source in record.sources}
    if record.rules is None or any(passage.source not in known for passage in record.passages):
        yield Problem(check="record", message="The record lacks its rules or one of its sources.")
        return
    grounds = Grounds.of_record(record, record.rules)
    report = run_gate(publication.text, article, record.seo, grounds, check_code(article.document))
    for finding in report.blocking:
        yield Problem(check=finding.check, message=finding.message, text=finding.text)
    if report.words != record.words:
        yield Problem(check="record", message="The record's word count is not the article's.")
    recorded = {_outcome(claim) for claim in record.claims}
    for claim in report.claims:
        if _outcome(claim) not in recorded:
            message = f"Checked again, this is {claim.verdict}, which the record does not say."
            yield Problem(check="claims", message=message, text=claim.text)
    found = {(claim.text, claim.place) for claim in report.claims}
    said = {(sentence.text, place) for place, _, sentence in article.document.walk()} | found
    for claim in record.claims:
        if (claim.text, claim.place) not in said:
            message = "The record has a claim that the article does not make."
            yield Problem(check="claims", message=message, text=claim.text)


def _outcome(claim: Claim) -> tuple[object, ...]:
    return claim.text, claim.part, claim.place, claim.verdict, claim.settled_by, claim.vouched_by


def _check_against_the_brief(record: AssuranceRecord) -> Iterator[Problem]:
    """For a piece with no structure, such as a landing page."""
    if record.file == "article.md":
        yield Problem(check="record", message="The record lacks the article's structure.")
        return
    language = record.rules.language if record.rules else "en"
    for claim in record.claims:
        check = check_claim(claim.text, record.stated, language=language)
        if check.verdict == "unsupported" and not claim.vouched_by:
            yield Problem(check="claims", message=" ".join(check.reasons), text=claim.text)


def _check_exports(folder: Path, publication: Publication, article: Article) -> Iterator[Problem]:
    try:
        images = images_of(article)
    except (Altered, ValueError):
        yield Problem(check="record", message="A figure in the record is not a plain PNG file.")
        return
    for name, pixels in images.items():
        if _read(folder / name) != pixels:
            yield Problem(check="files", message=f"The figure {name} is missing or was changed.")
    page = _read(folder / "article.html")
    if page and all(page != export(publication, "html", quotes=q) for q in (False, True)):
        message = "article.html was changed, or exported by another version. Export it again."
        yield Problem(check="files", message=message)


def _check_account(record: AssuranceRecord) -> Iterator[Problem]:
    """Whether the record's summary of the run agrees with its own details."""
    approvals = [d for d in record.decisions[-1:] if d.action == "approve"]
    approver = next((d.reviewer for d in approvals if d.text_sha256 == record.text_sha256), None)
    calls = [call for stage in record.stages for call in stage.calls if call.kind == "model"]
    must_be_approved = record.tier == Tier.PREMIUM and record.article is not None
    agrees = {
        "approver": record.approver == approver and bool(approver or not must_be_approved),
        "route": record.route == (*route_of(record.stages), "publisher"),
        "list of models": set(record.models) == {call.target for call in calls},
        "list of repairs": record.repairs == tuple(r for s in record.stages for r in s.repairs),
    }
    for name in (name for name, fits in agrees.items() if not fits):
        yield Problem(check="record", message=f"The record's {name} does not fit the rest of it.")


def _check_quotes(record: AssuranceRecord) -> Iterator[Problem]:
    passages = {passage.id: passage for passage in record.passages}
    for claim in (claim for claim in record.claims if claim.passage is not None):
        passage = passages.get(claim.passage or 0)
        held = passage and one_line(claim.quote) in one_line(passage.as_evidence())
        if not (passage and held and passage.source == claim.source):
            message = "The quote that the record gives for this is not in its passage."
            yield Problem(check="claims", message=message, text=claim.text)
