"""What a document is, whose it is and when it is from. An empty field is better than a guess."""

import re
from dataclasses import dataclass
from email.utils import getaddresses

from langgraph_app.article.evidence import SourceKind
from langgraph_app.research.cleaning import is_ended, tidy
from langgraph_app.research.elements import Heading, Layout, Paragraph, Table
from langgraph_app.research.tables import WRITTEN_DATE, iso_date

_MAX_FIELD = 200
_JUNK_TITLE = re.compile(
    r"\.[a-z]\w{1,3}$|^untitled|^microsoft |^\(?anonymous|^(?:document|slide|book|title) ?\d*$"
    r"|^(?:word document|powerpoint presentation|presentation\d*|about:blank)$|\{[{%]|^\S*_\S*$",
    re.IGNORECASE,
)
_SECTION = re.compile(
    r"(?:1\.? )?(?:introduction|overview|(?:executive )?summary|abstract|background|contents)",
    re.IGNORECASE,
)
_JUNK_AUTHOR = re.compile(
    r"python|openpyxl|microsoft|office|\buser\b|admin|owner|unknown|anonymous|author|un-named"
    r"|apache|steve canny|[{@\\/\d]",  # He is the author of every new python-pptx file.
    re.IGNORECASE,
)
_NAME = r"[A-ZÀ-Þ][\w'’.-]*(?: (?:(?:van|von|de|der|da|la) )*[A-ZÀ-Þ][\w'’.-]*){1,3}"
_NAMES = rf"{_NAME}(?:(?:, {_NAME})*,? (?:and|&) {_NAME})?"
_BYLINE = re.compile(rf"(?:(?:Written |Prepared )?[Bb]y:?|Authors?:) ({_NAMES})(?:$| ?[,.;|·(])")
_DATE = re.compile(rf"{WRITTEN_DATE.pattern}|\b\d{{4}}-\d\d-\d\d(?!\d)", re.IGNORECASE)
_DATING = re.compile(
    r"(?:last )?(?:date:|dated|published|posted|updated|revised|issued|released|approved|adopted"
    r"|exported|recorded|draft|version|stand:|datum:)",
    re.IGNORECASE,
)
_DATELINE = re.compile(r"[A-Z][A-Z .]{2,30}(?:, [A-Z][\w. ]{1,20})?[,–—(-] ?$")
_PAPER = re.compile(
    r"\bworking paper\b|\bpreprint\b|\barxiv:|\bdoi\b\S{0,5} ?10\.|^abstract\b", re.IGNORECASE
)
_MAIL_HEADER = re.compile(r"(From|To|Cc|Date|Sent|Subject): *(.*)", re.IGNORECASE)


@dataclass
class SourceCard:
    title: str
    kind: SourceKind
    authors: tuple[str, ...]
    publisher: str
    published: str | None


def card_of(layout: Layout) -> SourceCard:
    """The document's metadata. Its first page overrides the file's properties, often stale."""
    lines = _opening(layout)
    if mail := _mail_card(lines):
        return mail
    title = _title(layout)
    top = [line for line in lines[:4] if line]
    kind = layout.kind
    authors = next((found[1] for line in top if (found := _BYLINE.match(line))), "")
    # A page's title ends with its site, as in "Prices | Help | Acme".
    site = layout.title.rpartition(" | ")[2] if " | " in layout.title else ""
    publisher = layout.publisher or (site if tidy(site) != title else "")
    if kind == "document" and any(
        _PAPER.search(line[:150])
        for line in lines
        if len(line) < 150 or line[:8].lower() == "abstract"
    ):
        kind = "paper"
        named = (
            re.match(rf"({_NAME}(?:, {_NAME})*,? and {_NAME})(?:\. |$)", line) for line in top[1:]
        )
        authors = authors or next((found[1] for found in named if found), "")
        issuers = (re.match(r"([^,]{5,80}), Working Paper", line) for line in top)
        publisher = publisher or next((found[1] for found in issuers if found), "")
    names = (
        re.split(r",? (?:and|&) |, ", authors.rstrip(".")) if authors else _named(layout.authors)
    )
    published = next(filter(None, map(_own_date, top)), "") or date_in(layout.published)
    return SourceCard(title, kind, tuple(names), tidy(publisher)[:_MAX_FIELD], published or None)


def date_in(text: str) -> str:
    found = _DATE.search(text)
    return iso_date(found[0]) if found else ""


def _opening(layout: Layout) -> list[str]:
    lines: list[str] = []
    for element in layout.elements[:10]:
        if isinstance(element, Paragraph):
            lines += element.lines[:10] or [element.text]
        elif isinstance(element, Heading) and not (
            lines
            and 1 < element.level < 7
            and date_in(element.text)
            and not _BYLINE.match(lines[-1])
        ):
            lines.append(element.text)
        elif isinstance(element, Table) and not lines:
            return [tidy(element.caption)]
        else:
            break  # A dated heading further down is an entry in a log, and not the log's date.
    return [tidy(line[:400]) for line in lines if line]


def _title(layout: Layout) -> str:
    named = tidy(layout.title.split(" | ")[0])
    named = "" if _JUNK_TITLE.search(named) else named[:_MAX_FIELD]
    tops = (
        tidy(one.text) for one in layout.elements if isinstance(one, Heading) and one.level == 1
    )
    named = next((top for top in tops if named.startswith(f"{top} - ")), named)  # Less its site.
    opening = [part for part in layout.elements[:8] if isinstance(part, Heading)]
    first = next((part for part in opening if part.level == 1), opening[0] if opening else None)
    if not first or not (text := tidy(first.text)[:_MAX_FIELD]) or "{{" in text:
        return named
    levels = [part.level for part in layout.elements if isinstance(part, Heading)]
    alone = sum(level <= first.level for level in levels) == 1
    opens = first is layout.elements[0] and layout.kind != "spreadsheet"
    if first.level == 1 and not _SECTION.fullmatch(text):
        return text if alone or not named or text in layout.title else named
    return named or (text if alone and opens and not _SECTION.fullmatch(text) else "")


def _named(authors: list[str]) -> list[str]:
    """The real names among a file's authors. A single word is usually a login."""
    names = (tidy(name)[:_MAX_FIELD] for author in authors for name in author.split(";"))
    real = [name for name in dict.fromkeys(names) if " " in name and not _JUNK_AUTHOR.search(name)]
    return real[:20]


def _own_date(line: str) -> str:
    """The document's own date, if the line states it. A date that it only mentions is not."""
    found = _DATE.search(line)
    if not found:
        return ""
    before, after = line[: found.start()], line[found.end() :]
    clause = re.split(r"\. |[|·] ", before)[-1]
    labelled = (
        _DATING.match(clause)
        and len(clause.split()) <= 7
        and not re.search(r"\b(?:until|by|from|before|for|due) $", clause)
    )
    dateline = _DATELINE.match(before) and re.match(r"\)? ?[-–—/(:]", after)
    set_off = not before or re.search(r"(?:[,|·(–—-]|exported|day,?) ?$", before)
    alone = not after.strip(" ).") or (not before and re.match(r" ?[|·–—:-] \D", after))
    titled = set_off and alone and len(line.split()) <= 25 and not (before and is_ended(line))
    return (
        iso_date(found[0]) if labelled or dateline or (titled and not _DATE.search(after)) else ""
    )


def _mail_card(lines: list[str]) -> SourceCard | None:
    headers: dict[str, str] = {}
    for line in lines:
        if not (found := _MAIL_HEADER.fullmatch(line)):
            if headers or line is not lines[0]:
                break
            continue
        headers.setdefault(found[1].lower(), found[2])
    if "from" not in headers or not headers.keys() & {"subject", "to"}:
        return None
    senders = getaddresses([headers["from"]]) if "@" in headers["from"] else [(headers["from"], "")]
    authors = tuple(filter(None, (name or address for name, address in senders)))
    sent = date_in(headers.get("date") or headers.get("sent", ""))
    return SourceCard(headers.get("subject", "")[:_MAX_FIELD], "email", authors, "", sent or None)
