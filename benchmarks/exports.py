"""Times each export of a short and a long article, each in a new process. It needs a CJK font.

python benchmarks/exports.py
"""

import base64
import random
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

import psutil

from langgraph_app.article.document import Block, Document, Image, Section, Sentence
from langgraph_app.article.evidence import Source
from langgraph_app.article.markdown import render
from langgraph_app.article.outputs import Article, Reference
from langgraph_app.article.record import AssuranceRecord, Publication
from langgraph_app.core.trail import Usage
from langgraph_app.core.types import sha256
from langgraph_app.delivery.exports import FORMATS, export

ALPHABETS = {
    "en": "abcdefghijklmnopqrstuvwxyz",
    "ar": "ابتثجحخدذرزسشصضطظعغفقكلمنهوي",
    "zh": "".join(map(chr, range(0x4E00, 0x4E00 + 2500))),
}


def sections(language, words):
    """About 500 words a section, of made-up words whose frequencies fall as in real text."""
    from langgraph_app.delivery.exports.chart import draw_bar_chart

    dice = random.Random(words)
    gap, lengths = ("", (2, 2)) if language == "zh" else (" ", (2, 9))
    letters = ALPHABETS[language]
    known = ["".join(dice.choices(letters, k=dice.randint(*lengths))) for _ in range(8000)]
    text = iter(dice.choices(known, [1 / n for n in range(1, 8001)], k=words * 2))

    def say(count):
        return gap.join(next(text) for _ in range(count))

    def cited(words):
        return Sentence(text=words, passages=(dice.randint(1, 60),))

    for n in range(words // 500):
        blocks = [Block(sentences=[cited(f"{say(18)}.") for _ in range(5)]) for _ in range(5)]
        rows = [cited(" | ".join(say(3) for _ in range(3))) for _ in range(5)]
        blocks.append(Block(kind="table", header=(say(1), say(1), say(1)), sentences=rows))
        blocks.append(Block(kind="code", code="total = sum(loads)\n" * 5))
        if n == 0:
            png = base64.b64encode(draw_bar_chart("Load", "ABC", [3, 2, 1], "321")).decode()
            blocks.append(
                Block(kind="figure", image=Image(filename="a.png", alt="", png_base64=png))
            )
        yield Section(heading=say(4), blocks=blocks)


def publication(language, words):
    references = [
        Reference(number=n, source=Source(id=str(n), title=f"Report {n}", name="r"), passages=(n,))
        for n in range(1, 61)
    ]
    document = Document(title="Benchmark", sections=sections(language, words))
    article = Article(made_from="", document=document, references=references, language=language)
    text = render(article)
    record = AssuranceRecord(
        run_id="", published_at=datetime.now(UTC), text_sha256=sha256(text), topic="", words=words,
        claims=(), checks_run=(), checks_not_run=(), repairs=(), route=(), stages=(), models=(),
        prompts={}, cost=Usage(), seconds=0, article=article,
    )  # fmt: skip
    return Publication(text=text, record=record)


def measure(path, format):
    """CPU time of the first export, which includes importing the format's libraries."""
    loaded = Publication.model_validate_json(Path(path).read_bytes())
    start = time.process_time()
    export(loaded, format)
    seconds = time.process_time() - start
    print(f"{seconds:.2f} s, {psutil.Process().memory_info().rss >> 20} MB")


def main():
    print("| Article |", " | ".join(FORMATS[1:]), "|")
    for language, words in [("en", 1500), *((tag, 15_000) for tag in ALPHABETS)]:
        with tempfile.NamedTemporaryFile() as file:
            Path(file.name).write_text(publication(language, words).model_dump_json(), "utf-8")
            commands = ([sys.executable, __file__, file.name, format] for format in FORMATS[1:])
            cells = [subprocess.check_output(command, text=True).strip() for command in commands]
        print(f"| {words:,} words, {language} |", " | ".join(cells), "|")


if __name__ == "__main__":
    measure(*sys.argv[1:]) if sys.argv[1:] else main()
