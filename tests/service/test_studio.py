"""`langgraph dev` on our langgraph.json. It fails any run that makes a blocking call."""

import os
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path

import httpx
import pytest
from langgraph_sdk import get_sync_client

ROOT = Path(__file__).parents[2]
QUIET = {
    "LANGGRAPH_CLI_NO_ANALYTICS": "1",
    "LANGGRAPH_NO_VERSION_CHECK": "true",
    "LANGSMITH_TRACING": "false",
}


@pytest.fixture
def studio_url(simulator, tmp_path):
    program = Path(os.environ.get("STUDIO_VENV", ROOT / ".venv-studio"), "bin/langgraph")
    if not program.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Studio's server is not installed.")
    shutil.copy(ROOT / "langgraph.json", tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url, log = f"http://127.0.0.1:{port}", tmp_path / "studio.log"
    options = ("--no-browser", "--no-reload", "--host", "127.0.0.1", "--port", str(port))
    with (
        log.open("w") as output,
        subprocess.Popen(
            [program, "dev", *options],
            cwd=tmp_path,
            env=os.environ | QUIET,
            stdout=output,
            stderr=output,
            start_new_session=True,
        ) as server,
    ):
        try:
            deadline = time.monotonic() + 180
            while not _answers(url):
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield url
        finally:
            if server.poll() is None:
                os.killpg(server.pid, signal.SIGKILL)


def _answers(url):
    try:
        return httpx.get(f"{url}/ok", trust_env=False).is_success
    except httpx.TransportError:
        return False


def test_from_a_brief_through_the_interrupt_to_published(studio_url, hive_brief):
    client = get_sync_client(url=studio_url, api_key=None)
    (assistant,) = client.assistants.search(graph_id="article")
    form = client.assistants.get_schemas(assistant["assistant_id"])["input_schema"]
    assert list(form["properties"]) == ["brief"]
    assert form["$defs"]["Brief"]["required"] == ["topic"]

    thread = client.threads.create()["thread_id"]
    brief = hive_brief(tier="premium").model_dump(mode="json")
    paused = client.runs.wait(thread, "article", input={"brief": brief})
    assert client.threads.get(thread)["status"] == "interrupted"
    shown = paused["__interrupt__"][0]["value"]
    yes = {"action": "approve", "text_sha256": shown["text_sha256"], "reviewer": "Ada"}
    done = client.runs.wait(thread, "article", command={"resume": yes})
    assert done["publication"]["text"] == shown["text"]
    assert done["publication"]["record"]["approver"] == "Ada"
