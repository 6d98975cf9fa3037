import pytest

from langgraph_app.article.document import Block, Document, Place, Section
from langgraph_app.checks.code import check_code


def findings(language, code):
    block = Block(kind="code", language=language, code=code)
    return check_code(Document(sections=(Section(blocks=(block,)),)))


@pytest.mark.parametrize(
    ("language", "good", "bad"),
    [
        ("Python", "    await fetch('\\d')\n    return 1", "def f(:"),
        ("python", ">>> 1 + 1\n2", ">>> 1 +\n2"),
        ("python", "%pip install bees\n!ls\nimport bees", "x = " + "(" * 5000),
        ("json", '{"a": [1]}', '{"a": [1,]}'),
        ("jsonl", '{"a": 1}\n{"a": 2}', '{"a": 1}\n{'),
        ("yaml", "a: !Ref b\n---\nc: 1", "a: b: c"),
        ("toml", "[a]\nb = 1", "[a\nb = 1"),
        ("xml", "<a/><b>c</b>", "<a><b></a>"),
    ],
    ids=lambda value: value[:12],
)
def test_syntax_is_checked(language, good, bad):
    assert findings(language, good) == []
    (finding,) = findings(language, bad)
    assert (finding.check, finding.blocking) == ("code_syntax", True)
    assert finding.place == Place(section=0, block=0)


def test_code_is_never_run(tmp_path):
    mark = tmp_path / "ran"
    assert findings("python", f"open({str(mark)!r}, 'w')") == []
    assert findings("yaml", f"!!python/object/apply:open [{mark}, w]") == []
    assert not mark.exists()


@pytest.mark.parametrize("language", ["cobol", ""])
def test_code_that_cannot_be_parsed_is_reported_without_blocking(language):
    (finding,) = findings(language, "MOVE A TO B.")
    assert (finding.check, finding.blocking) == ("code_not_parsed", False)


def test_plain_output_is_not_code():
    assert findings("text", "def f(:") == []
