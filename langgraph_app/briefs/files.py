"""Reads a brief from a topic or a file, as people write and save them."""

import json
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from langgraph_app.article.brief import Brief
from langgraph_app.briefs.fields import LISTS, PATHS, field_of, fields_from
from langgraph_app.catalog.files import (
    Located,
    describe_error,
    key_of,
    parse_yaml,
    read_text,
    with_plain_spaces,
)
from langgraph_app.core.errors import BadInput

_DATA = (".yaml", ".yml", ".json", ".toml")
_PROSE = (".md", ".markdown", ".txt", ".text")
_DOCUMENTS = (".pdf", ".docx", ".doc", ".rtf", ".odt", ".html", ".htm")
_SHEETS = (".csv", ".tsv", ".xlsx", ".jsonl")
_AS_A_SOURCE = "Give a topic, and pass it as --source."
_ROOTED = re.compile(r"(\.{0,2}|~)[/\\]\S|[A-Za-z]:\\")
_WRITTEN_ABOUT = re.compile(
    r"(robots|ads|llms|security|requirements|package(-lock)?|\w*config|manifest|composer|pyproject"
    r"|cargo|(docker-)?compose|values|openapi|readme|changelog|agents|index)\.\w+",
    re.IGNORECASE,
)
_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$", re.S | re.M)
_LABELLED = re.compile(r"^(?:[-*] )?\**([A-Za-z][A-Za-z _-]{1,30}?)\**:\**[ \t]+(\S.*)$")


def read_brief(topic_or_path: str, **overrides: Any) -> Brief:
    """An override replaces the file's value, but lists and `inputs` add to it. None is not set."""
    path = _brief_file(topic_or_path)
    located = _read(path) if path else None
    fields = _fields_of(located) if located else {"topic": topic_or_path}
    given = {key: value for key, value in overrides.items() if value not in (None, (), [], {})}
    try:
        return Brief.model_validate(merged(fields, fields_from(given)))
    except ValidationError as error:
        if located and not any(item["loc"][0] in given for item in error.errors()):
            raise located.mistakes(error, Brief.model_fields) from error
        raise bad_brief(error) from error


def bad_brief(error: ValidationError) -> BadInput:
    problems = (describe_error(item, Brief.model_fields) for item in error.errors())
    return BadInput(f"The brief is not valid. {' '.join(problems)}")


def merged(under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    fields = {**under, **over}
    for key in under.keys() & over.keys():
        if key in LISTS and isinstance(under[key], list) and isinstance(over[key], list):
            fields[key] = under[key] + [item for item in over[key] if item not in under[key]]
        elif key == "inputs" and isinstance(under[key], dict) and isinstance(over[key], dict):
            fields[key] = under[key] | over[key]
    return fields


def beside(fields: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """The fields, with their source paths taken as relative to `folder`."""
    folder = folder.absolute()

    def resolved(source: object) -> object:
        if not isinstance(source, str) or re.match(r"[A-Za-z][\w+.-]+://|collection:", source):
            return source
        path = folder / _at_home(source)
        return str(path if _exists(path) else folder / _at_home(source.replace("\\", "/")))

    lists = {key: fields[key] for key in PATHS if isinstance(fields.get(key), list)}
    return {**fields, **{key: [resolved(item) for item in items] for key, items in lists.items()}}


def _at_home(text: str) -> Path:
    return Path.home() / text[2:] if text.startswith("~/") else Path(text)


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:  # Too long to be a file's name.
        return False


def _brief_file(text: str) -> Path | None:
    """The file that `text` names, or None for a topic such as `CI/CD` or `Why use robots.txt`."""
    path = _at_home(text)
    if re.fullmatch(r"https?://\S+", text):
        raise BadInput(f"{text} is an address.", remedy=_AS_A_SOURCE)
    if not _exists(path):
        if _looks_like_a_file(text, path):
            raise BadInput(
                f"The brief file {text} does not exist.",
                remedy="Check the path. If it is a topic, put other words after it.",
            )
        return None
    has_folder = "/" in text or "\\" in text
    if path.is_dir() and has_folder:
        raise BadInput(f"{text} is a folder.", remedy=_AS_A_SOURCE)
    named = path.suffix or has_folder or "brief" in text.lower()
    return path if named and not path.is_dir() else None


def _looks_like_a_file(text: str, path: Path) -> bool:
    words = text.split()
    placed = bool(_ROOTED.match(text)) or (path.parent != Path() and _exists(path.parent))
    if path.suffix.lower() not in (*_DATA, *_PROSE, *_DOCUMENTS, *_SHEETS):
        return placed and len(words) == 1
    if placed or len(words) == 1:
        return True
    return (len(words) <= 3 or "brief" in text.lower()) and not _WRITTEN_ABOUT.fullmatch(words[-1])


def _read(path: Path) -> Located:
    suffix = Path(path.name.lower().removesuffix(".txt")).suffix
    if suffix in _SHEETS:
        raise BadInput(f"{path} is a sheet of briefs.", remedy="Write it with copydesk batch.")
    if suffix in _DOCUMENTS:
        raise BadInput(
            f"{path} is not a brief file (YAML, JSON, TOML, Markdown or text).",
            remedy="To write from it, give a topic and pass it as --source.",
        )
    text = read_text(path)
    if not text.strip():
        raise BadInput(f"{path} is empty.", remedy="Give it at least a topic.")
    if suffix == ".toml":
        return _toml(text, path)
    if suffix == ".json" or text.lstrip().startswith("{"):
        return Located(path, parse_json(text, str(path)))
    return parse_yaml(text, path) if suffix in _DATA else _prose(text, path)


def parse_json(text: str, where: str) -> Any:
    def once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            names = [name for name, _ in pairs]
            raise BadInput(f"{where}: {max(found, key=names.count)} is given twice.")
        return found

    try:
        return json.loads(text, object_pairs_hook=once_each, strict=False)
    except json.JSONDecodeError as error:
        line = f", line {error.lineno}" if "\n" in text else ""
        raise BadInput(
            f"{where}{line}: not valid JSON ({error.msg}, column {error.colno})."
        ) from error
    except (RecursionError, ValueError) as error:
        raise BadInput(f"{where}: the JSON is nested too deeply, or too large.") from error


def _toml(text: str, path: Path) -> Located:
    try:
        return Located(path, tomllib.loads(with_plain_spaces(text)))
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path}: not valid TOML. {error}.") from error


def _prose(text: str, path: Path) -> Located:
    """Front matter or `Key: value` lines set fields, and the first other line is the topic."""
    located = Located(path, {})
    if matter := _FRONT_MATTER.match(text):
        padded = "\n" * text.count("\n", 0, matter.start(2)) + matter[2]
        located = parse_yaml(padded, path) if matter[1] == "---" else _toml(padded, path)
        located.data = located.data or {}
        lines = text[matter.end() :].split("\n")
    elif text.lstrip().startswith(("---", "+++")):
        raise BadInput(f"{path}: the front matter is never closed.", remedy="End it as it began.")
    else:
        lines = _take_labelled(text.split("\n"), located)
    if not isinstance(located.data, dict):
        return located
    body = "\n".join(lines).strip()
    named = {field_of(key): key for key in located.data}
    if "topic" not in named and body:
        first, _, rest = body.partition("\n")
        # A whole paragraph gives its first sentence as the topic, and stays in the details.
        topic = re.split(r"(?<=[.!?])\s", first)[0] if len(first) > 200 else first
        located.data["topic"], body = topic.lstrip("# "), rest if topic == first else body
    details = named.get("details", "details")
    located.data[details] = f"{located.data.get(details) or ''}\n\n{body.lstrip('=')}".strip()
    return located


def _take_labelled(lines: list[str], located: Located) -> list[str]:
    """`Source: our survey` is a remark, unless it names a file or an address."""
    rest = []
    for number, line in enumerate(lines, 1):
        match = _LABELLED.match(line.strip())
        field = field_of(match[1]) if match else ""
        remark = match and field in PATHS and not re.search(r"\.[A-Za-z]|/", match[2])
        if not match or remark or field not in Brief.model_fields:
            rest.append(line)
        elif match[1] not in located.data:
            located.data[match[1]] = match[2]
            located.lines[(field,)] = number
        elif field in LISTS:
            located.data[match[1]] += f"\n{match[2]}"
        else:
            rest.append(line)
    return rest


def _fields_of(located: Located) -> dict[str, Any]:
    data = located.data
    if isinstance(data, dict) and [key_of(key) for key in data] == ["brief"]:
        data = next(iter(data.values()))
    if isinstance(data, list):
        raise located.mistake((), "this is a list. Write several briefs with copydesk batch.")
    if not isinstance(data, dict):
        raise located.mistake((), "a brief needs keys, such as `topic: Why bees swarm`.")
    for (key, *inner), line in [item for item in located.lines.items() if item[0]]:
        located.lines.setdefault((field_of(str(key)), *inner), line)
    try:
        return beside(fields_from(data), located.path.parent)
    except BadInput as error:
        raise BadInput(f"{located.path}: {error}") from error
