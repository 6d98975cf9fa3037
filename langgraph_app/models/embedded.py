"""A small model in this process, on mistral.rs. Its weights are downloaded and quantized once."""

import asyncio
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path

from langgraph_app.core.errors import ModelFailure
from langgraph_app.core.types import sha256
from langgraph_app.models.provider import ModelReply, ModelRequest, OnText, TransportFault

# The engine is not thread-safe, and crashes on a CPU if it is sent several requests at once.
_ENGINE_THREAD = ThreadPoolExecutor(max_workers=1, thread_name_prefix="embedded-model")
# Left to itself the model pads JSON with whitespace, and each space costs a token.
_COMPACT = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
_REPORT_SECONDS = 10
_NO_TENSORS = (8).to_bytes(8, "little") + b"{}      "
_QUANTIZE = """
import sys
from mistralrs import Runner, Which
Runner(Which.Plain(model_id=sys.argv[1], write_uqff=sys.argv[2]), in_situ_quant="Q4K", max_seqs=1)
"""


def _idle_cores() -> int:
    """The engine's threads spin while they wait for each other, so one thread on a busy core
    makes it ten times slower than it would be without that thread."""
    import psutil

    busy = sum(psutil.cpu_percent(interval=0.25, percpu=True)) / 100
    cores = psutil.cpu_count(logical=False) or 1
    if hasattr(os, "sched_getaffinity"):
        cores = min(cores, len(os.sched_getaffinity(0)))
    return max(1, min(cores, round((psutil.cpu_count() or 1) - busy)))


@cache
def _engine(folder: str) -> Any:
    os.environ.setdefault("RUST_LOG", "off")
    os.environ.setdefault("CANDLE_NUM_THREADS", str(_idle_cores()))
    from mistralrs import ModelDType, Runner, Which

    shards = sorted(name for name in os.listdir(folder) if name.endswith(".uqff"))  # noqa: PTH208
    # F32 activations read a prompt half again as fast as the default on a CPU.
    which: Any = Which.Plain(model_id=folder, from_uqff=shards, dtype=ModelDType.F32)
    return Runner(which, max_seqs=1, prefix_cache_n=4)


class EmbeddedModel:
    def __init__(self, name: str, parameters: Mapping[str, Any]) -> None:
        self._name = name
        # Greedy unless the user says otherwise: sampled at the engine's default, a model
        # this small leaves its sources within a sentence.
        self._parameters = {"temperature": 0.0, **parameters}
        self._engine: Any = None

    def output_cap(self, request: ModelRequest) -> int:
        # When this model is cut off it is nearly always looping, so more room helps only a little.
        cap = (2 * request.expected_tokens + 100) * min(request.stretch, 2)
        return int(self._parameters.get("max_tokens") or cap)

    async def prepare(self) -> None:
        if self._engine is None:
            folder = await asyncio.wrap_future(_in_background(self._name))
            self._engine = await asyncio.wrap_future(_ENGINE_THREAD.submit(_engine, folder))

    async def complete(self, request: ModelRequest, on_text: OnText) -> ModelReply:
        await self.prepare()
        loop, cancelled = asyncio.get_running_loop(), threading.Event()

        def forward(text: str) -> None:
            loop.call_soon_threadsafe(on_text, text)

        try:
            return await loop.run_in_executor(
                _ENGINE_THREAD, self._generate, request, forward, cancelled
            )
        except ValueError as error:
            kind = "prompt_too_long" if "exceed" in str(error) else "engine_error"
            return ModelReply(failure=TransportFault(kind=kind, detail=str(error)))
        finally:
            cancelled.set()

    def _generate(
        self, request: ModelRequest, on_text: OnText, cancelled: threading.Event
    ) -> ModelReply:
        from mistralrs import ChatCompletionRequest

        asked = ChatCompletionRequest(
            model="default",
            messages=[{"role": role, "content": text} for role, text in request.messages],
            grammar=json.dumps({"x-guidance": _COMPACT, **request.schema}),
            grammar_type="json_schema",
            stream=True,
            **{**self._parameters, "max_tokens": self.output_cap(request)},
        )
        text, stop, usage = "", "", None
        for chunk in self._engine.send_chat_completion_request(asked):
            if cancelled.is_set():
                break
            piece = chunk.choices[0].delta.content or ""
            text, stop, usage = text + piece, chunk.choices[0].finish_reason or "", chunk.usage
            on_text(piece)
        return ModelReply(
            text=text,
            ending="complete" if stop == "stop" else "truncated",
            stop=stop,
            input_tokens=usage.prompt_tokens if usage else None,
            output_tokens=usage.completion_tokens if usage else None,
        )


def _in_background(name: str) -> Future[str]:
    """Get the weights on a daemon thread, so that Ctrl-C need not wait for a download."""
    future: Future[str] = Future()
    future.set_running_or_notify_cancel()

    def fetch() -> None:
        try:
            future.set_result(str(quantized(name)))
        except Exception as error:  # noqa: BLE001 - raised again where the future is awaited
            future.set_exception(error)

    threading.Thread(target=fetch, daemon=True).start()
    return future


def quantized(name: str) -> Path:
    """The folder that holds `name`, a hub model or a folder of safetensors, at four bits."""
    folder = Path(name).expanduser()
    identity = name
    if folder.is_dir():
        changed = [path.stat().st_mtime_ns for path in sorted(folder.glob("*.safetensors"))]
        identity = f"{folder.resolve()}{changed}"
    key = sha256(identity + version("mistralrs"))[:12]

    def build(scratch: Path) -> None:
        _check_architecture(name, folder if folder.is_dir() else _download(name))
        source = folder if folder.is_dir() else _download(name, "*.safetensors")
        print(f"Preparing {folder.name} for the CPU, once.", file=sys.stderr)
        _quantize(source, scratch)

    return cached_model(f"{folder.name}-{key}", build)


def cached_model(name: str, build: Callable[[Path], None]) -> Path:
    """A folder in the user's cache. One process fills it with `build`, once, while others wait."""
    target = user_cache_path("copydesk") / "models" / name
    if target.is_dir():
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{target}.lock"):
        if not target.is_dir():
            scratch = target.with_name(f"{name}.part")
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir()
            try:
                build(scratch)
                scratch.rename(target)
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
    return target


def _download(name: str, *weights: str) -> Path:
    """Its small files, and those that `weights` match. The hub's client shows the progress."""
    from httpx2 import HTTPError
    from huggingface_hub import snapshot_download

    try:
        return Path(
            snapshot_download(
                name, allow_patterns=["*.json", "*.jinja", *weights], ignore_patterns="*/*"
            )
        )
    except (OSError, ValueError, HTTPError) as error:
        raise ModelFailure(
            f"The model {name} could not be downloaded from huggingface.co.",
            remedy="Check its name and the connection, or set COPYDESK_MODEL=local:FOLDER.",
            kind="model_unavailable",
            detail=str(error),
        ) from error


def _check_architecture(name: str, source: Path) -> None:
    """The runtime has no list to look in, but it says so when it is given empty weights."""
    with tempfile.TemporaryDirectory() as folder:
        for path in source.glob("*.json"):
            if not path.name.endswith(".index.json"):
                shutil.copyfile(path, Path(folder, path.name))
        Path(folder, "model.safetensors").write_bytes(_NO_TENSORS)
        said = _load(Path(folder), Path(folder, "model.uqff")).stderr
    if unsupported := re.search(r"Unsupported .* model class `(.+?)`", said):
        raise ModelFailure(
            f"The embedded runtime cannot load {name}: it does not know {unsupported[1]}.",
            remedy="Choose a model of the Llama, Qwen, Mistral or Phi families, "
            "or serve this one with Ollama or vLLM.",
            kind="model_unavailable",
        )


def _load(source: Path, quantized: Path) -> "subprocess.CompletedProcess[str]":
    """In a process of its own, so that the several GB it takes are freed afterwards."""
    command = [sys.executable, "-c", _QUANTIZE, str(source), str(quantized)]
    began = time.monotonic()
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as child:
        while True:
            try:
                said = child.communicate(timeout=_REPORT_SECONDS)[1]
                return subprocess.CompletedProcess(command, child.returncode, stderr=said)
            except subprocess.TimeoutExpired:
                print(f"Still preparing, after {time.monotonic() - began:.0f} s.", file=sys.stderr)


def _quantize(source: Path, target: Path) -> None:
    done = _load(source, target / "model.uqff")
    if done.returncode:
        raise ModelFailure(
            f"The model in {source} could not be loaded.",
            remedy="It needs safetensors weights, a chat template, and free memory of about "
            "three times its size. Or name a hosted model in COPYDESK_MODEL.",
            kind="model_unavailable",
            detail=done.stderr[-2000:],
        )
