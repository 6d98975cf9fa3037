"""A bar chart's printed values become a table only where the drawing confirms the pairing."""

import pytest

from langgraph_app.research.elements import Table
from langgraph_app.research.readers.pdf import read_pdf
from tests.research.samples import pdf

_VALUES = {"Ash": 41, "Elm": 43, "Oak": 12, "Yew": 67}
_BLUE, _RED = "0 0 1", "1 0 0"
_UNREAD = "as in a chart, which were left out (page 1)"


def _text(x, y, text, size=10):
    return f"0 g BT /F {size} Tf {x} {y} Td ({text}) Tj ET\n"


def _bar(x, y, width, height, colour=_BLUE):
    return f"{colour} rg {x} {y} {width} {height} re f\n"


def _columns(values=_VALUES, *, printed=None, shift=0, colour=_BLUE, floor=400):
    """Bars 30 points wide and 100 apart."""
    drawn = ""
    for at, (name, value) in enumerate(values.items()):
        x = 100 + 100 * at + shift
        drawn += _bar(x, floor, 30, 2 * value, colour)
        drawn += _text(x + 9, floor + 2 * value + 4, (printed or values)[name])
    return drawn


def _categories(shift=0):
    return "".join(_text(106 + 100 * at + shift, 386, name) for at, name in enumerate(_VALUES))


def _read(drawn):
    layout = read_pdf(pdf(drawn + _text(160, 570, "Trees planted in spring", 16)))
    return layout, [[one.header, *one.rows] for one in layout.elements if isinstance(one, Table)]


def test_columns_become_a_table_under_a_title_that_is_drawn_last():
    layout, tables = _read(_categories() + _columns())
    assert tables == [[["Category", "Value"], *([k, str(v)] for k, v in _VALUES.items())]]
    assert layout.elements[0].text == "Trees planted in spring"
    assert not layout.gaps


def test_horizontal_bars_are_read_from_the_top():
    drawn = ""
    for at, (name, value) in enumerate(_VALUES.items()):
        y = 520 - 40 * at
        drawn += _text(125, y + 6, name) + _bar(150, y, 4 * value, 20)
        drawn += _text(154 + 4 * value, y + 6, f"{value}%")
    assert _read(drawn)[1][0][1:] == [[name, f"{value}%"] for name, value in _VALUES.items()]


_SECOND = _columns({"Ash": 20, "Elm": 55, "Oak": 30, "Yew": 9}, shift=30, colour=_RED)


def test_series_take_their_names_from_the_legend():
    legend = _bar(480, 500, 6, 6, _RED) + _text(490, 500, "South")
    legend += _bar(480, 480, 6, 6) + _text(490, 480, "North")
    _, [table] = _read(_categories(15) + _columns() + _SECOND + legend)
    assert table[:2] == [["Category", "North", "South"], ["Ash", "41", "20"]]


@pytest.mark.parametrize(
    "drawn",
    [
        _categories() + _columns(printed={**_VALUES, "Oak": 21}),
        _categories(40) + _columns(),
        _categories(15) + _columns() + _SECOND,
        _categories() + _columns() + _bar(100, 482, 30, 40, _RED),
        _categories() + _columns() + _bar(500, 370, 30, 30),
    ],
    ids=["lengths disagree", "labels off centre", "no legend", "stacked", "negative bar"],
)
def test_a_doubtful_chart_gives_no_table_and_is_reported(drawn):
    layout, tables = _read(drawn)
    assert not tables
    assert _UNREAD in " ".join(layout.gaps)


def test_a_pies_values_are_not_paired_with_the_legend_beside_them():
    drawn = ""
    for y, colour, name, value in ((500, _BLUE, "Ash", "$41"), (486, _RED, "Elm", "$67")):
        drawn += (
            f"{colour} rg 200 {y - 4} m 260 {y} 270 {y + 20} 250 {y + 30} c 200 {y + 9} l h f\n"
        )
        drawn += _text(220, y, value) + _bar(330, y, 6, 6, colour) + _text(340, y, name)
    layout, tables = _read(drawn)
    assert not tables
    assert _UNREAD in " ".join(layout.gaps)
