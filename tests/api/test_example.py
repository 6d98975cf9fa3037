from fastapi.testclient import TestClient

from examples.fastapi_app import app


def test_a_review_outlasts_a_restart_of_the_users_own_app(
    empty_database_url, simulator, monkeypatch, caplog
):
    monkeypatch.setenv("DATABASE_URL", empty_database_url)
    with TestClient(app) as client:
        paused = client.post("/articles", json={"topic": "Tidy desks", "tier": "premium"}).json()
    shown = paused["review"]
    decision = {"action": "approve", "text_sha256": shown["text_sha256"], "reviewer": "Ada"}
    with TestClient(app) as client:
        path = f"/articles/{paused['id']}/review"
        assert client.post(path, json=decision).json()["text"] == shown["text"]
        assert client.post(path, json=decision).status_code == 409
    assert "unregistered" not in caplog.text
