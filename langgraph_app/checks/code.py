"""Parses code examples for syntax. Nothing is ever run."""

import ast
import json
import re
import textwrap
import tomllib
import warnings
from collections.abc import Callable
from xml.parsers import expat

import yaml

from langgraph_app.article.document import Block, Document, Place
from langgraph_app.article.findings import Finding

MAX_CHARACTERS = 100_000
_NOT_CODE = {"text", "txt", "plain", "plaintext", "output", "console", "log", "markdown", "md"}
_NOTEBOOK_COMMAND = re.compile(r"^(%%?|!)[a-z].*", re.MULTILINE)
_MISTAKES = (SyntaxError, ValueError, yaml.YAMLError, expat.ExpatError, RecursionError, MemoryError)


def _python(code: str) -> None:
    if code.lstrip().startswith(">>>"):
        code = "\n".join(re.findall(r"^(?:>>>|\.\.\.) ?(.*)", code, re.MULTILINE))
    with warnings.catch_warnings(action="ignore"):
        ast.parse(_NOTEBOOK_COMMAND.sub("", code))


def _json_lines(code: str) -> None:
    for line in filter(str.strip, code.split("\n")):
        json.loads(line)


def _yaml(code: str) -> None:
    # Events only: no tag is resolved and no object is built.
    list(yaml.parse(code, Loader=yaml.BaseLoader))


def _xml(code: str) -> None:
    # An excerpt may have several elements at its top. A default handler stops entity expansion.
    parser = expat.ParserCreate()
    parser.DefaultHandler = lambda _: None
    whole = re.match(r"\s*<(\?xml|!DOCTYPE)", code)
    parser.Parse(code.strip() if whole else f"<excerpt>{code}</excerpt>", True)


_PARSERS: dict[str, Callable[[str], object]] = {
    **dict.fromkeys(("python", "python3", "py", "pycon"), _python),
    **dict.fromkeys(("yaml", "yml"), _yaml),
    **dict.fromkeys(("jsonl", "ndjson"), _json_lines),
    "json": json.loads,
    "toml": tomllib.loads,
    "xml": _xml,
}


def check_code(document: Document) -> list[Finding]:
    return [
        finding
        for s, section in enumerate(document.sections)
        for b, block in enumerate(section.blocks)
        if block.kind == "code" and (finding := _check(block, Place(section=s, block=b)))
    ]


def _check(block: Block, place: Place) -> Finding | None:
    language = block.language.strip().lower()
    if language in _NOT_CODE:
        return None
    if reason := _why_not_parsed(block, language):
        message = f"This code was not checked for syntax: {reason}."
        return Finding(check="code_not_parsed", message=message, place=place, blocking=False)
    try:
        _PARSERS[language](textwrap.dedent(block.code))
    except _MISTAKES as error:
        why = " ".join(str(error).replace("<unknown>, ", "").split())[:200] or "nested too deeply"
        message = f"This {language} example does not parse: {why}. Correct its syntax."
        return Finding(check="code_syntax", message=message, place=place, text=block.code)
    return None


def _why_not_parsed(block: Block, language: str) -> str:
    if language not in _PARSERS:
        return f"there is no parser for {language}" if language else "it names no language"
    if len(block.code) > MAX_CHARACTERS:
        return f"it is over {MAX_CHARACTERS:,} characters long"
    return ""


def has_code(document: Document) -> bool:
    return any(block.code for section in document.sections for block in section.blocks)
