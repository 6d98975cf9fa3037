"""Is the right passage in the top five, and are off-topic briefs refused?

    python benchmarks/research_quality.py CORPUS [--embeddings]

`--embeddings` compares all-MiniLM-L6-v2, and needs `onnxruntime` and `tokenizers<0.23`, which
Copydesk does not install.
"""

import argparse
import asyncio
import time

from research_questions import OFF_TOPIC, ON_TOPIC, QUESTIONS

from langgraph_app.core.brief import Brief
from langgraph_app.research.files import read_sources
from langgraph_app.research.index import Index
from langgraph_app.research.selection import best
from langgraph_app.research.settings import ResearchSettings
from langgraph_app.research.shelf import open_shelf

MODEL = "Xenova/all-MiniLM-L6-v2"


def report(name, index, scores_for):
    ranks = {}
    for question, marks in QUESTIONS.items():
        texts = [index.excerpt(key).text for key in best(index, scores_for(question))]
        right = (at for at, text in enumerate(texts, 1) if any(mark in text for mark in marks))
        ranks[question] = next(right, 99)
    tops = (f"top {top}: {sum(rank <= top for rank in ranks.values())}" for top in (1, 3, 5))
    print(f"{name}, of {len(ranks)} questions: {', '.join(tops)}")
    for question in (question for question, rank in ranks.items() if rank > 5):
        print(f"  missed: {question}")


def embedder():
    import numpy
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(256)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    weights = hf_hub_download(MODEL, "onnx/model_quantized.onnx")
    session = onnxruntime.InferenceSession(weights, options)

    def embed(text):
        ids = numpy.array([tokenizer.encode(text).ids])
        given = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        vector = session.run(None, given)[0][0].mean(axis=0)
        return vector / numpy.linalg.norm(vector)

    return embed


def compare_embeddings(index, keywords):
    embed, started = embedder(), time.process_time()
    vectors = {
        (number, at): embed(" ".join((holding.source.title, *excerpt.headings, excerpt.text)))
        for number, holding in enumerate(index.holdings)
        for at, excerpt in enumerate(holding.reading.excerpts)
    }
    print(f"Embedding {len(vectors)} passages: {time.process_time() - started:.1f} s of CPU")

    def dense(question):
        asked = embed(question)
        return {key: float(vector @ asked) for key, vector in vectors.items()}

    def both(question):
        near, words = dense(question), keywords(question)
        return {key: score / max(near.values()) + words.get(key, 0) for key, score in near.items()}

    report("Embeddings", index, dense)
    report("Both", index, both)


async def is_accepted(topic, corpus):
    return bool((await open_shelf(Brief(topic=topic, sources=(corpus,))).select([])).passages)


async def topics(corpus):
    for name, cases, right in (("accepted", ON_TOPIC, True), ("refused", OFF_TOPIC, False)):
        wrong = [topic for topic in cases if await is_accepted(topic, corpus) != right]
        print(
            f"Topics rightly {name}: {len(cases) - len(wrong)} of {len(cases)}",
            *wrong,
            sep="\n  missed: ",
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--embeddings", action="store_true")
    arguments = parser.parse_args()
    started = time.process_time()
    brief = Brief(topic="everything", sources=(arguments.corpus,))
    index = Index(read_sources(brief, ResearchSettings()).holdings)
    print(f"Reading and indexing: {time.process_time() - started:.2f} s of CPU")

    def keywords(question):
        return index.scores(dict.fromkeys(index.terms(question), 1))

    report("Keywords", index, keywords)
    if arguments.embeddings:
        compare_embeddings(index, keywords)
    asyncio.run(topics(arguments.corpus))


if __name__ == "__main__":
    main()
