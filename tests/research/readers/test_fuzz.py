"""Whatever a file holds, reading it gives clean passages or a message."""

import io
import re
import zipfile
from itertools import count

from hypothesis import given
from hypothesis import strategies as st

from langgraph_app.article.corpus import Reading
from langgraph_app.core.types import clean_text
from langgraph_app.research.readers import READERS, UnreadableFile, read_bytes
from langgraph_app.research.tables.spreadsheets import shown
from tests.research.readers.formats import PROSE, TABLES, grid_of
from tests.research.samples import archive, pdf

_PIECES = [
    *'\n\n\n|,;:."*#->\0\ue000\ue001 ☐☒',
    *"Bee 12 <table> <tr> <td> <th> <ul> <li> <b> <br> --- ``` <dl><dd> <sup> <mfrac>".split(),
    "<a href=x>",
    "<td colspan=3 rowspan=2>",
    "http://a.b",
    "\n00:01.000 --> 00:02.000\n",
    "<v Ada>",
    "Ada Moss: ",
    "From: =?utf-8?q?a?= <",
    "Content-Type: multipart/mixed; boundary=b\n\n--b\n",
    "Content-Type: message/rfc822\n\n",
]
_CELLS = st.sampled_from(
    [
        *["", "", "", "Site", "Site", "Roof", "Total", "North:", "2030", "2031", "4", "4", "0"],
        *["1,200", "1.200", "12,5", "(3)", "(4", ")", "$", "%", "5%", "-", "1e9", "2 m", "3k"],
        *["04/03/2031", "31/02/2031", "May 2031", "4\n5", "a\nb", "In thousands", "* Note", "☐"],
    ]
)
_VALUES = st.sampled_from(
    ["", "0", "-1", "1e9", "99999999999", "nan", "x", "²", "A1:ZZ99", "../.."]
)


def check(name, content):
    try:
        reading = read_bytes(name, content if isinstance(content, bytes) else content.encode())
    except UnreadableFile as error:
        assert str(error).startswith(f"{name} ")
        return None
    assert all(one.text and one.text == clean_text(one.text) for one in reading.excerpts)
    assert all(len(row) == len(one.columns) for one in reading.tables for row in one.rows)
    assert Reading.model_validate_json(reading.model_dump_json()) == reading
    return reading


@given(
    st.sampled_from(sorted(READERS)),
    st.binary() | st.lists(st.sampled_from(_PIECES), max_size=40).map("".join),
)
def test_any_content(suffix, content):
    check(f"a{suffix}", content)


@given(
    st.sampled_from(sorted(TABLES.keys() - {"a.pdf"})),
    st.integers(1, 6).flatmap(
        lambda width: st.lists(
            st.lists(_CELLS, min_size=width, max_size=width), min_size=1, max_size=8
        )
    ),
)
def test_any_grid_keeps_its_plain_figures(name, grid):
    numbers = count(701)
    grid = [[str(next(numbers)) if cell == "4" else cell for cell in row] for row in grid]
    reading = check(name, TABLES[name](grid))
    kept = str(reading and (reading.title, reading.excerpts))
    if "☐" not in str(grid) and not (reading and reading.gaps):
        assert all(str(number) in kept for number in range(701, next(numbers)))


@given(
    st.lists(
        st.lists(
            st.tuples(
                st.sampled_from([50, 52, 75, 140, 150, 230, 320]),
                st.sampled_from([30, 600, 640, 652, 664, 668, 676, 688, 700, 780]),
                st.sampled_from([0, 6, 10, 10, 10, 10, 14, 40]),
                _CELLS.filter(str.isascii).map(lambda cell: re.sub(r"[()]", r"\\\g<0>", cell))
                | st.sampled_from(["bees fly over the roofs of the", "in-", "....", "1.", "/"]),
            ),
            max_size=25,
        ),
        min_size=1,
        max_size=3,
    )
)
def test_any_layout_of_a_pdf(pages):
    check("a.pdf", pdf(*pages))


_GRID = grid_of("Site|2030|< / ^|Hives|Jars / Roof|4|50")
_FILES = [
    *((name, write(_GRID)) for name, write in TABLES.items()),
    *((name, write("Up to 12{sup:3}{br:}{struck:19} hives.")) for name, write in PROSE.items()),
]


@given(st.sampled_from([one for one in _FILES if one[0].endswith("x")]), st.data())
def test_an_office_file_with_any_value_in_its_markup(file, data):
    name, content = file
    with zipfile.ZipFile(io.BytesIO(content)) as packed:
        parts = {part: packed.read(part).decode() for part in packed.namelist()}
    part = data.draw(st.sampled_from([part for part in parts if "theme" not in part]))
    values = re.finditer(r'(?<==")(?!http)[^"]*|(?<=>)[^<]+', parts[part])
    if spans := [found.span() for found in values]:
        start, end = data.draw(st.sampled_from(spans))
        parts[part] = parts[part][:start] + data.draw(_VALUES) + parts[part][end:]
    check(name, archive(parts))


@given(st.sampled_from(_FILES), st.floats(0, 1), st.integers(0, 40), st.binary(max_size=8))
def test_a_damaged_file(file, where, length, noise):
    name, content = file
    data = content if isinstance(content, bytes) else content.encode()
    at = int(where * len(data))
    check(name, data[:at] + noise + data[at + length :])


@given(
    st.floats(allow_nan=False, allow_infinity=False) | st.integers(),
    st.lists(st.sampled_from([*'0#?,.%;/"\\_*@ -()', "E+00", "[>5]", "[$€]", "General"])).map(
        "".join
    ),
)
def test_any_number_format(value, form):
    text = shown(value, form)
    assert value >= 0 or "-" in text or not re.search("[1-9]", text)
