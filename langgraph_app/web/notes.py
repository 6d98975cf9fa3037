"""A person's unsent notes and vouches, as fields of a form.

A field's name tells what it is about by hashes of the words there, and never by a position. So a
note stays with its sentence or section however the text around it changes.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from langgraph_app.article.outputs import Article, Seo
from langgraph_app.article.review import lines_in
from langgraph_app.core.errors import BadInput
from langgraph_app.core.review import Note
from langgraph_app.core.types import sha256

WHOLE = "notes"
PREFIXES = (WHOLE, "note.", "vouch.", "withdraw.")
_LONGEST = 20_000


def _hash(text: str) -> str:
    return sha256(text)[:12]


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    text: str = ""
    section: int | None = None
    sentence: str = ""


class Notes:
    def __init__(self, article: Article, seo: Seo | None, fields: Mapping[str, str]) -> None:
        self.fields, self._sections = fields, article.document.sections
        self._lines = lines_in(article.document, seo)
        self._by_hash = {_hash(line): line for line in self._lines}

    def on_section(self, s: int) -> Field:
        section = self._sections[s]
        first = next((sentence.text for sentence in section.sentences), "")
        name = f"note.section.{_hash(section.heading)}.{_hash(first)}"
        return Field(name, f"Section {s + 1}: {section.heading or first}", section=s)

    def on_line(self, text: str) -> Field:
        s = self._lines.get(text)
        heading = "" if s is None else self._sections[s].heading
        return Field(f"note.line.{_hash(heading)}.{_hash(text)}", f"“{text}”", sentence=text)

    def tick(self, action: str, text: str) -> str:
        return f"{action}.{_hash(text)}"

    def ticked(self, action: str) -> list[str]:
        return [line for line in self._lines if self.fields.get(self.tick(action, line))]

    @property
    def placed(self) -> list[Field]:
        """The notes on sections and sentences, in reading order."""
        written = {
            n: text for n, text in self.fields.items() if n.startswith("note.") and text.strip()
        }
        found = [self._placed(name, text) for name, text in written.items()]
        return sorted(found, key=lambda f: f.section or self._lines.get(f.sentence) or 0)

    @property
    def whole(self) -> str:
        return self.fields.get(WHOLE, "")

    @property
    def count(self) -> int:
        return len(self.placed) + bool(self.whole.strip())

    def comments(self) -> list[Note]:
        if any(len(field.text) > _LONGEST for field in self.placed):
            raise BadInput(f"A note has over {_LONGEST:,} characters.", remedy="Shorten it.")
        return [Note(text=f.text, section=f.section, sentence=f.sentence) for f in self.placed]

    def _placed(self, name: str, text: str) -> Field:
        kind, heading, line = (*name.split(".")[1:], "", "", "")[:3]
        heading, line = self._by_hash.get(heading, ""), self._by_hash.get(line, "")
        if kind == "line" and line:
            return Field(name, self.on_line(line).label, text, sentence=line)
        s = self._lines.get(heading or line)
        if s is None:
            return Field(name, "Text that has since changed", text)
        changed = " (its sentence has since changed)" if kind == "line" else ""
        return Field(name, self.on_section(s).label + changed, text, section=s)
