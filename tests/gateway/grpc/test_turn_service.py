"""The public turn API, through a plain grpcio client."""

from pathlib import Path

import grpc
import pytest
from google.protobuf.message_factory import GetMessageClass

from kibitz.contracts.api.v1 import turns_pb2 as api
from kibitz.contracts.v1 import handoff_pb2, state_pb2
from scripts.servers import free_port
from tests.support.deployment import Deployment, eventually
from tests.support.model_server import STALL, ModelServer, Reply

pytestmark = pytest.mark.slow

AGENTS = Path(__file__).parents[2] / "system" / "agents"
KEY = [("authorization", "Bearer client-key")]
ADMIN = [("authorization", "Bearer admin-key")]
SERVICE = api.DESCRIPTOR.services_by_name["TurnService"]


@pytest.fixture(scope="module")
def model():
    with ModelServer("Not JSON, so the message is read locally.") as server:
        yield server


@pytest.fixture(scope="module")
def channel(tmp_path_factory, model):
    port = free_port()
    environment = {"KIBITZ_GRPC_PORT": str(port), "KIBITZ_API_KEYS": "client-key", "KIBITZ_MESSAGES_PER_MINUTE": "3"}
    environment["KIBITZ_ADMIN_KEYS"] = "admin-key"
    with (
        Deployment(tmp_path_factory.mktemp("grpc"), [AGENTS], environment | model.environment),
        grpc.insecure_channel(f"127.0.0.1:{port}", [("grpc.enable_http_proxy", 0)]) as opened,
    ):
        yield opened


def call(channel, name, request, metadata=KEY, service=SERVICE):
    method = service.methods_by_name[name]
    opening = channel.unary_stream if method.server_streaming else channel.unary_unary
    reply = GetMessageClass(method.output_type)
    return opening(f"/{service.full_name}/{name}", type(request).SerializeToString, reply.FromString)(
        request, metadata=metadata
    )


def refusal(*arguments, **options):
    with pytest.raises(grpc.RpcError) as raised:
        call(*arguments, **options)
    return raised.value


def turn(user, text, agent="plain", **more):
    return api.TurnRequest(agent=agent, user=user, conversation="chat", text=text, **more)


def test_a_client_fetches_what_staff_wrote(channel):
    asked = call(channel, "TakeTurn", turn("cy", "Talk to a person"))
    written = handoff_pb2.StaffReply(handoff_id=asked.handoff.id, text="Hello")
    call(channel, "Reply", written, ADMIN, handoff_pb2.DESCRIPTOR.services_by_name["HandoffService"])
    request = api.RepliesRequest(agent="plain", user="cy", conversation="chat")
    found = call(channel, "ListReplies", request)
    assert ([(it.role, it.text) for it in found.messages], found.handoffs) == ([("staff", "Hello")], [asked.handoff])
    request.after = found.cursor
    assert not call(channel, "ListReplies", request).messages


def test_a_client_holds_a_conversation(channel):
    assert [each.title for each in call(channel, "ListAgents", api.ListAgentsRequest()).agents] == ["Eateries", "Plain"]
    asked = call(channel, "TakeTurn", turn("ann", "I would like Italian food", "eateries", id="1"))
    assert (asked.action, asked.outcome) == ("request_information", "asked_back")
    rating = api.Rating(turn=asked.turn, user="ann", rating="up", comment="Quick")
    assert call(channel, "RateTurn", rating) == rating
    assert call(channel, "TakeTurn", turn("ann", "I would like Italian food", "eateries", id="1")) == asked

    stored, *deltas, last = call(channel, "StreamTurn", turn("ann", "I am in Oakford", "eateries"))
    assert stored.stored.turn == last.result.turn
    assert "".join(each.delta.delta for each in deltas) == last.result.text
    assert "Il Faro" in [item.name for item in last.result.items]
    assert {each.key for each in last.result.state.constraints} == {"cuisine", "location"}

    accepted = call(channel, "TakeTurn", turn("ann", "I will take the first one", "eateries"))
    assert accepted.state.accepted == [last.result.items[0].id]
    assert [(each.do, each.items, each.reader) for each in accepted.commands] == [
        ("accept", accepted.state.accepted, "local")
    ]
    limited = refusal(channel, "TakeTurn", turn("ann", "One too many"))
    assert (limited.code(), dict(limited.trailing_metadata())["retry-after"]) == (
        grpc.StatusCode.RESOURCE_EXHAUSTED,
        "60",
    )


def test_a_file_goes_up_and_down(channel, model):
    upload = api.Upload(agent="plain", user="bob", conversation="chat", name="notes.txt", content=b"Llamas spit.")
    file = call(channel, "PutFile", upload)
    assert call(channel, "GetFile", api.FileRef(id=file.id)).content == upload.content
    call(channel, "TakeTurn", turn("bob", "Do llamas spit?", files=[file.id]))
    assert "Llamas spit." in model.requests[-1].prompt
    upload.content = bytes(5 * 2**20)
    assert call(channel, "PutFile", upload).size == 5 * 2**20


@pytest.mark.parametrize("how", ["hanging up", "CancelTurn"])
def test_a_turn_is_stopped_with_its_model_call(channel, model, how):
    model.requests.clear()
    model.script(Reply("Well", STALL))
    events = call(channel, "StreamTurn", turn(how, "Hello"))
    stored = next(events).stored
    eventually(lambda: model.requests)
    if how == "hanging up":
        events.cancel()
    else:
        assert call(channel, "CancelTurn", stored).status == "cancelled"
        assert list(events)[-1].result.status == "cancelled"
    assert model.requests[0].abandoned.wait(60)


@pytest.mark.parametrize(
    ("request_", "code", "cause"),
    [
        (turn("", "Hello"), grpc.StatusCode.INVALID_ARGUMENT, "`user`"),
        (turn("cy", "Hello", "nobody"), grpc.StatusCode.NOT_FOUND, "eateries"),
        (turn("cy", "a" * 32_001), grpc.StatusCode.RESOURCE_EXHAUSTED, "32,000"),
    ],
    ids=["user", "agent", "length"],
)
def test_a_bad_turn_is_refused_with_its_cause(channel, request_, code, cause):
    error = refusal(channel, "TakeTurn", request_)
    assert error.code() == code
    assert cause in error.details()


def test_a_client_key_is_needed_and_opens_no_internal_service(channel):
    assert refusal(channel, "TakeTurn", turn("cy", "Hello"), metadata=[]).code() == grpc.StatusCode.UNAUTHENTICATED
    state = state_pb2.DESCRIPTOR.services_by_name["StateService"]
    for method in state.methods:
        error = refusal(channel, method.name, GetMessageClass(method.input_type)(), service=state)
        assert error.code() == grpc.StatusCode.PERMISSION_DENIED


def test_a_turn_that_asks_for_a_person_names_its_hand_off(channel):
    assert not call(channel, "TakeTurn", turn("hana", "hello", "eateries")).HasField("handoff")
    asked = call(channel, "TakeTurn", turn("hana", "can I talk to a real person?", "eateries"))
    assert asked.handoff.id == asked.turn
