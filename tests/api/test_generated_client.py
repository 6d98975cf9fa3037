"""The OpenAPI document, as a client generator reads it."""

import os
import subprocess
from pathlib import Path

import pytest
from jsonschema_rs import Draft202012Validator

from langgraph_app import Event
from langgraph_app.api.app import create_app
from langgraph_app.service import runs

ROOT = Path(__file__).parents[2]
SCHEMAS = """
    Article AssuranceRecord AuditEntry Block Body_add_file Body_check Body_prepare_page_image
    Body_upload_file Call Claim CollectionInfo Computation Coverage Custom Decision
    DecisionRequest Deletion Document DocumentImage DocumentSection DraftClaim DraftFinding
    DraftReport DraftTextEvent EditRequest ErrorReply Event Failure Finding ForbiddenClaim Health
    Item Judgement Key KeyRequest Listed ListedTemplate Listing Manuscript Mark NewKey NotChecked
    Note NoteEvent Outcome Page PageEditRequest PageRequest PageSection Palette Passage Picture
    Place PlanEvent PreferredTerm Query Receipt Reference Release ReleaseRequest Removal Rendering
    Repair Report Research Review ReviewRequest Revision RevisionRequest Rules Run RunDetails
    RunRequest RunsPage SectionEdit SectionFinishedEvent SectionStartedEvent Sentence Seo
    Signature Slot Source SourceUse StageFailedEvent StageFinishedEvent StageRecord
    StageStartedEvent StageStatistics StandingCount StateImage StatusEvent Target Theme Tier
    Update Upload Usage Vouch WaitingReview Withheld
"""


async def test_schemas_keep_the_names_that_clients_were_generated_with(service):
    """After renaming a class, give its old name in `_SCHEMA_NAMES` of api/app.py."""
    schemas = create_app(service).openapi()["components"]["schemas"]
    assert not set(SCHEMAS.split()) - schemas.keys()
    assert not [name for name in schemas if "__" in name], "Two classes share a name."


async def test_every_event_fits_the_tagged_union(service, operator, simulator, write_run):
    components = create_app(service).openapi()["components"]
    schemas = components["schemas"]
    assert len({schema["title"] for schema in schemas.values()}) == len(schemas)
    kinds = set(schemas["Event"]["discriminator"]["mapping"])
    assert kinds == {each.model_fields["kind"].default for each in Event.__subclasses__()}
    union = Draft202012Validator({"$ref": "#/components/schemas/Event", "components": components})
    simulator.script.fault("quota", "planner")
    for run in (await write_run(), await write_run()):
        async for _, event in runs.events(service, operator, run.run_id, 0):
            union.validate(event.model_dump(mode="json"))
            kinds.discard(event.kind)
    assert kinds <= {"note", "draft_text"}
    assert not union.is_valid({"kind": "stage_finished", "record": None})


def test_a_generated_client_drives_a_run_from_upload_to_export(
    start_command, run_command, database_url, simulator, hive_notes, tmp_path
):
    programs = Path(os.environ.get("CLIENT_VENV", ROOT / ".venv-client"), "bin")
    if not programs.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("The generator is not installed.")
    key = run_command("keys", "create", "--role", "reviewer", "--name", "Ada").stdout.strip()
    with (tmp_path / "log").open("w") as log:
        url = start_command("serve", "--port", 0, stderr=log).stdout.readline().split()[2]

    def run(program, *arguments):
        given = {"PATH": str(programs), "PYTHONPATH": ".", "COPYDESK_KEY": key}
        command = [programs / program, *arguments]
        done = subprocess.run(command, cwd=tmp_path, env=given, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    run(
        *("openapi-python-client", "generate", "--url", f"{url}/openapi.json", "--meta", "none"),
        *("--output-path", "copydesk_client", "--fail-on-warning"),
    )
    done = run("python", ROOT / "examples/generated_client.py", url, hive_notes, "Rooftop bees")
    assert "writer: 2 call(s)" in done.stderr
    assert "WEB-12: published, approved by Ada" in done.stderr
    (made,) = run_command("runs", "--json").data["runs"]
    run_command("export", made["run_id"], "--out", "out")
    assert done.stdout == (tmp_path / "out/article.md").read_text()
