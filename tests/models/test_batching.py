import asyncio
import json

import httpx2
from hypothesis import given
from hypothesis import strategies as st

from langgraph_app.models.batching import _Batched


class Pieces(httpx2.AsyncByteStream):
    def __init__(self, data, size):
        self.pieces = [data[n : n + size] for n in range(0, len(data), size)]

    async def __aiter__(self):
        for piece in self.pieces:
            yield piece


def event(delta, stop=None):
    chunk = {"choices": [{"delta": delta, "finish_reason": stop}]}
    return f"data: {json.dumps(chunk, ensure_ascii=False)}"


def meaning(stream):
    """Its events in order, with neighbouring pieces of text joined."""
    events = []
    for block in filter(None, stream.replace("\r\n", "\n").split("\n\n")):
        if block in OTHERS:
            events.append([block])
            continue
        text = json.loads(block[5:])["choices"][0]["delta"]["content"]
        events.append(events.pop() + text if events and isinstance(events[-1], str) else text)
    return events


OTHERS = [
    event({"role": "assistant", "content": ""}),
    event({"content": "last"}, "length"),
    event({"content": "", "refusal": "No."}),
    'event: error\ndata: {"error": {"message": "Down."}}',
    ": keep-alive",
    "data: [DONE]",
]
texts = st.text('aé日"\n', min_size=1, max_size=3).map(lambda text: event({"content": text}))


@given(
    st.lists(texts | st.sampled_from(OTHERS)), st.integers(1, 300), st.sampled_from(["\n", "\r\n"])
)
def test_batching_changes_no_text_and_no_other_event(events, size, newline):
    sent = "".join(f"{block}\n\n" for block in events).replace("\n", newline)

    async def read():
        return b"".join([piece async for piece in _Batched(Pieces(sent.encode(), size))])

    assert meaning(asyncio.run(read()).decode()) == meaning(sent)
