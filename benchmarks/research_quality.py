"""Is the right passage in the top five, and does a small model's run refuse off-topic briefs?

python benchmarks/research_quality.py CORPUS
"""

import argparse
import asyncio
from itertools import islice

from research_questions import OFF_TOPIC, ON_TOPIC, QUESTIONS

from langgraph_app.agents.writing.stepwise.ranking import relevant
from langgraph_app.article.brief import Brief
from langgraph_app.article.corpus import Found
from langgraph_app.article.evidence import Research
from langgraph_app.research.corpus import corpus_loader


async def main(folder):
    corpus = await corpus_loader(Brief(topic="any", sources=(folder,))).open(Found(), Research())
    ranks = {}
    for question, ranking in zip(QUESTIONS, await corpus.rank([*QUESTIONS]), strict=True):
        texts = [corpus.passages[n].text for n in islice(ranking, 5)]
        right = (at for at, t in enumerate(texts, 1) if any(m in t for m in QUESTIONS[question]))
        ranks[question] = next(right, 99)
    tops = (f"top {top}: {sum(rank <= top for rank in ranks.values())}" for top in (1, 3, 5))
    print(f"Of {len(ranks)} questions: {', '.join(tops)}")
    for question in (question for question, rank in ranks.items() if rank > 5):
        print(f"  missed: {question}")
    for name, topics in (("on", ON_TOPIC), ("off", OFF_TOPIC)):
        kept = [topic for topic in topics if await relevant(corpus, Brief(topic=topic), 400)]
        best = sorted(round(max(scores.values()), 2) for scores in await corpus.rank(topics))
        print(f"{len(kept)} of {len(topics)} {name}-topic briefs found evidence. Scores: {best}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    asyncio.run(main(parser.parse_args().corpus))
