import os
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = [
    f"tests.fixtures.{path.stem}"
    for path in sorted((Path(__file__).parent / "fixtures").glob("[a-z]*.py"))
]

_SETTINGS = "COPYDESK OPENAI ANTHROPIC AZURE AWS GOOGLE GEMINI OLLAMA LANGSMITH TAVILY".split()

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_sessionstart(session):
    """The entailment and search models are downloaded once, before any test is set offline."""
    if not hasattr(session.config, "workerinput"):
        from langgraph_app.models.entailment import converted
        from langgraph_app.research.search import similarities

        converted()
        similarities("ready", [])


@pytest.fixture(autouse=True)
def isolated_environment(monkeypatch, tmp_path_factory):
    """No test sees the developer's settings or keys, or downloads a model by accident."""
    for name in list(os.environ):
        if name.partition("_")[0] in _SETTINGS:
            monkeypatch.delenv(name)
    monkeypatch.setenv("COPYDESK_HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
