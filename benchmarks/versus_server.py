"""The one simulator that both sides of the comparison call, with search and embeddings added.

Its pages are invented, from a seed. Chat runs at `HOSTED` latency, and a search takes 1 s.
"""

import asyncio
import itertools
import json
import random
import re
import zlib

from starlette.responses import JSONResponse

from benchmarks.versus_recorded import BRIEF, recorded_reply
from langgraph_app.testing.question import Question
from langgraph_app.testing.script import Outcome, Script
from langgraph_app.testing.simulator import HOSTED, Simulator

TOPIC = "How community orchards are planned and funded"
SUBJECTS = """volunteers growers councils schools neighbours trustees gardeners charities residents
    beekeepers wardens donors students families surveyors nurseries""".split()
VERBS = """planted pruned mapped watered grafted fenced mulched surveyed restored harvested labelled
    funded planned inspected cleared""".split()
THINGS = """apple_trees pear_trees plum_trees hedges terraces meadows ponds paths beds saplings
    cordons benches plots borders rootstocks""".split()
PLACES = """riverside hillside school hospital estate parish railway harbour market quarry mill
    chapel""".split()
REASONS = """to_protect_the_soil to_attract_insects before_the_first_frost with_a_small_grant
    after_a_public_meeting during_a_dry_summer on_unused_land with_borrowed_tools""".split()


def sentence(rng):
    words = [rng.choice(group) for group in (PLACES, SUBJECTS, VERBS, THINGS, REASONS)]
    text = "At the {} community orchard, {} {} {n} {} {}.".format(*words, n=rng.randint(12, 900))
    return text.replace("_", " ")


def page(number):
    rng = random.Random(number)
    parts = [
        f"## {rng.choice(VERBS).capitalize()} orchards\n\n"
        + " ".join(sentence(rng) for _ in range(6))
        for _ in range(10)
    ]
    return "\n\n".join([f"# {TOPIC}, part {number}", *parts])


def pages(query, count):
    first = zlib.crc32(query.encode()) % 100 * 100
    return [
        {"url": f"https://orchards.example/{n}", "title": f"Orchards {n}", "raw_content": page(n)}
        for n in range(first, first + count)
    ]


def peer_reply(text):
    """gpt-researcher's three calls. Its article has the length and the links that it asks for."""
    if "agent_role_prompt" in text:
        role = "You are a careful writer on horticulture. Write objective, well-structured reports."
        return json.dumps({"server": "Horticulture Agent", "agent_role_prompt": role})
    if "search queries" in text and "list of strings" in text:
        return json.dumps([f"{TOPIC} {angle}" for angle in ("costs", "examples", "history")])
    rng, links = random.Random(0), sorted(set(re.findall(r"https://orchards\.example/\d+", text)))
    wanted, paragraphs = int(re.findall(r"at least (\d+) words", text)[-1]), []
    for link in itertools.cycle(links):
        if len(" ".join(paragraphs).split()) >= wanted:
            break
        paragraphs.append(" ".join(sentence(rng) for _ in range(4)) + f" ([Orchards]({link}))")
    return "\n\n".join([f"# {TOPIC}", *paragraphs, "## References", "\n".join(links[:10])])


class BothSides(Script):
    def play(self, question: Question) -> Outcome:
        if BRIEF.topic in question.text:
            return Outcome(recorded_reply(question))
        if question.task:
            return super().play(question)
        return Outcome(peer_reply(question.text))


class Server(Simulator):
    def app(self):
        app = super().app()
        app.add_route("/search", self.tavily, methods=["POST"])
        app.add_route("/retrieve", self.retrieve)
        app.add_route("/v1/embeddings", self.embeddings, methods=["POST"])
        return app

    async def tavily(self, request):
        asked = await request.json()
        await asyncio.sleep(1)
        return JSONResponse({"results": pages(asked["query"], asked["max_results"])})

    async def retrieve(self, request):
        await asyncio.sleep(1)
        return JSONResponse(pages(request.query_params["query"], 5))

    async def embeddings(self, request):
        inputs = (await request.json())["input"]
        data = [
            {"object": "embedding", "index": n, "embedding": [1.0, *[0.01 * (n % 7)] * 63]}
            for n in range(1 if isinstance(inputs, str) else len(inputs))
        ]
        usage = {"prompt_tokens": 0, "total_tokens": 0}
        return JSONResponse({"object": "list", "data": data, "model": "any", "usage": usage})


if __name__ == "__main__":
    simulator = Server(BothSides(remember=False), HOSTED)
    server, listener = simulator.server()
    print(simulator.url, flush=True)
    server.run([listener])
