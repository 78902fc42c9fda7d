"""A gateway's and a worker's steps, taken by hand against `state`."""

from kibitz.contracts.stored.v1.turn_pb2 import Outcome
from kibitz.contracts.v1 import state_pb2 as contract
from kibitz.shared.agents.turns.submission import private_message


def message(text, message_id=None, user="ann", conversation="chat"):
    return private_message("bot", user, conversation, text, message_id)


async def claim(state, turn):
    return await state.claim(contract.ClaimRequest(conversation_id=turn.conversation_id))


async def commit(state, assignment, text="ok", /, **outcome):
    return await state.commit(contract.CommitRequest(lease=assignment.lease, outcome=Outcome(text=text, **outcome)))


async def exchange(state, request, /, **outcome):
    return await commit(state, await claim(state, await state.submit(request)), f"re {request.message.text}", **outcome)
