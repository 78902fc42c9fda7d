import pytest

from kibitz.contracts.stored.v1.message_pb2 import Usage
from kibitz.shared.agents.agent import Agent
from kibitz.shared.models.chat.client import ModelClient
from kibitz.shared.models.chat.context_window import fit
from kibitz.shared.models.chat.messages import Finished, Image, Message, Text, Tool, ToolCall
from tests.support.model_server import Error, ModelServer, Reply, calling

QUESTION = Message("user", "Weather?")
WEATHER = Tool("weather", "Looks outside.", {"type": "object", "properties": {"city": {"type": "string"}}})


async def exchange(answer, messages, profile=None, **options):
    with ModelServer(answer) as server:
        async with ModelClient(server.settings(model_profile=profile)) as client:
            stream = client.stream(messages, agent=Agent(name="a", model="agents"), usage=Usage(), **options)
            return [event async for event in stream], server.requests[0]


async def test_tool_calls_come_whole_after_the_text():
    answer = calling(("weather", {"city": "Oslo"}), ("weather", "{broken"), text="Looking.")
    events, request = await exchange(answer, [QUESTION], tools=[WEATHER], tool_choice="weather")
    assert events == [
        Text("Looking."),
        ToolCall("call_0", "weather", '{"city": "Oslo"}'),
        ToolCall("call_1", "weather", "{broken"),
        Finished("tool_calls"),
    ]
    assert request.body["tools"][0]["function"]["parameters"] == WEATHER.parameters
    assert request.body["tool_choice"] == {"type": "function", "function": {"name": "weather"}}


@pytest.mark.parametrize(
    "fragments",
    [
        [(0, None, "a", "{"), (1, None, "b", "{"), (0, None, None, "}"), (1, None, None, "}")],
        [(0, "x", "a", "{}"), (0, "y", "b", "{}")],
    ],
    ids=["interleaved with no ids", "one index for all"],
)
async def test_fragments_are_joined_as_servers_really_send_them(fragments):
    deltas = [
        {"tool_calls": [{"index": index, "id": call_id, "function": {"name": name, "arguments": arguments}}]}
        for index, call_id, name, arguments in fragments
    ]
    (first, second, _), _ = await exchange(Reply(*deltas), [QUESTION], tools=[WEATHER])
    assert [(call.name, call.arguments) for call in (first, second)] == [("a", "{}"), ("b", "{}")]
    assert first.id != second.id


async def test_calls_and_results_go_back_to_the_model():
    messages = [
        QUESTION,
        Message("assistant", "", tool_calls=(ToolCall("c", "weather", "{}"),)),
        Message("tool", "Rain", tool_call_id="c"),
        Message("assistant", "A tag"),
        Message("tool", "Its output"),
    ]
    _, request = await exchange("Wet.", messages)
    assert request.messages[1]["tool_calls"][0]["function"] == {"name": "weather", "arguments": "{}"}
    assert request.messages[2] == {"role": "tool", "content": "Rain", "tool_call_id": "c"}
    assert request.messages[4] == {"role": "user", "content": "Its output"}


def test_a_calls_arguments_count_against_the_budget():
    call = Message("assistant", "", tool_calls=(ToolCall("c", "note", "x" * 4000),))
    later = [Message("user", "Thanks")]
    assert fit([QUESTION, call, Message("tool", "Done", tool_call_id="c"), *later], 500) == later


async def test_an_image_goes_only_to_a_model_that_can_see():
    messages = [Message("user", "What is this?", images=(Image("image/png", b"png"),))]
    _, seeing = await exchange("A cat.", messages, model="gpt-4o")
    _, blind = await exchange("No idea.", messages, profile="text-only")
    assert (seeing.body["model"], blind.body["model"]) == ("gpt-4o", "agents")
    assert seeing.messages[0]["content"][1]["image_url"]["url"] == "data:image/png;base64,cG5n"
    assert "cannot see images" in blind.messages[0]["content"]


async def test_a_partial_reply_is_continued_with_its_spacing():
    events, request = await exchange(" wet.", [QUESTION, Message("assistant", "It is")], profile="prefill")
    assert events[0] == Text(" wet.")
    assert (request.body["continue_final_message"], request.body["add_generation_prompt"]) == (True, False)


async def test_an_optional_tool_is_left_out_for_a_model_that_takes_none():
    optional = Tool("search", "", {"type": "object"}, is_optional=True)
    with ModelServer(
        lambda request: Error(400, "tiny does not support tools") if request.tool_names else "Fine"
    ) as server:
        async with ModelClient(server.settings()) as client:
            for _ in range(2):
                events = client.stream([Message("user", "Hi")], agent=Agent(name="a"), usage=Usage(), tools=[optional])
                assert Text("Fine") in [event async for event in events]
    assert [request.tool_names for request in server.requests] == [["search"], [], []]
    assert set(server.requests[0].body["tools"][0]["function"]) == {"name", "description", "parameters"}
