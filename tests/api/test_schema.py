"""schemathesis, against a real `copydesk serve` that has a published run and a waiting review."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import httpx

from langgraph_app.service.settings import settings_file

# With no URL to fetch and no search to turn on, nothing generated can reach another host.
SETTINGS = """
[research]
max_urls = 0
[service]
writes_per_minute = 100000
reads_per_minute = 100000
"""
HOOKS = """
import schemathesis

@schemathesis.hook
def before_call(context, case, **_):
    if isinstance(case.body, dict):
        case.body.pop("search", None)
        for field in ("sources", "required_sources"):
            if "://" in str(case.body.get(field)):
                del case.body[field]
"""


def test_no_request_gets_a_500(start_command, run_command, database_url, simulator, tmp_path):
    settings_file().write_text(SETTINGS)
    for tier in ("standard", "premium"):
        run_command("write", "Rooftop bees", "--words", 100, "--tier", tier, "--run-id", tier)
    key = run_command("keys", "create", "--role", "admin").stdout.strip()
    with (tmp_path / "log").open("w") as log:
        server = start_command("serve", "--port", 0, stderr=log)
    url = server.stdout.readline().split()[2]
    (tmp_path / "hooks.py").write_text(HOOKS)
    (tmp_path / "schemathesis.toml").write_text(
        'hooks = "hooks"\n'
        '[dictionaries.runs]\nvalues = ["standard", "premium"]\n'
        '[parameters]\n"path.run_id" = { dictionary = "runs", probability = 0.6 }\n'
    )
    checks = "not_a_server_error,response_schema_conformance,status_code_conformance"
    done = subprocess.run(
        [
            *(Path(sys.executable).with_name("schemathesis"), "run", f"{url}/openapi.json"),
            *("--url", url, "--header", f"Authorization: Bearer {key}", "--checks", checks),
            *("--phases", "coverage,fuzzing", "--max-examples", "25", "--seed", "1"),
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr
    assert httpx.get(f"{url}/ready", trust_env=False).is_success
    server.send_signal(signal.SIGTERM)
    server.wait(60)
    logged = [json.loads(line) for line in (tmp_path / "log").read_text().splitlines()]
    assert (server.returncode, [entry for entry in logged if "traceback" in entry]) == (0, [])
