import pytest

from kibitz.contracts.stored.v1.turn_pb2 import RESULT_FAILED, RESULT_NOT_KNOWN, Failure
from kibitz.contracts.v1.conversations_pb2 import ReadConversationRequest
from kibitz.contracts.v1.conversations_rpc import ConversationsClient
from kibitz.contracts.v1.outcomes_pb2 import Rating
from kibitz.contracts.v1.outcomes_rpc import OutcomeClient
from kibitz.shared.platform.errors import NotFoundError
from tests.support.turns import exchange, message


@pytest.fixture
def read(runtime):
    return lambda **fields: runtime.client(ConversationsClient).read_conversation(ReadConversationRequest(**fields))


async def test_a_transcript_has_every_branch_and_each_turns_outcome_and_rating(runtime, state, read):
    first = await exchange(state, message("one"), result=RESULT_NOT_KNOWN)
    await exchange(state, message("two"), failure=Failure(code="model_error"))
    await exchange(state, message("three"), result=RESULT_NOT_KNOWN)
    branch = message("four")
    branch.parent_id = first.id
    await exchange(state, branch, result=RESULT_NOT_KNOWN)
    await runtime.client(OutcomeClient).rate(Rating(turn_id=first.id, user="ann", rating=-1))

    assert [
        (each.stored.message.text, *((it.turn.outcome.result, it.rating, it.branches_from) for it in each.turns))
        for each in (await read(id=first.conversation_id)).messages
    ] == [
        *[("one",), ("re one", (RESULT_NOT_KNOWN, -1, 0)), ("two", (RESULT_FAILED, 0, 0))],
        *[("three",), ("re three", (RESULT_NOT_KNOWN, 0, 0)), ("four",), ("re four", (RESULT_NOT_KNOWN, 0, 2))],
    ]
    with pytest.raises(NotFoundError):
        await read(id="other")


async def test_a_long_conversation_is_read_in_pages(state, read, monkeypatch):
    monkeypatch.setattr("kibitz.state.conversations.transcripts.PAGE", 4)
    turns = [await exchange(state, message(str(number))) for number in range(5)]

    async def page(**which):
        found = await read(id=turns[0].conversation_id, **which)
        return found.has_earlier, [each.stored.number for each in found.messages], found.has_later

    assert await page() == (True, [7, 8, 9, 10], False)
    assert await page(before=3) == (False, [1, 2], True)
    assert await page(after=0) == (False, [1, 2, 3, 4], True)
    assert await page(around=5) == (True, [3, 4, 5, 6], True)
