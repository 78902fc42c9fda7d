"""A model server that keeps its connection busy, and gets nowhere."""

import itertools
import json
import time

import pytest

from kibitz.contracts.stored.v1.message_pb2 import Usage
from kibitz.shared.agents.agent import Agent
from kibitz.shared.models.chat.client import ModelClient
from kibitz.shared.models.chat.messages import Finished, Message
from kibitz.shared.platform.errors import ModelUnavailableError
from kibitz.shared.platform.settings import Settings
from tests.support.web_server import Page, WebServer


def event(finish_reason=None, **delta):
    return f"data: {json.dumps({'choices': [{'delta': delta, 'finish_reason': finish_reason}]})}\n\n".encode()


async def reply_from(pieces, pause=0.02, status=200, kind="text/event-stream", **settings):
    def slowly():
        for piece in pieces:
            yield piece
            time.sleep(pause)

    with WebServer() as server:
        server.pages["/chat/completions"] = lambda _: Page(slowly(), status, {"Content-Type": kind})
        async with ModelClient(Settings(openai_base_url=server.url, **{"model_timeout": 0.2} | settings)) as client:
            return [each async for each in client.stream([Message("user", "Hi")], agent=Agent(name="a"), usage=Usage())]


@pytest.mark.timeout(60)
@pytest.mark.parametrize(
    ("first", "for_ever", "how"),
    [
        (b"", event(), {}),
        (b"", event(content=""), {"pause": 0}),
        (event(content="Well"), event(content=" \n"), {}),
        (b"", b": keep-alive\n\n", {}),
        (b"", b'data: {"choices": []}\n\n', {}),
        (b"", event(tool_calls=[{"index": 0, "function": {"name": "a", "arguments": " "}}]), {}),
        (b"", event(reasoning_content="Hmm. "), {}),
        (event(content="<think>"), event(content="Hmm. "), {}),
        (b"", event(content="And "), {"turn_timeout": 0.5}),
        (b"{", b" ", {"kind": "application/json"}),
        (b"{", b" ", {"kind": "application/json", "status": 500}),
    ],
)
async def test_a_call_that_never_ends_times_out(first, for_ever, how):
    with pytest.raises(ModelUnavailableError, match="timed out"):
        await reply_from(itertools.chain([first], itertools.repeat(for_ever)), **how)


async def test_a_slow_model_that_reasons_and_then_writes_is_waited_for():
    pieces = [*[event(reasoning="Hmm. ")] * 12, *[event(content="Yes. ")] * 12, event("stop")]
    assert (await reply_from(pieces, pause=0.1, model_timeout=1))[-1] == Finished("stop")
