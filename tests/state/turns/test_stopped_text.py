from kibitz.contracts.v1.privacy_pb2 import BlankRequest
from kibitz.contracts.v1.privacy_rpc import PrivacyClient
from kibitz.contracts.v1.state_pb2 import StoppedText, TurnRef
from tests.support.turns import exchange, message


async def stop(state, request, text):
    turn = await state.cancel(TurnRef(id=(await state.submit(request)).id))
    return await state.keep_stopped_text(StoppedText(turn_id=turn.id, text=text))


async def test_a_stopped_text_goes_with_its_message_and_loses_what_it_repeats_of_another(runtime, state):
    await exchange(state, message("I live in Zanzibar", "m1"))
    repeating = await stop(state, message("Where do I live?", "m2"), "You said Zanzibar")
    own = await stop(state, message("A poem", "m3"), "Roses are")
    assert own.outcome.text == "Roses are"

    await runtime.client(PrivacyClient).blank(BlankRequest(room=own.room, message_ids=["m1", "m3"]))
    texts = [(await state.get_turn(TurnRef(id=each.id))).outcome.text for each in (repeating, own)]
    assert texts == ["You said […]", ""]
    assert not (await state.keep_stopped_text(StoppedText(turn_id=own.id, text="Roses are"))).outcome.text
