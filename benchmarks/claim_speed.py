"""How long it takes to give every sentence of a draft its standing, by the draft's length.

    python benchmarks/claim_speed.py FILE.jsonl [FILE.jsonl ...] [--words 1500 15000] [--no-model]

The files are those of claims.py. The draft is a sample of their true claims, so the model has to
read nearly every sentence. Each cites its evidence but every fifth, which cites nothing.
"""

import argparse
import json
import random
import time
from pathlib import Path

from langgraph_app.article.brief import Brief
from langgraph_app.article.document import Block, Document, Section, Sentence
from langgraph_app.article.evidence import Passage, Source
from langgraph_app.article.findings import count_standings
from langgraph_app.catalog.loader import load_catalog
from langgraph_app.checks.context import CheckContext
from langgraph_app.checks.support import check_support
from langgraph_app.checks.text import split_sentences
from langgraph_app.models.entailment import LocalMeaning


def draft_of(claims, words):
    sentences, passages = [], {}
    for n, (text, evidence) in enumerate(claims, 1):
        if words <= 0:
            break
        words -= len(text.split())
        passages[n] = Passage(id=n, source="s", text="\n".join(evidence))
        sentences.append(Sentence(text=text, passages=(n,) if n % 5 else ()))
    return Document(sections=[Section(blocks=[Block(sentences=sentences)])]), passages


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--words", type=int, nargs="+", default=[1500, 15000])
    parser.add_argument("--no-model", action="store_true", help="time the code alone")
    options = parser.parse_args()
    lines = (line for path in options.files for line in path.read_text("utf-8").splitlines())
    true = (case for case in map(json.loads, lines) if case["supported"])
    claims = list({s: c["evidence"] for c in true for s in split_sentences(c["claim"])}.items())
    random.Random(0).shuffle(claims)
    rules = load_catalog().resolve(Brief(topic="Speed"))
    sources = {"s": Source(id="s", title="Evidence", name="evidence.md")}
    for words in options.words:
        document, passages = draft_of(claims, words)
        meaning = None if options.no_model else LocalMeaning()
        wall, cpu = time.perf_counter(), time.process_time()
        found = check_support(document, CheckContext(rules, passages, sources, meaning=meaning))
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        print(f"{document.words} words: {wall:.1f} s, and {cpu:.1f} s of CPU")
        print("  " + "; ".join(count_standings(found.claims)))


if __name__ == "__main__":
    main()
