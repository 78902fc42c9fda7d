import asyncio
from contextlib import aclosing

import pytest

from kibitz.contracts.v1.common_pb2 import ROLE_ASSISTANT, ROLE_USER, Usage, Utterance
from kibitz.shared.agents.agent import Agent
from kibitz.shared.errors import ModelUnavailableError
from tests.response.scene import CHAT, pieces, speak
from tests.support.model_server import STALL, Error, Reply

PIRATE = Agent(name="pirate", prompt="Talk like a pirate.")


async def test_the_prompt_is_the_agents_own_and_the_reply_is_untouched(server, model):
    server.script(Reply("Arr, ", "**42** <b>", usage=(7, 2)))
    history = [Utterance(role=ROLE_USER, text="Hi"), Utterance(role=ROLE_ASSISTANT, text="Ahoy")]
    received = await pieces(CHAT, agent=PIRATE, model=model, history=history, text="6 x 7?")
    assert [piece.text for piece in received] == ["Arr, ", "**42** <b>", ""]
    assert received[-1].usage == Usage(model_calls=1, input_tokens=7, output_tokens=2)
    assert [tuple(message.values()) for message in server.requests[0].messages] == [
        ("system", "Talk like a pirate."),
        ("user", "Hi"),
        ("assistant", "Ahoy"),
        ("user", "6 x 7?"),
    ]


async def test_a_model_error_fails_the_reply_with_its_cause(server, model):
    server.answer = Error(401)
    with pytest.raises(ModelUnavailableError, match="OPENAI_API_KEY"):
        await pieces(CHAT, agent=PIRATE, model=model, text="Hi")


async def test_a_reply_that_is_dropped_cancels_the_model_call(server, model):
    server.script(Reply("Arr", STALL))
    async with aclosing(speak(CHAT, agent=PIRATE, model=model, text="Hi")) as stream:
        assert (await anext(stream)).text == "Arr"
    assert await asyncio.to_thread(server.requests[0].abandoned.wait, 30)
