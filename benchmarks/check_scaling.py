"""How the cost of `copydesk check` grows with the draft. Other options go to the command.

python benchmarks/check_scaling.py SOURCES_FOLDER [--words 1500 15000]
"""

import argparse
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from langgraph_app.audit.sources import sources_on_disk
from langgraph_app.checks.text import split_sentences
from langgraph_app.research.settings import ResearchSettings


def draft_of(sentences, words):
    """Each sentence lacks a word of its source, so that the model has to read every one."""
    chance, parts = random.Random(0), []
    while sum(len(part.split()) for part in parts) < words:
        if len(parts) % 13 == 0:
            parts.append(f"## {' '.join(chance.choice(sentences).split()[:4])}")
        kept = chance.choice(sentences).split()
        del kept[chance.randrange(1, len(kept) - 1)]
        parts.append(" ".join(kept))
    return "\n\n".join(parts)


def cpu_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources")
    parser.add_argument("--words", type=int, nargs="+", default=[1500, 15000])
    options, others = parser.parse_known_args()
    documents = sources_on_disk([options.sources], ResearchSettings()).documents
    prose = [e.text for one in documents for e in one.reading.excerpts if not e.tabular]
    sentences = [s for text in prose for s in split_sentences(text, "en") if s.endswith(".")]
    sentences = [sentence for sentence in sentences if 8 <= len(sentence.split()) <= 40]
    for words in options.words:
        with tempfile.TemporaryDirectory() as folder:
            draft = Path(folder, "draft.md")
            draft.write_text(draft_of(sentences, words), encoding="utf-8")
            check = ["check", draft, "--source", options.sources, "--json", *others]
            started, used = time.perf_counter(), cpu_seconds()
            command = [sys.executable, "-m", "langgraph_app", *check]
            report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
        wall, cpu = time.perf_counter() - started, cpu_seconds() - used
        print(f"{report['words']} words: {wall:.1f} s, {cpu:.1f} s of CPU. {report['standings']}")


if __name__ == "__main__":
    main()
