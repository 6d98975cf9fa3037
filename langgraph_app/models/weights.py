"""Gets the embedded model's weights: one download, then one quantization, both cached."""

import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from langgraph_app.core.errors import ModelFailure
from langgraph_app.core.types import sha256

_QUANTIZE = """
import sys
from mistralrs import Runner, Which
Runner(Which.Plain(model_id=sys.argv[1], write_uqff=sys.argv[2]), in_situ_quant="Q4K", max_seqs=1)
"""


def quantized(name: str) -> Path:
    """The folder that holds `name`, a hub model or a folder of safetensors, at four bits."""
    folder = Path(name).expanduser()
    identity = name
    if folder.is_dir():
        changed = [path.stat().st_mtime_ns for path in sorted(folder.glob("*.safetensors"))]
        identity = f"{folder.resolve()}{changed}"
    key = sha256(identity + version("mistralrs"))[:12]
    target = user_cache_path("copydesk") / "models" / f"{folder.name}-{key}"
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{target}.lock"):
        if not target.is_dir():
            _quantize(folder if folder.is_dir() else _download(name), target)
    return target


def _download(name: str) -> Path:
    from httpx2 import HTTPError
    from huggingface_hub import snapshot_download

    try:
        return Path(
            snapshot_download(
                name, allow_patterns=["*.json", "*.safetensors", "*.jinja"], ignore_patterns="*/*"
            )
        )
    except (OSError, ValueError, HTTPError) as error:
        raise ModelFailure(
            f"The model {name} could not be downloaded from huggingface.co.",
            remedy="Check its name and the connection, or set COPYDESK_MODEL=local:FOLDER.",
            kind="model_unavailable",
            detail=str(error),
        ) from error


def _quantize(source: Path, target: Path) -> None:
    print(f"Preparing {target.name.rpartition('-')[0]} for the CPU, once.", file=sys.stderr)
    scratch = target.with_name(f"{target.name}.part")
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    # In a process of its own, which hands back the several GB that this takes.
    done = subprocess.run(
        [sys.executable, "-c", _QUANTIZE, source, scratch / "model.uqff"],
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode:
        shutil.rmtree(scratch)
        raise ModelFailure(
            f"The model in {source} could not be loaded.",
            remedy="It needs safetensors weights, a chat template, and free memory of about "
            "three times its size. Or name a hosted model in COPYDESK_MODEL.",
            kind="model_unavailable",
            detail=done.stderr[-2000:],
        )
    scratch.rename(target)
