import json

import pytest

from langgraph_app.core.errors import ModelFailure
from langgraph_app.models import embedded
from langgraph_app.models.embedded import quantized


def test_an_architecture_that_the_runtime_lacks_is_named_before_the_weights_are_fetched(
    tmp_path, monkeypatch
):
    pytest.importorskip("mistralrs")
    (tmp_path / "config.json").write_text(json.dumps({"architectures": ["GPT2LMHeadModel"]}))
    for name in ("tokenizer.json", "tokenizer_config.json"):
        (tmp_path / name).write_text("{}")
    fetched = []
    monkeypatch.setattr(embedded, "user_cache_path", lambda _: tmp_path / "cache")
    monkeypatch.setattr(embedded, "_download", lambda _, *more: fetched.extend(more) or tmp_path)
    with pytest.raises(ModelFailure, match="does not know GPT2LMHeadModel"):
        quantized("someone/a-model")
    assert fetched == []
