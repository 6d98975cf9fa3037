import tempfile
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from langgraph_app.cli.output import check_folder, write_files


def contents(folder):
    return {str(p.relative_to(folder)): p.read_text() for p in folder.rglob("*") if p.is_file()}


def test_nothing_of_the_users_is_lost_and_no_stale_export_stays(tmp_path, capsys):
    before = {"article.md": "my edits", "article.pdf": "old", "notes.txt": "mine"}
    for name, text in before.items():
        (tmp_path / name).write_text(text)
    write_files(tmp_path, {"article.md": b"new"})
    assert "previous-1" in capsys.readouterr().err
    write_files(tmp_path, {"article.md": b"newer", "article.html": b"page"})
    write_files(tmp_path, {"article.md": b"newer"})
    assert contents(tmp_path) == {
        "article.md": "newer",
        "article.html": "page",
        "notes.txt": "mine",
        "previous-1/article.md": "my edits",
        "previous-1/article.pdf": "old",
        "previous-2/article.md": "new",
    }


NAMES = st.sampled_from(["article.md", "article.html", "assurance.json", "images/figure.png"])


@given(st.lists(st.dictionaries(NAMES, st.text("ab", max_size=2)), max_size=6))
def test_whatever_is_written_stays_somewhere_and_the_last_is_in_place(writes):
    with tempfile.TemporaryDirectory() as folder:
        for files in writes:
            write_files(Path(folder), {name: text.encode() for name, text in files.items()})
            assert files.items() <= contents(Path(folder)).items()
        kept = {(Path(name).name, text) for name, text in contents(Path(folder)).items()}
    assert kept == {(Path(name).name, text) for files in writes for name, text in files.items()}


def test_a_link_is_not_written_through(tmp_path):
    (tmp_path / "precious").write_text("keep")
    (tmp_path / "article.md").symlink_to(tmp_path / "precious")
    write_files(tmp_path, {"article.md": b"new"})
    assert (tmp_path / "precious").read_text() == "keep"


def test_checking_a_folder_does_not_make_it(tmp_path):
    check_folder(tmp_path / "a" / "b")
    assert list(tmp_path.iterdir()) == []
