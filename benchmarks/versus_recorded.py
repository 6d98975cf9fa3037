"""A strong model's recorded replies, for the simulator to give again at a hosted model's latency.

`recorded/` holds an invented brief and sources, each reply of one run, and the article that the
same model wrote alone. All of it is model-written.
"""

import json
import re
import time
from pathlib import Path

from openai import OpenAI

from langgraph_app.briefs.files import read_brief
from langgraph_app.research.readers import read_bytes

FOLDER = Path(__file__).with_name("recorded")
BRIEF = read_brief(str(FOLDER / "brief.yaml"))
ALONE = "Write the best article that you can for this brief, from these sources."
_PLACE = re.compile(
    r"^- section \d+|^Your lines are .*|^Computed by code|^One part of your reply, \S+",
    re.MULTILINE,
)


def key_of(task, text):
    """A request's place in the run, which outlives a change to the wording of a prompt."""
    return " | ".join([task, *dict.fromkeys(_PLACE.findall(text))])


def recorded_reply(question):
    if ALONE in question.text:
        return (FOLDER / "alone.md").read_text()
    replies = json.loads((FOLDER / "replies.json").read_text())
    reply = replies[key_of(question.task, question.text)]
    return json.dumps(reply, ensure_ascii=False, separators=(",", ":"))


def model_alone():
    """One streamed call with the sources' text. It checks nothing."""
    files = sorted((FOLDER / "sources").iterdir())
    texts = [p.text for file in files for p in read_bytes(file.name, file.read_bytes()).excerpts]
    prompt = "\n".join([ALONE, *BRIEF.as_evidence(), *texts])
    client, arrivals, text = OpenAI(), [], ""
    started, cpu = time.perf_counter(), time.process_time()
    messages = [{"role": "user", "content": prompt}]
    for chunk in client.chat.completions.create(model="gpt-4o", messages=messages, stream=True):
        if chunk.choices and chunk.choices[0].delta.content:
            arrivals.append(time.perf_counter() - started)
            text += chunk.choices[0].delta.content
    cpu = time.process_time() - cpu
    return {"wall": arrivals[-1], "first_text": arrivals[0], "cpu": cpu, "words": len(text.split())}
