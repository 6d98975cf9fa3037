"""Loads a role's prompt file and fills in one of its requests."""

import re
from functools import cache
from pathlib import Path

import yaml
from jinja2 import Environment, StrictUndefined, Template

from langgraph_app.core.asking import Prompt
from langgraph_app.core.types import Settings, sha256

FOLDER = Path(__file__).parent
_TAG = re.compile(
    r"<(?=\s*/?\s*(?:passage|sources|brief|plan|draft|notes|text|quote|candidate|data)\b|\|)",
    re.IGNORECASE,
)


def _as_data(value: object) -> str:
    """No value can close the tags that mark it as data, or spell a chat template's tokens."""
    return _TAG.sub("&lt;", str(value))


# Prompts are not HTML, so escaping is `_as_data`'s job.
JINJA = Environment(
    undefined=StrictUndefined, finalize=_as_data, trim_blocks=True, lstrip_blocks=True
)


class Task(Settings):
    system: str = ""
    user: str


class PromptFile(Settings):
    version: int
    tasks: dict[str, Task]
    sha256: str


@cache
def load_prompt(name: str, folder: Path = FOLDER) -> PromptFile:
    text = (folder / f"{name}.yaml").read_text(encoding="utf-8")
    return PromptFile(**yaml.load(text, yaml.CSafeLoader), sha256=sha256(text))


@cache
def _template(source: str) -> Template:
    return JINJA.from_string(source)


def render_prompt(name: str, task: str, /, **values: object) -> Prompt:
    file = load_prompt(name)
    return Prompt(
        system=_template(file.tasks[task].system).render(values).strip(),
        user=_template(file.tasks[task].user).render(values).strip(),
        name=name,
        task=f"{name}_{task}",
        version=file.version,
        sha256=file.sha256,
    )
