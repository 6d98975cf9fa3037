"""A published article as files: Markdown, HTML, DOCX, PDF and charts.

To add a format, list it in `MEDIA_TYPES` and call its module from `export`, which loads a format's
library only when it is asked for.
"""

from collections.abc import Iterable

from langgraph_app.article.record import AssuranceRecord, Publication
from langgraph_app.core.errors import BadInput
from langgraph_app.delivery.exports.published import checked_article, exact_text, images_of

MEDIA_TYPES = {
    "md": "text/markdown; charset=utf-8",
    "html": "text/html; charset=utf-8",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "pdf": "application/pdf",
}
FORMATS = tuple(MEDIA_TYPES)
RECORD_FILE = "assurance.json"


def export(
    publication: Publication, format: str, *, quotes: bool = False, author: str = ""
) -> bytes:
    """One format. With `quotes`, the HTML shows each claim's supporting quote beside it.

    `author` goes in the metadata of a PDF or DOCX.
    """
    if format == "md":
        return exact_text(publication).encode()
    if format == "html":
        from langgraph_app.delivery.exports.html import render_html

        return render_html(checked_article(publication), quotes=quotes)
    if format == "docx":
        from langgraph_app.delivery.exports.word import render_docx

        return render_docx(checked_article(publication), author)
    if format == "pdf":
        from langgraph_app.delivery.exports.pdf import render_pdf

        return render_pdf(checked_article(publication), author)
    raise BadInput(f"There is no format {format!r}.", remedy=f"Use one of {', '.join(FORMATS)}.")


def record_json(record: AssuranceRecord) -> bytes:
    """Only the fields that it was stored with: any added since would break its signature."""
    return f"{record.model_dump_json(indent=2, exclude_unset=True)}\n".encode()


def files_of(
    publication: Publication, formats: Iterable[str] = (), *, quotes: bool = False, author: str = ""
) -> dict[str, bytes]:
    """By file name: the exact text, its record, its figures, and each other format asked for."""
    record = publication.record
    others = [format for format in dict.fromkeys(formats) if format != "md"]
    return {
        record.file: export(publication, "md"),
        RECORD_FILE: record_json(record),
        **(images_of(record.article) if record.article else {}),
        **{
            f"article.{format}": export(publication, format, quotes=quotes, author=author)
            for format in others
        },
    }
