import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from langgraph_app.core.errors import BadInput
from langgraph_app.delivery.exports.chart import draw_bar_chart, draw_line_chart

BLUE, ORANGE = (29, 92, 140), (194, 80, 15)


def opened(png):
    return Image.open(io.BytesIO(png)).convert("RGB")


def near(pixel, *colours):
    return any(all(abs(a - b) < 6 for a, b in zip(pixel, c, strict=True)) for c in colours)


def bars(values, label="x"):
    image = opened(draw_bar_chart("", [label] * len(values), values, ["1"] * len(values)))
    rows = (
        [x for x in range(image.width) if near(image.getpixel((x, y)), BLUE, ORANGE)]
        for y in range(0, image.height, 11)
    )
    return list(dict.fromkeys((row[0], row[-1]) for row in rows if len(row) > 20))


def test_bars_are_in_proportion_from_one_zero_line():
    (zero, long), (start, short), (negative, end) = bars([40, 10, -20])
    assert start == zero == pytest.approx(end, abs=6)
    assert (short - zero) * 4 == pytest.approx(long - zero, abs=12)
    assert (end - negative) * 2 == pytest.approx(long - zero, abs=8)
    assert bars([0, 0]) == []


def test_bars_with_right_to_left_labels_grow_to_the_left():
    (long, zero), (short, start) = bars([40, 10], "سلام")
    assert zero == start and long < short


def test_a_line_is_in_proportion_and_a_missing_value_leaves_a_gap():
    image = opened(draw_line_chart("", "abcde", {"a": [0, 10, None, 40, None]}, str))
    inked = {
        x: sum(ys) / len(ys)
        for x in range(0, image.width, 3)
        if (ys := [y for y in range(image.height) if near(image.getpixel((x, y)), BLUE)])
    }
    first, last = min(inked), max(inked)
    second = max(x for x in inked if x < (first + last) / 2)
    assert not [x for x in inked if second < x < last - 20]
    assert (inked[first] - inked[second]) * 4 == pytest.approx(inked[first] - inked[last], rel=0.05)


LABELS = st.text('W i#$*[]"\\-', max_size=70)
VALUES = st.floats(-1e12, 1e12).map(lambda value: round(value, 4))


@settings(max_examples=6, deadline=None)
@given(LABELS, st.lists(st.tuples(LABELS, VALUES, VALUES | st.none()), min_size=2, max_size=12))
def test_any_data_is_drawn_inside_white_margins(title, rows):
    labels, values, others = zip(*rows, strict=True)
    series = {labels[0]: values, f"{labels[1]}.": others}
    for png in (
        draw_bar_chart(title, labels, values, [f"{value:,}" for value in values]),
        draw_line_chart(title, labels, series, "{:,}".format),
    ):
        image = opened(png)
        image.paste("white", (15, 15, image.width - 15, image.height - 15))
        assert image.getextrema() == ((255, 255),) * 3


@pytest.mark.parametrize("values", [[], [float("nan")], [1.0] * 101])
def test_a_chart_that_cannot_be_drawn_is_refused(values):
    with pytest.raises(BadInput):
        bars(values)


@pytest.mark.parametrize("values", [[None, None], [1.0, float("inf")]])
def test_a_line_that_cannot_be_drawn_is_refused(values):
    with pytest.raises(BadInput):
        draw_line_chart("", "ab", {"a": values}, str)
