"""Sentence embeddings from a small English model, downloaded from the hub when first needed."""

import threading
from collections.abc import Sequence
from functools import cache, partial
from typing import Any

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from langgraph_app.core.caches import register_cache
from langgraph_app.core.errors import RunFailure

MODEL = "Xenova/all-MiniLM-L6-v2"
_MOST_TOKENS = 192

Vectors = NDArray[np.float32]
_cache: LRUCache[str, Vectors] = LRUCache(20_000)
_lock = threading.Lock()


@cache
def _model() -> tuple[Any, Any]:
    import onnxruntime
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from tokenizers import Tokenizer, Truncation

    def path(name: str) -> str:
        # Asking the hub whether a cached file is current would tell it of every run.
        cached = try_to_load_from_cache(MODEL, name)
        return cached if isinstance(cached, str) else str(hf_hub_download(MODEL, name))

    try:
        vocabulary, weights = path("tokenizer.json"), path("onnx/model_quantized.onnx")
    except OSError as error:
        raise RunFailure(
            f"The search model {MODEL} (23 MB) could not be downloaded.",
            remedy="Connect to huggingface.co once, and resume the run.",
            kind="model_download",
        ) from error
    encode = partial(
        Tokenizer.from_file(vocabulary).compile().encode,
        padding=None,
        truncation=Truncation(_MOST_TOKENS),
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return encode, onnxruntime.InferenceSession(weights, options)


def _embed(text: str) -> Vectors:
    """One text at a time: a quantized model's output depends on what shares its batch."""
    with _lock:
        if (known := _cache.get(text)) is not None:
            return known
        encode, session = _model()
    ids = np.array([encode(text).ids], np.int64)
    inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
    mean = session.run(None, inputs)[0][0].mean(axis=0)
    vector: Vectors = mean / np.linalg.norm(mean)
    with _lock:
        _cache[text] = vector
    return vector


@register_cache
def forget() -> None:
    with _lock:
        _cache.clear()


def similarities(query: str, texts: Sequence[str]) -> list[float]:
    """The cosine of each text with the query. It blocks."""
    asked = _embed(query)
    return [float(_embed(text) @ asked) for text in texts]
