"""Bar and line charts as PNG, drawn by `templates/chart.typ` from the figures that are given."""

import io
import math
import unicodedata
from collections.abc import Callable, Mapping, Sequence

from PIL import Image

from langgraph_app.core.errors import BadInput
from langgraph_app.delivery.exports.published import plain
from langgraph_app.delivery.exports.typesetting import typeset_png

MAX_BARS = 100
MAX_LINES = 4
_PPI = 216
"""The template's 468 points come to 1,404 pixels."""


def draw_bar_chart(
    title: str, labels: Sequence[str], values: Sequence[float], value_labels: Sequence[str]
) -> bytes:
    """Horizontal bars from a zero line. Raises `MissingFont` if a character cannot be drawn."""
    if not 0 < len(labels) == len(values) == len(value_labels) <= MAX_BARS:
        raise BadInput(f"A chart needs 1 to {MAX_BARS} bars, each with a label and a value.")
    _require_finite(values)
    low, high = min(0, *values), max(0, *values)
    bars = [
        {"label": plain(label), "length": value / ((high - low) or 1), "figure": plain(figure)}
        for label, value, figure in zip(labels, values, value_labels, strict=True)
    ]
    return _draw(title, labels, {"bars": bars})


def draw_line_chart(
    title: str,
    labels: Sequence[str],
    series: Mapping[str, Sequence[float | None]],
    shown: Callable[[float], str],
) -> bytes:
    """Lines on a scale that includes zero, each named at its end. A missing value leaves a gap."""
    known = [value for values in series.values() for value in values if value is not None]
    if len(labels) < 2 or len(series) > MAX_LINES or not known:
        raise BadInput(f"A line chart needs two points, and 1 to {MAX_LINES} lines.")
    _require_finite(known)
    ticks = _ticks(known)

    def height(value: float) -> float:
        return (value - ticks[0]) / (ticks[-1] - ticks[0])

    lines = [
        {
            "name": plain(name) if len(series) > 1 else "",
            "heights": [None if value is None else height(value) for value in values],
            "figure": "" if values[-1] is None else shown(values[-1]),
        }
        for name, values in series.items()
        if any(value is not None for value in values)
    ]
    scale = [{"height": height(tick), "figure": shown(tick), "zero": tick == 0} for tick in ticks]
    return _draw(title, labels, {"lines": lines, "ticks": scale, "labels": [*map(plain, labels)]})


def _require_finite(values: Sequence[float]) -> None:
    if not all(map(math.isfinite, values)):
        raise BadInput("A chart's values must be finite numbers.")


def _ticks(values: Sequence[float]) -> list[float]:
    """Round figures that span the values and zero, in at most seven steps."""
    low, high = min(0, *values), max(0, *values)
    if low == high:
        return [0, 1]
    rough = (high - low) / 6
    power = 10 ** math.floor(math.log10(rough))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough)
    return [n * step for n in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _draw(title: str, labels: Sequence[str], plot: Mapping[str, object]) -> bytes:
    words = title + "".join(labels)
    sides = (side for c in words if (side := unicodedata.bidirectional(c)) in ("L", "R", "AL"))
    data = {"title": plain(title), "right_to_left": next(sides, "L") != "L", **plot}
    image = Image.open(io.BytesIO(typeset_png("chart.typ", data, _PPI))).convert("RGB")
    output = io.BytesIO()
    # The picture is kept in every checkpoint, and a palette keeps it small.
    image.quantize(128, Image.Quantize.MEDIANCUT).save(output, "PNG")
    return output.getvalue()
