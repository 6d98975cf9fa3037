import re
import subprocess

import httpx


def test_serve_prints_a_link_that_signs_in_and_logs_no_secret(
    database_url, simulator, start_command, run_command
):
    key = run_command("keys", "create", "--role", "writer").stdout.strip()
    server = start_command("serve", "--port", "0", "--no-worker", stderr=subprocess.PIPE)
    printed = next(line for line in server.stdout if "/desk/" in line)
    link, url, secret = re.search(r"((http://127.0.0.1:\d+)\S+=(\S+))", printed).groups()

    with httpx.Client(follow_redirects=True) as browser:
        assert browser.get(url).url.path == "/desk/sign-in"
        landed = browser.get(link)
        assert str(landed.url) == f"{url}/desk/" and "Library" in landed.text
        assert "Writer in default" in browser.post(f"{url}/desk/sign-in", data={"key": key}).text
        secrets = (secret, key, *browser.cookies.values())

    server.terminate()
    logged = "".join(server.communicate(timeout=60))
    assert not any(each in logged for each in secrets)
