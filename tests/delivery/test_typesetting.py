import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from langgraph_app.core.errors import BadInput
from langgraph_app.delivery.exports.chart import draw_bar_chart
from langgraph_app.delivery.exports.typesetting.bidi import levels_of, visual_order
from langgraph_app.delivery.exports.typesetting.lines import ACCENT, Paragraph, Style


def texts(line):
    return "".join(cluster.text for piece in line.pieces for cluster in piece.shaped.clusters)


@pytest.mark.parametrize(
    ("stored", "right_to_left", "shown"),
    [
        ("one אבג two", False, "one גבא two"),
        ("אב 12.5% גד", True, "דג 12.5% בא"),
        ("אב (one two) גד.", True, ".דג )one two( בא"),
        ("אב one (two).", True, ".one (two) בא"),
        ("אב one (גד)", False, "בא one (דג)"),
        ("عام 2025-26", True, "26-2025 ماع"),
    ],
)
def test_mixed_directions_are_put_in_order(stored, right_to_left, shown):
    """Brackets are mirrored later, by the font."""
    assert "".join(visual_order(stored, levels_of(stored, right_to_left))) == shown


@given(st.text("ab é—/.", max_size=200), st.integers(15, 200))
def test_lines_fit_and_keep_every_character(text, width):
    lines = Paragraph([(text, Style(10))], "en", False).lines(width)
    assert "".join(map(texts, lines)).replace(" ", "") == text.replace(" ", "")
    assert all(line.width <= width + 0.02 for line in lines)


@pytest.mark.parametrize("width", range(40, 100, 10))
def test_japanese_lines_do_not_start_with_closing_marks(width):
    lines = Paragraph([("発電は「最高」を記録し、増えた。" * 4, Style(10))], "ja", False).lines(
        width
    )
    assert len(lines) > 5
    assert not [line for line in map(texts, lines) if line[0] in "、。」" or line[-1] == "「"]


def test_arabic_letters_join():
    def glyphs(text):
        [line] = Paragraph([(text, Style(10))], "ar", True).lines(500)
        return {c.glyphs[0][0] for piece in line.pieces for c in piece.shaped.clusters}

    assert len(glyphs("ععع")) == 3 and glyphs("ع").isdisjoint(glyphs("ععع"))


def bars(values):
    labels = ["x"] * len(values)
    image = Image.open(io.BytesIO(draw_bar_chart("", labels, values, labels))).convert("RGB")
    rows = (
        [x for x in range(image.width) if image.getpixel((x, y)) == ACCENT]
        for y in range(0, image.height, 11)
    )
    return list(dict.fromkeys((row[0], row[-1]) for row in rows if len(row) > 20))


def test_bars_are_in_proportion_from_one_zero_line():
    (zero, long), (start, short), (negative, end) = bars([40, 10, -20])
    assert start == zero == pytest.approx(end, abs=4)
    assert (short - zero) * 4 == pytest.approx(long - zero, abs=12)
    assert (end - negative) * 2 == pytest.approx(long - zero, abs=8)
    assert bars([0, 0]) == []


@pytest.mark.parametrize("values", [[], [float("nan")], [1.0] * 101])
def test_a_chart_that_cannot_be_drawn_is_refused(values):
    with pytest.raises(BadInput):
        bars(values)
