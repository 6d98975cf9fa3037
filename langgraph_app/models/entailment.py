"""The local entailment model: one download, one conversion, and both kept."""

import os
import sys
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from langgraph_app.checks import claims
from langgraph_app.checks.claims import ClaimCheck, Entailment
from langgraph_app.core.caches import text_cache
from langgraph_app.core.errors import ModelFailure
from langgraph_app.models.embedded import cached_model

if TYPE_CHECKING:
    from langgraph_app.models.deberta import Classifier

MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
REVISION = "6f5cf0a2b59cabb106aca4c287eed12e357e90eb"
"""The weights in `checks/claims/entailment.py` were fitted to this revision's scores."""
_MOST_THREADS = 4
_SECONDS_BETWEEN_REPORTS = 3


class LocalMeaning:
    """Implements `Meaning`. All callers share a few threads, however many runs there are."""

    name = f"{MODEL}@{REVISION[:7]}"

    def __init__(self) -> None:
        threads = min(_MOST_THREADS, os.cpu_count() or 1)
        self._threads = ThreadPoolExecutor(threads, "entailment")
        self._loading = threading.Lock()
        self._classifier: Classifier | None = None
        self._read_pair = text_cache(maxsize=20_000)(self._classify)

    def read(self, pairs: Sequence[tuple[str, str]]) -> list[Entailment]:
        if pairs:
            self._load()
        scores: list[Entailment] = []
        reported = time.monotonic()
        # A few at a time, so that a long draft holds up no other run, and Ctrl-C is prompt.
        for start in range(0, len(pairs), 2 * _MOST_THREADS):
            scores += self._threads.map(self._read_pair, pairs[start : start + 2 * _MOST_THREADS])
            if len(scores) < len(pairs) and time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
                print(f"Reading for meaning: {len(scores)} of {len(pairs)}", file=sys.stderr)
                reported = time.monotonic()
        return scores

    def _classify(self, pair: tuple[str, str]) -> Entailment:
        scores = self._load().classify(*pair)
        return Entailment(scores["entailment"], scores["neutral"], scores["contradiction"])

    def _load(self) -> "Classifier":
        from langgraph_app.models.deberta import Classifier

        with self._loading:
            self._classifier = self._classifier or Classifier(converted())
            return self._classifier


@cache
def local_meaning() -> LocalMeaning:
    """The one of this process. Making it loads nothing."""
    return LocalMeaning()


def check_claim(claim: str, evidence: Sequence[str], *, language: str = "en") -> ClaimCheck:
    """Check a claim against passages that are read together, with the local model."""
    return claims.check_claim(claim, evidence, language=language, meaning=local_meaning())


def converted() -> Path:
    """The folder that holds the model, ready to run. Once it exists, the hub is never asked."""
    from langgraph_app.models import deberta

    name = f"{MODEL.rpartition('/')[2]}-{REVISION[:7]}-{deberta.FORMAT}"
    return cached_model(name, lambda target: deberta.convert(_download(deberta.FILES), target))


def _download(files: Sequence[str]) -> Path:
    from httpx2 import HTTPError
    from huggingface_hub import hf_hub_download

    print(f"Fetching {MODEL} (380 MB), once, to check claims with.", file=sys.stderr)
    try:
        paths = [hf_hub_download(MODEL, name, revision=REVISION) for name in files]
    except (OSError, ValueError, HTTPError) as error:
        raise ModelFailure(
            f"The model {MODEL}, which checks claims, could not be downloaded from huggingface.co.",
            remedy="Connect once, or set HF_ENDPOINT to a mirror. "
            "`copydesk check --figures-only` needs no model.",
            kind="model_unavailable",
            detail=str(error),
        ) from error
    return Path(paths[0]).parent
