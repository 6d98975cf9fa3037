"""Checks an exported article against its assurance record, offline and with no model.

Only what is exact can fail it, so that a better checker never fails an untouched article.
"""

import hashlib
import json
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from langgraph_app.article.markdown import render
from langgraph_app.article.outputs import Article
from langgraph_app.article.record import AssuranceRecord, Publication, models_of, standings_of
from langgraph_app.audit.keys import existing_key, is_signed, public_key
from langgraph_app.checks.context import CheckContext, Subject
from langgraph_app.checks.gate import checks_named, run_checks
from langgraph_app.checks.support import certain_objections
from langgraph_app.checks.text import locate
from langgraph_app.core.errors import BadInput, explain
from langgraph_app.core.trail import route_of
from langgraph_app.core.types import Tier, Value, one_line
from langgraph_app.delivery.exports import RECORD_FILE, export
from langgraph_app.delivery.exports.published import Altered, images_of

SCHEMA_FILE = Path(__file__).parents[1] / "schemas" / "assurance-v2.json"
MAX_BYTES = 100_000_000


class Problem(Value):
    check: str
    """`schema`, `signature`, `hash`, `rendering`, `citations`, `record`, `claims` or `files`."""
    message: str
    text: str = ""


class Verification(Value):
    verified: bool
    """Whether there is no problem. Only `trusted` rules out a forgery."""
    signed_by: str | None = None
    """The public key whose signature holds. None for an unsigned record."""
    trusted: bool = False
    """Whether that key is one of those required or, if none was, this installation's."""
    file: str = ""
    text_sha256: str = ""
    claims: int = 0
    checker: str = ""
    approver: str | None = None
    problems: tuple[Problem, ...] = ()
    notes: tuple[Problem, ...] = ()
    """What this version's checker would object to. It fails nothing."""
    not_compared: tuple[str, ...] = ()
    """Exports in the folder whose bytes depend on the machine that made them."""


def record_schema() -> str:
    schema = AssuranceRecord.model_json_schema()
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(dialect | schema, indent=1, ensure_ascii=False, sort_keys=True) + "\n"


def verify(folder: Path, keys: Collection[str] = ()) -> Verification:
    """With `keys`, one of them must have signed. Raises `BadInput` if there is no record."""
    required = {public_key(key) for key in keys}
    data = _read(folder / RECORD_FILE)
    if data is None:
        raise BadInput(
            f"There is no readable {RECORD_FILE} in {folder}.",
            remedy="Name the folder that `write` or `export` filled.",
        )
    try:
        record = AssuranceRecord.model_validate_json(data)
        fields = json.loads(data, object_pairs_hook=_without_repeats)
    except ValueError as error:
        why = explain(error) if isinstance(error, ValidationError) else str(error)
        message = f"{RECORD_FILE} does not fit the schema of this version: {why[:600]}."
        return Verification(verified=False, problems=(Problem(check="schema", message=message),))
    signature = record.signature
    signer = signature.key if signature and is_signed(fields, signature) else None
    problems = (
        *_check_signer(record, signer, required),
        *_check_files(folder, record),
        *_check_account(record),
        *_check_claims(record),
    )
    return Verification(
        verified=not problems,
        signed_by=signer,
        trusted=signer is not None and signer in (required or _own_keys()),
        file=record.file,
        text_sha256=record.text_sha256,
        claims=len(record.claims),
        checker=record.checker,
        approver=record.approver,
        problems=problems,
        notes=() if problems else tuple(_objections_today(record)),
        not_compared=tuple(n for n in ("article.docx", "article.pdf") if (folder / n).exists()),
    )


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Refuses a repeated JSON key: a person might read one value while the other is signed."""
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise ValueError("a field is given twice")
    return fields


def _own_keys() -> set[str]:
    return {key.public} if (key := existing_key()) else set()


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes() if path.is_file() and path.stat().st_size <= MAX_BYTES else None
    except OSError:
        return None


def _check_signer(
    record: AssuranceRecord, signer: str | None, required: set[str]
) -> Iterator[Problem]:
    if record.signature and signer is None:
        yield Problem(check="signature", message="The record was changed after it was signed.")
    elif required and signer not in required:
        state = f"signed by another key, {signer}" if signer else "unsigned"
        yield Problem(check="signature", message=f"The record is {state}.")


def _check_files(folder: Path, record: AssuranceRecord) -> Iterator[Problem]:
    # A record may come from anyone, and must not send us outside its folder.
    data = _read(folder / record.file) if Path(record.file).name == record.file else None
    if data is None:
        yield Problem(check="files", message=f"{one_line(record.file)} is not in the folder.")
    elif hashlib.sha256(data).hexdigest() != record.text_sha256:
        message = f"{one_line(record.file)} was changed: its hash is not the one in the record."
        yield Problem(check="hash", message=message)
    elif record.article:
        publication = Publication(text=data.decode(errors="replace"), record=record)
        problems = list(_check_article(publication, record.article))
        yield from problems or _check_exports(folder, publication, record.article)
    elif record.file == "article.md":
        yield Problem(check="record", message="The record lacks the article's structure.")


def _check_article(publication: Publication, article: Article) -> Iterator[Problem]:
    record = publication.record
    known = {source.id for source in record.sources}
    if record.rules is None or any(passage.source not in known for passage in record.passages):
        yield Problem(check="record", message="The record lacks its rules or one of its sources.")
        return
    if render(article, record.seo) != publication.text:
        yield Problem(check="rendering", message="The record's structure gives another text.")
    subject = Subject(article, CheckContext.of_record(record, record.rules), record.seo)
    for finding in run_checks(checks_named("citations"), subject).findings:
        yield Problem(check=finding.check, message=finding.message, text=finding.text)
    if article.document.words != record.words:
        yield Problem(check="record", message="The record's word count is not the article's.")
    yield from _check_places(record, article)


def _check_places(record: AssuranceRecord, article: Article) -> Iterator[Problem]:
    """Version 1 has a claim for each cited sentence, and version 2 for every one."""
    sentences = {(s.text, place): s for place, _, s in article.document.walk()}
    claimed = {(c.text, c.place) for c in record.claims if c.place and c.place.sentence is not None}
    for text, _ in claimed - sentences.keys():
        message = "The record has a claim that the article does not make."
        yield Problem(check="claims", message=message, text=text)
    for key, sentence in sentences.items():
        if key not in claimed and (sentence.passages or record.standings):
            message = "The record does not say how this stands."
            yield Problem(check="claims", message=message, text=sentence.text)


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
    must_be_approved = record.tier == Tier.PREMIUM and record.article is not None
    queries = {passage.id: passage.query for passage in record.passages}
    agrees = {
        "approver": record.approver == approver and bool(approver or not must_be_approved),
        "route": record.route == (*route_of(record.stages), "publisher"),
        "list of models": set(record.models) == set(models_of(record.stages)),
        "list of repairs": record.repairs == tuple(r for s in record.stages for r in s.repairs),
        "count of standings": record.standings == standings_of(record.claims),
        # The result of a query that the text does not cite is not among the passages.
        "list of queries": all(queries.get(c.passage, c.sql) == c.sql for c in record.computations),
    }
    for name in (name for name, fits in agrees.items() if not fits):
        yield Problem(check="record", message=f"The record's {name} does not fit the rest of it.")


def _check_claims(record: AssuranceRecord) -> Iterator[Problem]:
    passages = {passage.id: passage for passage in record.passages}
    cards = {source.id: source.card for source in record.sources}
    vouches = {(vouch.text, vouch.reviewer) for vouch in record.vouches}
    for claim in record.claims:
        vouched = claim.settled_by == "reviewer" or claim.vouched_by
        if vouched and (claim.text, claim.vouched_by) not in vouches:
            yield Problem(check="claims", message="No reviewer vouched for this.", text=claim.text)
        if claim.passage is None:
            continue
        passage = passages.get(claim.passage)
        if passage and passage.source == claim.source:
            evidence = (cards.get(passage.source, ""), passage.speaker, passage.as_evidence())
            if _holds("\n".join(evidence), claim.quote):
                continue
        message = "The quote that the record gives for this is not in its passage."
        yield Problem(check="claims", message=message, text=claim.text)


def _holds(evidence: str, quote: str) -> bool:
    return one_line(quote) in one_line(evidence) or locate(quote, evidence) is not None


def _objections_today(record: AssuranceRecord) -> Iterator[Problem]:
    if record.article and record.rules:
        context = CheckContext.of_record(record, record.rules)
        for finding in certain_objections(record.article.document, context, record.seo):
            yield Problem(check=finding.check, message=finding.message, text=finding.text)
