"""Keeps what a person typed through a model's rewriting. Asking the model is not enough."""

from collections.abc import Collection

from langgraph_app.article.document import Block, Document, Section, Sentence
from langgraph_app.article.outputs import Plan
from langgraph_app.checks.text import counterparts, nearest, trigrams

KEPT = (
    "What a person typed stays as it was, and what they deleted stays out. "
    "To hand such a sentence to the writer, put a note on it or quote it."
)
_REWORDED = 0.6


def reminder(section: Section, own: Collection[str]) -> list[str]:
    """A note for the writer, if the section has sentences that are not its to change."""
    kept = " ".join(f"“{sentence.text}”" for sentence in section.sentences if sentence.text in own)
    return [f"A person wrote these. Keep each word for word, in its place: {kept}"] if kept else []


def restored_plan(old: Plan, new: Plan, own: Collection[str]) -> Plan:
    fields = {name: getattr(old, name) for name in ("title", "search_title", "description")}
    return new.model_copy(update={name: text for name, text in fields.items() if text in own})


def restored(old: Document, new: Document, own: Collection[str]) -> Document:
    """`new`, with each of the person's lines in `old` back where it was, or as near as can be."""
    if not own:
        return new
    homes = {was: s for s, was in enumerate(counterparts(old, new)) if was is not None}
    # The model may have moved a sentence, or kept its words and lost its emphasis or evidence.
    theirs = {s.text: s for _, _, s in old.walk() if s.text in own}
    new = new.with_sentences({p: [theirs[s.text]] for p, _, s in new.walk() if s.text in theirs})
    present = {sentence.text for _, _, sentence in new.walk()}
    present |= {block.code for section in new.sections for block in section.blocks}
    sections, home = list(new.sections), 0
    for was, section in enumerate(old.sections):
        home = homes.get(was, home)
        keeps_heading = was in homes and section.heading in own
        blocks = _put_back(section, list(sections[home].blocks), {*own} - present, own)
        heading = section.heading if keeps_heading else sections[home].heading
        sections[home] = Section(heading=heading, blocks=tuple(blocks))
    return Document(title=old.title if old.title in own else new.title, sections=tuple(sections))


def without(document: Document, deleted: Collection[str]) -> Document:
    return document.with_sentences({p: [] for p, _, s in document.walk() if s.text in deleted})


def _put_back(
    old: Section, blocks: list[Block], lost: Collection[str], own: Collection[str]
) -> list[Block]:
    after = None
    """The block and sentence that answer to the last of the old ones."""
    for block in old.blocks:
        if block.code in lost:
            blocks = [b for b in blocks if not (b.code and _is_alike(b.code, block.code))]
            blocks.insert(min(after[0] + 1, len(blocks)) if after else 0, block)
            after = None
        for n, sentence in enumerate(block.sentences):
            found = _find(sentence, block, blocks, own)
            if sentence.text in lost:
                after = _insert(sentence, block, blocks, found, after, opens=n == 0)
            else:
                after = found or after
    return blocks


def _is_alike(one: str, other: str) -> bool:
    return nearest(one, [trigrams(other)], _REWORDED) is not None


def _find(
    sentence: Sentence, within: Block, blocks: list[Block], own: Collection[str]
) -> tuple[int, int] | None:
    """Where it stands now, or the model's rewording of it."""
    places = [
        (b, n)
        for b, block in enumerate(blocks)
        for n, other in enumerate(block.sentences)
        if other.text == sentence.text or other.text not in own
        if len(block.header) == len(within.header)
    ]
    texts = [trigrams(blocks[b].sentences[n].text) for b, n in places]
    index = nearest(sentence.text, texts, _REWORDED)
    return None if index is None else places[index]


def _insert(
    sentence: Sentence,
    within: Block,
    blocks: list[Block],
    reworded: tuple[int, int] | None,
    after: tuple[int, int] | None,
    *,
    opens: bool,
) -> tuple[int, int]:
    b, n = reworded or ((after[0], after[1] + 1) if after else (0, 0))
    fits = b < len(blocks) and (blocks[b].kind, blocks[b].header) == (within.kind, within.header)
    if not reworded and (opens or not fits):
        b = b + 1 if after else 0
        blocks.insert(b, within.model_copy(update={"sentences": (sentence,)}))
        return b, 0
    around = blocks[b].sentences
    sentences = (*around[:n], sentence, *around[n + 1 if reworded else n :])
    blocks[b] = blocks[b].model_copy(update={"sentences": sentences})
    return b, n
