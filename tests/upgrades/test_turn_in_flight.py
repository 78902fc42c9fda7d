"""A turn that a released version had begun. The steps are the bytes that it recorded."""

from kibitz.cli.services import running
from kibitz.contracts.stored.v1.dialogue_state_pb2 import OPERATOR_IS, STRENGTH_HARD, Constraint, DialogueState
from kibitz.contracts.v1.state_pb2 import RecordStepRequest, ReleaseRequest
from kibitz.contracts.v1.state_rpc import StateClient
from tests.support.interpreter import Bench
from tests.support.shop import do
from tests.support.turns import claim, exchange

STEPS = {
    "bot/understand": b"j\x06\x08\x01\x10d\x18\n\x80\x01\x01",
    "bot/toolbox": b'\nC\n\x06refund\x12\x13Pays an order back.\x1a${"type": "object", "properties": {}}',
    "bot/0": b"\x12\x14\n\x06call_0\x12\x06refund\x1a\x02{}\x1a\x06\x08\x01\x10d\x18\n",
    "bot/0/call-0": b"\n\x0cRefunded 31.",
}
REQUEST = [("price", "lowest"), ("price", "under $75"), ("type", "tents")]
STATE = DialogueState(
    constraints=[
        Constraint(key=key, value=value, operator=OPERATOR_IS, strength=STRENGTH_HARD) for key, value in REQUEST
    ],
    current=["ant", "bee"],
    catalog_owner="bot",
    recommended=["ant", "bee"],
)
PRICES = {"ant": 50, "bee": 60, "cod": 70, "doe": 80}
TENTS = [{"id": name, "name": name.title(), "type": "Tents", "price": f"${price}"} for name, price in PRICES.items()]


async def test_its_tool_is_not_called_again_and_its_request_still_holds(tmp_path):
    async with Bench(tmp_path) as bench:
        await bench.start(services=["retrieval", "intent"], fakes=False, has_tools=True, catalog={"items": TENTS})
        await bench.runtime.serve(bench.plugins)
        state, refund = bench.runtime.client(StateClient), bench.message("Refund my order")
        await exchange(state, bench.message("The cheapest tent under $75"), state=STATE)
        held = await claim(state, await state.submit(refund))
        for name, result in STEPS.items():
            await state.record_step(RecordStepRequest(lease=held.lease, name=name, result=result))
        await state.release(ReleaseRequest(lease=held.lease))

        async with running(bench.host, ["dialogue"]):
            bench.model.script({"commands": [do("act")]}, "You get 31 back.")
            assert (await bench.take(refund)).text == "You get 31 back."
            assert (bench.plugins.calls, bench.told) == ([], "Refunded 31.")

            more = await bench.say("Any others?", {"commands": [do("more")]}, "**Cod** is $70.")
            assert ([item.id for item in more.items], more.state.hard["type"]) == (["cod"], ["tents"])
            assert "Doe" not in bench.model.requests[-1].prompt
