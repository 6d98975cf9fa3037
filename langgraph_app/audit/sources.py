"""The sources of a check."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from langgraph_app.article.brief import Brief
from langgraph_app.article.corpus import Reading, SourceDocument
from langgraph_app.article.findings import NotChecked
from langgraph_app.core.errors import BadInput
from langgraph_app.core.types import Value, one_line
from langgraph_app.research.files import document_of, is_path, read_sources, unread_pages
from langgraph_app.research.readers import content_id, read_bytes
from langgraph_app.research.settings import ResearchSettings


class Sources(Value):
    documents: tuple[SourceDocument, ...] = ()
    unread: tuple[str, ...] = ()
    """Why each file that gave nothing could not be read."""

    def without(self, name: str, data: bytes) -> "Sources":
        """A draft that lies in the folder of its sources is no evidence for itself."""
        if not any(document.source.name == name for document in self.documents):
            return self
        own = content_id(name, data)
        others = tuple(document for document in self.documents if document.source.id != own)
        if not others:
            raise BadInput(
                "A draft is no source, and there is no other.", remedy="Name what it rests on."
            )
        return Sources(documents=others, unread=self.unread)

    def not_checked(self) -> Iterator[NotChecked]:
        gaps = (why for one in self.documents for why in unread_pages(one.source.name, one.reading))
        return (NotChecked(check="source", reason=why) for why in (*self.unread, *gaps))


def sources_in_memory(
    files: Mapping[str, bytes], read: Callable[[str, bytes], Reading] = read_bytes
) -> Sources:
    """From file names and contents. Raises `BadInput` for one that cannot be read."""
    return Sources(documents=tuple(document_of(n, read(n, data)) for n, data in files.items()))


def sources_on_disk(paths: Sequence[str], settings: ResearchSettings) -> Sources:
    if remote := next((path for path in paths if not is_path(path)), None):
        raise BadInput(
            f"{one_line(remote)} is not a file, and a check reads only files.",
            remedy="Save the page, and give its path.",
        )
    found = read_sources(Brief(topic="check", sources=tuple(paths)), settings)
    return Sources(
        documents=found.documents, unread=tuple(query.detail for query in found.failures)
    )
