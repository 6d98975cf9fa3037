from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from langgraph_app.core.errors import ModelFailure
from langgraph_app.models import embedded, entailment

LOG = " ".join(
    f"On day {n} the keeper counted {n * 7} gulls on the harbour wall." for n in range(1, 25)
)
# From transformers 5.27.1 with torch 2.14.1, in 32 bits. The last two have over 320 tokens, so
# their positions fall in the logarithmic buckets.
REFERENCE = [
    (
        "The council denied that it had sold the pier.",
        "The council sold the pier.",
        (-5.61, -3.19, -0.05),
    ),
    ("Ferry traffic fell 3 percent.", "Fewer people took the ferry.", (-0.01, -5.17, -7.87)),
    (
        "Zoë Müller runs the café — a naïve “experiment” costing €4½ million.",
        "The café is run by Müller.",
        (-0.01, -5.46, -7.07),
    ),
    ("The pier reopened in May.", "The pier stayed shut.", (-8.85, -8.37, -0.0)),
    (f"The pier is red. {LOG}", "The pier is red.", (-0.0, -7.99, -7.96)),
    (f"{LOG} The pier is red.", "The keeper counted 21 gulls on day 4.", (-0.18, -2.07, -3.29)),
]


def test_the_scores_are_those_of_the_reference(meaning):
    scores = meaning.read([case[:2] for case in REFERENCE])
    reference = np.array([case[2] for case in REFERENCE])
    # Integer weights move a score a little, and the logarithm of an unlikely label most.
    assert np.exp(scores) == pytest.approx(np.exp(reference), abs=0.03)
    assert np.abs(scores - reference).mean() < 0.15


def test_threads_get_their_own_scores_in_order(meaning):
    batches = [[(f"Pier {n} is red.", f"Pier {m} is red.") for m in range(4)] for n in range(4)]
    with ThreadPoolExecutor(4) as pool:
        read = list(pool.map(meaning.read, batches))
    assert [scores.index(max(scores)) for scores in read] == [0, 1, 2, 3]


def test_a_pair_longer_than_the_model_reads_keeps_its_hypothesis(meaning):
    premise = f"The pier is red. {LOG} {LOG} {LOG}"
    red, blue = meaning.read([(premise, "The pier is red."), (premise, "The pier is blue.")])
    assert red.entailed > -0.7 > blue.entailed


def test_nothing_is_fetched_until_a_pair_is_read_and_a_failure_says_what_to_do(
    monkeypatch, tmp_path
):
    def refuse(*_, **__):
        raise OSError("no route")

    monkeypatch.setattr(embedded, "user_cache_path", lambda _: tmp_path)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", refuse)
    model = entailment.LocalMeaning()
    assert model.read([]) == []
    with pytest.raises(ModelFailure, match="could not be downloaded") as raised:
        model.read([("A.", "B.")])
    assert "--figures-only" in raised.value.remedy
    assert [path for path in tmp_path.glob("models/*") if path.is_dir()] == []
