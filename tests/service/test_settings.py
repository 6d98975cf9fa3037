import pytest

from langgraph_app.core.errors import BadSettings
from langgraph_app.service.settings import load_settings, settings_file
from langgraph_app.service.wiring import Wiring


def test_a_file_saved_by_notepad_is_read():
    settings_file().write_bytes(b"\xef\xbb\xbf[budgets.run]\r\ntokens = 5\r\n")
    assert load_settings().budgets.run.tokens == 5


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (b"[budget]\n", "budget"),
        (b"[service]\nconcurrency = 0\n", "service.concurrency"),
        (b"[service\n", "line 1"),
        ("[service]\n".encode("utf-16"), "UTF-8"),
        (b'catalog = "nowhere"\n', "nowhere"),
    ],
)
def test_a_mistake_is_named(content, named):
    settings_file().write_bytes(content)
    with pytest.raises(BadSettings, match=named):
        load_settings()


def test_the_catalog_is_found_beside_the_file_unless_the_environment_says(monkeypatch, tmp_path):
    assert load_settings().catalog is None
    (beside := settings_file().parent / "catalog").mkdir()
    assert load_settings().catalog == beside
    monkeypatch.setenv("COPYDESK_CATALOG", str(tmp_path))
    assert load_settings().catalog == tmp_path


@pytest.mark.parametrize(
    ("name", "meant"), [("writter", "writer"), ("SEO", "seo"), ("quality-gate", "quality_gate")]
)
def test_a_budget_for_a_misspelt_stage_is_refused_and_not_ignored(name, meant, simulator):
    def check(stages):
        settings_file().write_text("".join(f"[budgets.stages.{s}]\ncalls = 1\n" for s in stages))
        Wiring(load_settings()).check_models("standard")

    check([meant, "judge", "image_helper", "design", "summarize"])
    with pytest.raises(BadSettings, match=f"Did you mean {meant}"):
        check([name])
