"""Reads the text in a picture, if the `ocr` extra is installed. Its models come with it."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple

REMEDY = 'Install OCR with `pip install "copydesk[ocr]"`, or give a copy that has text.'
MAX_PIXELS = 1800
"""On a picture's longer side. It bounds the memory that recognition takes."""
_SURE = 0.9


class OcrLine(NamedTuple):
    """A line of text, in pixels from the top left."""

    text: str
    left: float
    top: float
    right: float
    bottom: float


@cache
def is_installed() -> bool:
    return find_spec("rapidocr") is not None


@cache
def _engine() -> Any:
    settings = {"Global.log_level": "error", "EngineConfig.onnxruntime.intra_op_num_threads": 1}
    return import_module("rapidocr").RapidOCR(params=settings)


def recognise(picture: Any) -> list[OcrLine]:
    """In a line that it is unsure of, each digit becomes U+FFFD."""
    result = _engine()(picture.convert("RGB"))
    found = []
    for box, text, score in (
        zip(result.boxes, result.txts, result.scores, strict=True) if result.txts else ()
    ):
        sure = text if score >= _SURE else "".join("\ufffd" if c.isdigit() else c for c in text)
        (left, top), (right, bottom) = box.min(axis=0).tolist(), box.max(axis=0).tolist()
        found += [OcrLine(sure.strip(), left, top, right, bottom)] if sure.strip() else []
    return found
