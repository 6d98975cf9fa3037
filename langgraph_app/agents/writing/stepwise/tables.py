"""Shows a source's table as a table, for a small model that would garble it as prose."""

from langgraph_app.article.document import CELL_SEPARATOR, Block, Sentence, count_words
from langgraph_app.article.evidence import Passage

_ROWS = range(2, 9)
_WORDS_A_CELL = 6


def table_of(passage: Passage) -> Block | None:
    """None unless its rows are few, short and all under the same headers."""
    rows = [
        [cell.partition(": ") for cell in line.split("; ")] for line in passage.text.split("\n")
    ]
    headers = {tuple(name for name, _, _ in row) for row in rows}
    values = [[value for _, _, value in row] for row in rows]
    short = all(0 < count_words(value) <= _WORDS_A_CELL for row in values for value in row)
    if len(rows) not in _ROWS or len(headers) > 1 or not short or "|" in passage.text:
        return None
    sentences = (Sentence(text=CELL_SEPARATOR.join(row), passages=(passage.id,)) for row in values)
    return Block(kind="table", header=headers.pop(), sentences=tuple(sentences))
