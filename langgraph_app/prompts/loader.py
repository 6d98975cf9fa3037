"""Loads a role's prompt file and fills in one of its requests."""

import re
from functools import cache
from pathlib import Path

import yaml
from jinja2 import Environment, StrictUndefined, Template
from jinja2.meta import find_undeclared_variables

from langgraph_app.core.errors import BadSettings
from langgraph_app.core.ports import Prompt
from langgraph_app.core.scope import CURRENT
from langgraph_app.core.types import Settings, sha256

FOLDER = Path(__file__).parent
_TAGS = "passage|sources|brief|plan|draft|notes|text|quote|candidate|data"
JINJA = Environment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)


class Task(Settings):
    system: str = ""
    user: str

    @property
    def text(self) -> str:
        return f"{self.system}\n{self.user}"

    @property
    def variables(self) -> set[str]:
        return find_undeclared_variables(JINJA.parse(self.text))


class PromptFile(Settings):
    version: int
    tasks: dict[str, Task]
    sha256: str


def read_prompt(path: Path) -> PromptFile:
    text = path.read_text(encoding="utf-8-sig")
    return PromptFile(**yaml.load(text, yaml.CSafeLoader), sha256=sha256(text))


@cache
def load_prompt(name: str) -> PromptFile | None:
    """One of ours."""
    try:
        return read_prompt(FOLDER / f"{name}.yaml")
    except FileNotFoundError:
        return None


@cache
def _template(source: str) -> Template:
    """No value can close the tags that mark it as data, or spell a chat template's tokens."""
    names = "|".join((_TAGS, *re.findall(r"</([\w-]+)>", source)))
    tag = re.compile(rf"<(?=\s*/?\s*(?:{names})\b|\|)", re.IGNORECASE)
    return JINJA.overlay(finalize=lambda value: tag.sub("&lt;", str(value))).from_string(source)


def render_prompt(name: str, task: str, /, **values: object) -> Prompt:
    """Inside a stage, a task in the team's own folder comes before ours."""
    scope = CURRENT.get()
    own = scope.services.prompts.get(name) if scope else None
    file = own if own and task in own.tasks else load_prompt(name)
    if not (file and task in file.tasks):
        raise BadSettings(
            f"There is no prompt {name}/{task}.",
            remedy=f"Add the task to {name}.yaml, in the folder that Extensions.prompts names.",
        )
    parts = file.tasks[task]
    # The lint reads our source for what each prompt is given. It cannot read a team's.
    if file is own and (odd := parts.variables ^ values.keys()):
        raise BadSettings(
            f"{name}/{task} and the code that asks for it differ on {', '.join(sorted(odd))}.",
            remedy="Give it exactly the variables that it uses.",
        )
    return Prompt(
        system=_template(parts.system).render(values).strip(),
        user=_template(parts.user).render(values).strip(),
        name=f"own/{name}" if file is own else name,
        task=f"{name}_{task}",
        version=file.version,
        sha256=file.sha256,
    )
