import io
import json

import pytest
from PIL import Image

from langgraph_app.core.types import sha256


@pytest.fixture
def site(run_command, database_url, simulator, cycle_shop, tmp_path):
    result = run_command("page", cycle_shop, "--out", "site", "--run-id", "first", "--json")
    assert (result.exit_code, result.data["status"]) == (0, "published")
    return tmp_path / "site"


def page_in(folder):
    return json.loads((folder / "page.json").read_bytes())


def edit(folder, change):
    change(page := page_in(folder))
    (folder / "page.json").write_text(json.dumps(page))


def test_the_files_match_their_record_and_render_again_unchanged(site, run_command):
    html = (site / "index.html").read_text(encoding="utf-8")
    assert json.loads((site / "assurance.json").read_bytes())["text_sha256"] == sha256(html)
    assert run_command("page", site / "page.json").exit_code == 0
    assert (site / "index.html").read_text(encoding="utf-8") == html
    assert not (site / "previous-1").exists()


def test_a_hand_edit_is_rendered_and_the_old_page_kept(site, run_command, simulator):
    calls = simulator.totals["calls"]
    edit(site, lambda page: page["sections"][0].update(heading="Now 20% <off>", layout="bold"))
    assert run_command("page", site / "page.json").exit_code == 0
    assert "<h1>Now 20% &lt;off&gt;</h1>" in (site / "index.html").read_text(encoding="utf-8")
    assert (site / "previous-1" / "index.html").exists()
    assert simulator.totals["calls"] == calls


def test_a_bad_edit_is_named_and_changes_nothing(site, run_command):
    good, html = (site / "page.json").read_bytes(), (site / "index.html").read_bytes()
    for change, message in [
        (lambda p: p["theme"]["palette"].update(muted="#cccccc"), "muted on background"),
        (lambda p: p["theme"]["palette"].update(text="red;}"), "theme.palette.text"),
        (lambda p: p["theme"].update(emblem="bikee"), "Did you mean bike?"),
        (lambda p: p["sections"][0].update(headline="x"), "sections.0.headline"),
        (lambda p: p["sections"][0].update(href="javascript:go()"), "sections[0].href"),
        (lambda p: p["sections"][1].update(layout="menu"), "Choose among: cards, rows"),
        (lambda p: p["sections"].pop(), "No section has the id contact"),
        (lambda p: p["sections"][0].update(pictures=[{"file": "../a.png", "alt": "a"}]), "file"),
        (
            lambda p: p["sections"][0].update(pictures=[{"file": "assets/a.png", "alt": "a"}]),
            "a.png",
        ),
    ]:
        (site / "page.json").write_bytes(good)
        edit(site, change)
        result = run_command("page", site / "page.json")
        assert result.exit_code == 2 and message in result.stderr
        assert (site / "index.html").read_bytes() == html


def revise(run_command, parent, instruction, number):
    out = f"from-{parent}"
    arguments = ("--section", number, "--out", out, "--run-id", out, "--json")
    return run_command("revise", parent, instruction, *arguments).data


def test_a_revision_changes_one_section(site, run_command):
    done = revise(run_command, "first", "Make it warmer", 3)
    assert done["route"] == ["copy", "design", "assembly", "quality_gate", "publisher"]
    expected = page_in(site)
    expected["sections"][2]["heading"] = "A closer look"
    assert page_in(site.parent / "from-first") == expected


def test_a_revision_inherits_what_the_model_left_out(site, run_command, simulator):
    def without_an_unchanged_text(reply):
        del reply["items"][0]["text"]
        return reply

    simulator.script.on("page_copy", change=without_an_unchanged_text)
    revise(run_command, "first", "Change the heading", 2)
    revised = site.parent / "from-first"
    assert page_in(revised)["sections"][1]["items"][0]["text"].startswith("We offer punctures")
    repairs = json.loads((revised / "assurance.json").read_bytes())["repairs"]
    assert [repair["action"] for repair in repairs] == ["inherit"]


def test_a_price_changes_only_on_the_owners_word(site, run_command, simulator):
    def dearer(reply):
        if "items" in reply:
            reply["items"][1]["price"] = "£70"
        return reply

    simulator.script.on("page_copy", change=dearer, times=1)
    done = revise(run_command, "first", "A full service now costs £70.", 4)
    assert done["status"] == "published"
    assert revise(run_command, "from-first", "Make it warmer", 3)["status"] == "published"
    assert page_in(site.parent / "from-from-first")["sections"][3]["items"][1]["price"] == "£70"


def test_a_new_phone_number_is_linked(site, run_command, simulator):
    def moved(reply):
        reply["items"][0]["text"] = "01632 960777"
        return reply

    simulator.script.on("page_copy", change=moved, times=1)
    revise(run_command, "first", "Our number is now 01632 960777", 6)
    html = (site.parent / "from-first" / "index.html").read_text(encoding="utf-8")
    assert 'href="tel:01632960777"' in html and "960123" not in html


def test_a_page_can_be_verified_and_replayed(site, run_command):
    assert run_command("verify", site).exit_code == 0
    assert run_command("replay", "first").exit_code == 0
    (site / "index.html").write_text("<p>Changed</p>")
    assert run_command("verify", site).exit_code == 1


def test_a_failed_run_leaves_no_page(run_command, database_url, simulator, cycle_shop, tmp_path):
    simulator.script.fault("refusal", "page_copy", times=None)
    result = run_command("page", cycle_shop, "--out", "site", "--json")
    assert (result.exit_code, result.data["error"]["stage"]) == (1, "copy")
    assert not (tmp_path / "site").exists()


def test_an_image_is_turned_shrunk_and_stripped(
    run_command, database_url, simulator, photograph, tmp_path
):
    exif = Image.Exif()
    exif[0x0112], exif[0x013B] = 6, "A Photographer"
    (tmp_path / "IMG_1.JPG").write_bytes(photograph((3200, 2000), exif=exif))
    (tmp_path / "about.txt").write_text("Acme is a map shop.", encoding="utf-16")
    assert (
        run_command("page", "about.txt", "--image", "IMG_1.JPG=Maps", "--out", "s").exit_code == 0
    )
    (picture,) = page_in(tmp_path / "s")["sections"][0]["pictures"]
    data = (tmp_path / "s" / picture["file"]).read_bytes()
    assert (picture["alt"], Image.open(io.BytesIO(data)).size) == ("Maps", (1000, 1600))
    assert b"Photographer" not in data


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["  "], "description"),
        (["missing.txt"], "missing.txt cannot be read"),
        (["missing.json"], "missing.json cannot be read"),
        (["A shop.", "--image", "fake.png"], "not an image"),
        (["A shop.", "--allow-domain", "https://cdn.example/"], "domain"),
    ],
)
def test_bad_input_is_named(run_command, tmp_path, arguments, message):
    (tmp_path / "fake.png").write_text("<svg/>")
    result = run_command("page", *arguments)
    assert result.exit_code == 2 and message in result.stderr
