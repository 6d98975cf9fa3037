"""What comes before parsing: the encoding of a text, and the size of an archive."""

import io
import zipfile
import zlib

from charset_normalizer import from_bytes

from langgraph_app.research.elements import Unreadable

MAX_UNPACKED_MB = 200
MAX_XML_MB = 50
BROKEN = "is broken, or is not what its name says. Open it and save it again."
ENCRYPTED = "is encrypted. Save a copy without a password."
_OLE = b"\xd0\xcf\x11\xe0"


def decode(data: bytes) -> str:
    # Left to choose among all code pages, the library takes short Western texts for others, and
    # even among these it can rank a code page above valid UTF-8.
    matches = from_bytes(data, cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"])
    match = min(matches, key=lambda one: "utf_8" not in one.could_be_from_charset, default=None)
    if match is None:
        raise Unreadable("is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return str(match).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def office_archive(data: bytes) -> io.BytesIO:
    """A DOCX or XLSX file that is whole, and small enough when unpacked."""
    if data.startswith(_OLE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise Unreadable(ENCRYPTED)
        raise Unreadable("is encrypted or in an old Office format. Save it as plain DOCX or XLSX.")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_sizes(archive.infolist())
    except (zipfile.BadZipFile, zlib.error, NotImplementedError, ValueError) as error:
        raise Unreadable(BROKEN) from error
    return io.BytesIO(data)


def _check_sizes(members: list[zipfile.ZipInfo]) -> None:
    # The declared sizes can be trusted: `zipfile` never unpacks more of a member than that.
    xml = [member for member in members if member.filename.endswith((".xml", ".rels"))]
    for part, limit in ((members, MAX_UNPACKED_MB), (xml, MAX_XML_MB)):
        if sum(member.file_size for member in part) > limit * 1e6:
            raise Unreadable(f"unpacks to more than {limit} MB. Split it into smaller files.")
