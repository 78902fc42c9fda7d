"""A turn that no attempt can finish must not block its conversation for ever."""

import asyncio

import pytest

from kibitz.cli.services import running
from kibitz.contracts.stored.v1.events_pb2 import TurnPending
from kibitz.contracts.v1.response_pb2 import ReplyPiece
from kibitz.contracts.v1.response_rpc import ResponseServicer
from kibitz.contracts.v1.state_pb2 import TurnRef
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.contracts.v1.turn_pb2 import TURN_STATUS_FAILED, TURN_STATUS_PENDING, TURN_STATUS_REPLIED
from kibitz.dialogue.service import MAX_ATTEMPTS
from kibitz.gateway.publisher import Publisher
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.bundle import Bundle
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.errors import UnavailableError
from kibitz.shared.platform.runtime import Host
from kibitz.shared.platform.settings import Settings
from tests.support.clock import Clock
from tests.support.turns import claim, message


class Choking(ResponseServicer):
    def __init__(self):
        self.asked = []

    async def reply(self, request):
        self.asked.append(request.context.message.text)
        if request.context.message.text == "poison":
            raise UnavailableError("The replica stopped answering.")
        yield ReplyPiece(text="Fine.")


@pytest.mark.parametrize("workers_killed", [0, MAX_ATTEMPTS], ids=["a service fails", "its workers die"])
async def test_it_ends_with_an_apology_and_the_next_turn_is_answered(workers_killed):
    clock, response = Clock(), Choking()
    settings = Settings(lease_seconds=10**6)
    async with Host.open(settings, clock) as host, running(host, ["state"]), Runtime("test", host) as runtime:
        await Publisher(runtime).publish(Bundle(Agent(name="bot")))
        await runtime.serve(response)
        state = runtime.client(StateClient)
        poison, following = await state.submit(message("poison")), await state.submit(message("hello"))
        for _ in range(workers_killed):
            await claim(state, poison)
            clock.now += settings.lease_seconds

        async with running(host, ["dialogue"]):
            while (following := await state.get_turn(TurnRef(id=following.id))).status == TURN_STATUS_PENDING:
                # In place of the sweep, which would take a second for each attempt.
                await runtime.bus.publish(TurnPending(conversation_id=poison.conversation_id))
                await asyncio.sleep(0.01)
                clock.now += 2
        poison = await state.get_turn(TurnRef(id=poison.id))

    assert (poison.status, poison.outcome.text[:5]) == (TURN_STATUS_FAILED, "Sorry")
    assert following.status == TURN_STATUS_REPLIED
    assert response.asked == ["poison"] * (MAX_ATTEMPTS - workers_killed) + ["hello"]
