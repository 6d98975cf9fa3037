"""An email, as a mail program saves it."""

import email
import email.policy
from email.message import EmailMessage

from langgraph_app.research.cleaning import decode
from langgraph_app.research.elements import BROKEN, Element, Layout, Paragraph, Unreadable
from langgraph_app.research.readers.html import layout_of
from langgraph_app.research.readers.text import text_layout


def read_eml(data: bytes) -> Layout:
    layout = Layout([], kind="email")
    try:
        # An editor may have put a byte order mark before the headers.
        message = email.message_from_bytes(
            data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=email.policy.default
        )
        layout.elements = _message(message, layout.gaps)
    except (LookupError, ValueError, AttributeError, TypeError) as error:
        # The parser of headers raises whatever it runs into.
        raise Unreadable(BROKEN) from error
    return layout


def _message(message: EmailMessage, gaps: list[str]) -> list[Element]:
    names = ("From", "To", "Cc", "Date", "Subject")
    lines = [f"{name}: {message[name]}" for name in names if message[name]]
    elements: list[Element] = [Paragraph(". ".join(lines), lines=lines)] if lines else []
    # Only the HTML shows what was struck out.
    if (body := message.get_body(("html", "plain"))) is not None:
        content = body.get_payload(decode=True)
        text = (
            body.get_content()
            if body.get_content_charset()
            else decode(content if isinstance(content, bytes) else b"")
        )
        read = layout_of if body.get_content_subtype() == "html" else text_layout
        elements += read(text.replace("\r\n", "\n")).elements
    unread = []
    for part in message.iter_attachments():
        if part.get_content_type() == "message/rfc822":
            elements += _message(part.get_content(), gaps)
        elif part.is_attachment():
            unread.append((part.get_filename() or "one with no name")[:100])
    if unread:
        gaps.append(
            f"has attachments that were not read: {', '.join(unread[:10])}. "
            "Save them, and give them as sources of their own."
        )
    return elements
