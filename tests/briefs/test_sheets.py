import csv
import io
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from langgraph_app.article.brief import Brief
from langgraph_app.briefs.sheets import read_sheet
from langgraph_app.core.errors import BadInput

BRIEFS = [
    Brief(topic="Café bees, and wasps", words=1200, tier="quick", keywords=("hive", "queen")),
    Brief(topic="Honey at €5", words=300),
]
TABLE = [
    ["topic", "words", "tier", "keywords"],
    ["Café bees, and wasps", 1200, "quick", "hive, queen"],
    ["Honey at €5", 300, None, None],
]


def as_csv(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def as_xlsx(*sheets, merge=None):
    book, data = Workbook(), io.BytesIO()
    for number, rows in enumerate(sheets):
        page = book.create_sheet(f"Plan {number}")
        for row in rows:
            page.append(row)
        if merge:
            page.merge_cells(merge)
    book.save(data)
    return data.getvalue()


@pytest.fixture
def read(tmp_path):
    def save_and_read(content, name="b.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_sheet(path, **options)

    return save_and_read


UNTIDY = [
    [None, "Title", "Spring plan"],
    [],
    [None, " Topic *", "Word count (approx.)", "TIER", "Keyword 1", "Keyword 2", "Owner"],
    [None, "Café bees, and wasps ", "1,200", "Quick", "hive", "queen", "Kim"],
    [None, None, " "],
    [None, "Honey at €5", 300.0],
    [None, "Total", 1500],
]
SAVED = {
    "clean.csv": as_csv(TABLE),
    "semicolons.CSV": as_csv(TABLE, ";").encode("cp1252"),
    "hinted.csv": ("sep=;\r\n" + as_csv(TABLE, ";")).encode("utf-8-sig"),
    "unicode.txt": as_csv(TABLE, "\t").encode("utf-16"),
    "mac.csv": as_csv(TABLE).replace("\r\n", "\r"),
    "joined.csv": as_csv([*TABLE[:2], TABLE[0], TABLE[2]]),
    "untidy.csv": as_csv(UNTIDY),
    "clean.xlsx": as_xlsx(TABLE),
    "untidy.xlsx": as_xlsx([["Read me first"]], UNTIDY),
    "lines.jsonl": "\r\n\r\n".join(brief.model_dump_json() for brief in BRIEFS),
    "list.json": json.dumps([dict(zip(TABLE[0], row, strict=True)) for row in TABLE[1:]], indent=2),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_a_sheet_gives_the_same_briefs(read, name):
    assert [row.brief for row in read(SAVED[name], name).rows] == BRIEFS


def test_rows_keep_the_numbers_that_a_spreadsheet_shows_and_spare_columns_are_named(read):
    for sheet in (read(as_csv(UNTIDY)), read(as_xlsx(UNTIDY), "b.xlsx")):
        assert ([row.number for row in sheet.rows], sheet.ignored) == ([4, 6], ("Owner",))


def test_a_single_column_keeps_its_commas(read):
    rows = read('Topic\nBees, wasps; ants\n"Honey, raw"\n').rows
    assert [row.topic for row in rows] == ["Bees, wasps; ants", "Honey, raw"]


def test_quotation_marks_typed_by_hand_stay_in_the_text(read):
    (row,) = read('topic,words\n"Smart" hives,300\n').rows
    assert row.brief == Brief(topic='"Smart" hives', words=300)


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("Wasps,many", "words: .*whole number"),
        (",300", "topic is missing"),
        ("Wasps, ants,300", "more cells than the header"),
        ('"Wasps,300', "stray quotation mark"),
    ],
)
def test_a_bad_row_stops_no_other(read, line, problem):
    first, bad, last = read(f"topic,words\nBees,200\n{line}\nHoney,400\n").rows
    assert (first.brief.words, bad.brief, last.brief.words, last.number) == (200, None, 400, 4)
    assert re.search(problem, bad.problem)


def test_a_bad_line_of_json_stops_no_other(read):
    rows = read(
        '{"topic": "Bees"\n[1]\n{"topic": "Honey", "wrods": 3}\n{"topic": "Wax"}', "b.jsonl"
    ).rows
    assert [bool(row.brief) for row in rows] == [False, False, False, True]
    assert "Line 1: not valid JSON" in rows[0].problem
    assert "Did you mean words" in rows[2].problem


def test_formulas_without_a_result_and_errors_are_not_taken_for_blanks(read):
    table = [["topic", "words"], ["Bees", "=100*3"], ["Wasps", "#N/A"]]
    formula, error = read(as_xlsx(table), "b.xlsx").rows
    assert "B2 holds a formula with no saved result" in formula.problem
    assert "B3 holds the error #N/A" in error.problem


def test_a_merged_cell_speaks_for_each_of_its_rows(read):
    table = [["topic", "disclosure"], ["Bees", "Paid for."], ["Wasps"], ["Ants"]]
    rows = read(as_xlsx(table, merge="B2:B3"), "b.xlsx").rows
    assert [row.brief.disclosures for row in rows] == [("Paid for.",), ("Paid for.",), ()]


def test_defaults_inputs_labels_and_relative_sources(read, tmp_path):
    text = "ID,Title,Topic,tier,Customer,input.results,sources\nA1,Hi,Bees,quick,Orla,More,a.md"
    defaults = {"tier": "premium", "words": 200, "sources": ("all.md",), "style": None}
    (row,) = read(text, inputs={"customer"}, defaults=defaults).rows
    assert row.label == "A1"
    assert row.brief == Brief(
        topic="Bees",
        tier="quick",
        words=200,
        inputs={"customer": "Orla", "results": "More"},
        sources=("all.md", str(tmp_path / "a.md")),
    )


def test_briefs_on_two_sheets_need_a_choice(read):
    book = as_xlsx(TABLE, TABLE[:2])
    with pytest.raises(BadInput, match="--sheet: Plan 0, Plan 1"):
        read(book, "b.xlsx")
    assert len(read(book, "b.xlsx", sheet="plan 1").rows) == 1


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("b.csv", "Bees,300", "no column named topic"),
        ("b.csv", "topic,words\n", "holds no briefs"),
        ("b.csv", "topic,disclosre\nBees,Ad", "row 1: disclosre .* Did you mean disclosures"),
        ("b.csv", "topic,words,Words\nBees,1,2", "two columns set the words"),
        ("b.csv", "topic\n" + "Bees\n" * 10_001, "over 10,000 briefs"),
        ("b.xlsx", "topic\nBees", "not what its name says"),
        ("b.xls", "", "Save it as"),
    ],
    ids=lambda value: value[:20],
)
def test_a_sheet_that_cannot_be_used_says_why(read, name, content, message):
    with pytest.raises(BadInput, match=message):
        read(content, name)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.text('ab,;|"\t\n', max_size=8), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_whatever_a_spreadsheet_writes_is_read_back(tmp_path_factory, cells, separator):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(as_csv([["topic", "details"], *(["Bees", c] for c in cells)], separator))
    assert [row.brief.details for row in read_sheet(path).rows] == [c.strip() for c in cells]
