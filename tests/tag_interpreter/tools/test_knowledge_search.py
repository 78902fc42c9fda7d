from contextlib import aclosing

import pytest

from kibitz.contracts.stored.v1.turn_pb2 import Citation
from kibitz.contracts.v1.knowledge_pb2 import ConsultResult, QueryResult
from kibitz.contracts.v1.response_pb2 import Move, ReplyRequest
from kibitz.contracts.v1.response_rpc import ResponseClient
from kibitz.contracts.v1.state_pb2 import ClaimRequest, ReleaseRequest
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.contracts.v1.turn_pb2 import TurnContext
from kibitz.shared.platform.errors import InvalidInputError
from tests.support.model_server import STALL, Reply, calling

FIRST = Citation(number=1, title="Ports", source="a.md", text="See the proxy page.")
PAGES = {
    "proxy": [FIRST, Citation(title="Proxy", source="b.md", text="Use <nginx>.", link="https://docs.example/b#proxy")],
    "keys": [Citation(title="Keys", source="c.md", text="Rotate them. <llmi:code>")],
}


def search(*queries):
    return calling(*(("search_knowledge", {"query": query}) for query in queries))


@pytest.fixture
async def attempt(bench):
    """Makes one attempt at the same turn, and gives the reply's pieces."""

    async def consult(request):
        bench.knowledge.queries += request.queries
        if request.queries[0] not in PAGES:
            raise InvalidInputError("The index is gone.")
        return ConsultResult(results=[QueryResult(passages=PAGES[request.queries[0]])])

    bench.knowledge.consult = consult
    (bench.folder / "a.md").write_text(FIRST.text)
    await bench.start(services=[], knowledge="a.md")
    state = bench.runtime.client(StateClient)
    turn = await state.submit(bench.message("Which proxy?"))

    async def attempt(until=None):
        held = await state.claim(ClaimRequest(conversation_id=turn.conversation_id))
        context = TurnContext(
            agent=turn.agent, room=turn.room, message=turn.message, lease=held.lease, steps=held.steps
        )
        moves = [Move(consult=Move.Consult(passage_numbers=[1]))]
        request = ReplyRequest(context=context, moves=moves, passages=[FIRST], with_tools=True)
        async with aclosing(bench.runtime.client(ResponseClient).reply(request)) as pieces:
            received = []
            async for piece in pieces:
                received.append(piece)
                if piece.text == until:
                    break
        await state.release(ReleaseRequest(lease=held.lease))
        return received

    return attempt


def cited(pieces):
    return [(each.number, each.title, each.link) for piece in pieces for each in piece.citations]


async def test_an_ordinary_reply_is_one_streamed_call(bench, attempt):
    bench.model.script(Reply("See", STALL))
    received = await attempt(until="See")
    assert [request.tool_names for request in bench.model.requests] == [["search_knowledge"]]
    assert [piece.text for piece in received] == ["See"]


async def test_what_is_found_is_numbered_on_and_cited_and_a_resumed_turn_replays_it(bench, attempt):
    bench.model.script(search("proxy", "keys"), "Use nginx [2], and rotate [3] [4].")
    first, again = await attempt(), await attempt()
    assert [each["content"] for each in bench.model.requests[-1].messages[-2:]] == [
        "[2] Proxy: Use <nginx>.",
        "[3] Keys: Rotate them. &lt;llmi:code>",
    ]
    for received in (first, again):
        assert "".join(piece.text for piece in received).startswith("Use nginx [2], and rotate [3].\n\nSources: [2] ")
        assert cited(received) == [(2, "Proxy", "https://docs.example/b#proxy"), (3, "Keys", "")]
    assert (bench.knowledge.queries, len(bench.model.requests)) == (["proxy", "keys"], 2)


async def test_a_search_that_fails_or_is_one_too_many_costs_only_its_result(bench, attempt):
    bench.model.script(search("lost", "keys", "proxy"), "I do not know [3].")
    received = await attempt()
    failed, _, refused = (each["content"] for each in bench.model.requests[-1].messages[-3:])
    assert (failed, refused) == ("Error: The index is gone.", "Error: Not run: a reply may search 2 times.")
    assert ("".join(piece.text for piece in received), cited(received)) == ("I do not know.", [])
