"""What the docs and examples of 0.1.0 show can still be imported from where they show it."""

from importlib.resources import files
from pkgutil import resolve_name

import pytest

NAMES = {
    "": """
        Ask Brief Budget Contract ContractState CopydeskError EnrichedContentState Fault Prompt Tool
        add_stage check_claim check_contracts configured_services get_compiled_graph
        run_with_contract stage write_stage_output
    """,
    ".api.app": "create_app",
    ".core.errors": "CopydeskError",
    ".core.review": "Decision",
    ".core.types": "Tier",
    ".delivery.exports": "export files_of",
    ".prompts.lint": "main",
    ".service.checking": "check_draft",
    ".service.page_studio": "graph",
    ".service.page_wiring": "get_page_graph",
    ".service.studio": "graph",
    ".testing.cases": "assert_replays",
    ".testing.fakes": "scripted_services",
    ".testing.simulator": "Simulator",
    ".web.app": "mount_desk",
}


@pytest.mark.parametrize("module", NAMES)
def test_a_documented_name_still_imports(module):
    for name in NAMES[module].split():
        assert resolve_name(f"langgraph_app{module}:{name}") is not None


def test_the_documented_schema_still_ships():
    assert files("langgraph_app").joinpath("schemas/assurance-v1.json").is_file()
