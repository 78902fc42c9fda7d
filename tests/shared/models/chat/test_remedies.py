"""How a request changes after a refusal, and what is remembered. tests/conformance has each provider's own rules."""

import json

import pytest

from kibitz.contracts.stored.v1.message_pb2 import Usage
from kibitz.shared.agents.agent import Agent
from kibitz.shared.models.chat.client import ModelClient
from kibitz.shared.models.chat.context_window import CUT_MARK, count_tokens
from kibitz.shared.models.chat.messages import Finished, Image, Message, Text, Tool, ToolCall
from kibitz.shared.platform.errors import ModelError
from tests.support.model_server import Error, ModelServer, Reply

AGENT = Agent(name="a", temperature=0.3)
HELLO = [Message("user", "Hello")]
PICTURE = [Message("user", "What is this?", images=(Image("image/png", b"png"),))]
TOOLS = [Tool(f"tool{n}", "Does a thing. " * 57, {"type": "object"}) for n in range(16)]
OWNERS = " ".join(f"Rule {n} holds." for n in range(300))


@pytest.fixture
def server():
    with ModelServer("Fine") as server:
        yield server


async def calls(server, *prompts, settings=None, **options):
    async with ModelClient(server.settings(**settings or {})) as client:
        return [[it async for it in client.stream(each, agent=AGENT, usage=Usage(), **options)] for each in prompts]


@pytest.mark.parametrize(
    ("reason", "parameter", "then"),
    [
        ("`temperature` is deprecated for this model.", "temperature", None),
        ("Unknown field: stream_options", "stream_options", None),
        ("'max_tokens' is not supported. Use 'max_completion_tokens' instead.", "max_completion_tokens", 12096),
        ("Invalid max_tokens value, the valid range of max_tokens is [1, 8192]", "max_tokens", 8192),
    ],
)
async def test_a_refused_parameter_is_changed_and_stays_changed(server, reason, parameter, then):
    server.script(Error(400, reason))
    await calls(server, HELLO, HELLO)
    first, *later = (request.body.get(parameter) for request in server.requests)
    assert (first != then, later) == (True, [then, then])


async def test_reasoning_that_cannot_be_switched_off_gets_room(server):
    server.script(Error(400, "'reasoning_effort' does not support 'none' with this model."))
    await calls(server, HELLO, settings={"model": "gpt-5.9"}, max_tokens=100)
    sent = [(it.body["reasoning_effort"], it.body["max_completion_tokens"]) for it in server.requests]
    assert sent == [("none", 100), ("low", 8100)]


async def test_a_change_that_did_not_help_is_forgotten(server):
    server.script(Error(400, "temperature is too hot"), Error(400, "Still no."))
    async with ModelClient(server.settings()) as client:
        with pytest.raises(ModelError, match=r"Still no\..*KIBITZ_MODEL"):
            await anext(client.stream(HELLO, agent=AGENT, usage=Usage()))
        assert Text("Fine") in [it async for it in client.stream(HELLO, agent=AGENT, usage=Usage())]
    assert ["temperature" in request.body for request in server.requests] == [True, False, True]


@pytest.mark.parametrize(
    "reason",
    ["max_tokens is not supported", "max_tokens is too large", "Use /v1/responses", "The prompt is too long", "No."],
)
async def test_a_refusal_that_never_ends_is_tried_a_few_times_and_quoted(server, reason):
    server.answer = Error(400, reason)
    with pytest.raises(ModelError, match=f"{reason}.*KIBITZ_MODEL"):
        await calls(server, HELLO)
    assert len(server.requests) <= 11


@pytest.mark.parametrize(
    ("reason", "is_remembered"),
    [
        ("Image input is not enabled for this model", True),
        ("You uploaded an unsupported image. Please make sure your image is valid.", False),
        ("invalid image input", False),
        ("Request contains an invalid argument.", False),
    ],
)
async def test_a_refused_image_is_left_out_and_one_bad_picture_blinds_nobody_else(server, reason, is_remembered):
    server.script(Error(400, reason))
    first, second = await calls(server, PICTURE, PICTURE)
    assert (first[-1].images_unseen, second[-1].images_unseen) == (True, is_remembered)
    assert "cannot see images" in server.requests[1].prompt


@pytest.mark.parametrize(
    "reason",
    [
        "This model's maximum context length is 8192 tokens. However, you requested 41000 tokens.",
        "prompt is too long: 41000 tokens > 8192 maximum",
        "The input token count (41000) exceeds the maximum number of tokens allowed (8192).",
        "Prompt contains 41000 tokens, too large for model with 8192 maximum context length",
        "request (41000 tokens) exceeds the available context size (8192 tokens), try increasing it",
        "Request too large for model `x` on tokens per minute (TPM): Limit 8192, Requested 41000",
    ],
)
async def test_the_window_is_read_from_an_overflow(server, reason):
    server.script(Error(400, reason))
    async with ModelClient(server.settings()) as client:
        prompt = [Message("system", OWNERS), Message("user", "word " * 20_000)]
        assert Text("Fine") in [it async for it in client.stream(prompt, agent=AGENT, usage=Usage())]
        assert (await client.profile(AGENT)).context_tokens == 8192
    assert server.requests[1].messages[0]["content"] == OWNERS


async def test_one_prompt_that_takes_many_tokens_does_not_shrink_the_window_for_others(server):
    server.script(Error(400, "prompt is too long: 140000 tokens > 128000 maximum"))
    await calls(server, *[[Message("user", "word " * 50_000)]] * 2)
    assert [CUT_MARK in request.prompt for request in server.requests] == [False, True, False]


async def test_the_owners_prompt_is_whole_while_the_context_the_message_and_the_reply_give_way(server):
    prompt = [Message("system", OWNERS), Message("context", "passage " * 3000), Message("user", "word " * 3000)]
    await calls(server, prompt, tools=TOOLS, settings={"model_context_tokens": 8192})
    (request,) = server.requests
    assert request.prompt.startswith(f"{OWNERS}\n\npassage")
    assert count_tokens(request.prompt + str(request.body["tools"])) + request.body["max_tokens"] <= 8192


async def test_a_prompt_and_tools_that_cannot_fit_are_not_sent(server):
    with pytest.raises(ModelError, match=r"about 1,\d+ tokens and the tools 4,\d+.*window of 4,096"):
        await calls(server, [Message("system", OWNERS), *HELLO], tools=TOOLS, settings={"model_context_tokens": 4096})
    assert server.requests == []


async def test_a_model_that_thinks_unseen_until_its_limit_gets_more_room(server):
    server.script(Reply(finish_reason="length"))
    await calls(server, HELLO, HELLO, max_tokens=100)
    assert [request.body["max_tokens"] for request in server.requests] == [8100, 32100, 32100]


async def test_the_room_for_thinking_is_not_room_for_text(server):
    server.script(Reply(*["word "] * 1000))
    ((*texts, finished),) = await calls(server, HELLO, max_tokens=10)
    assert ("".join(each.text for each in texts), finished) == ("word " * 10, Finished("length"))


@pytest.mark.parametrize(("choice", "offered"), [("tool3", ["tool3"]), ("none", [])])
async def test_a_server_that_takes_no_tool_choice_is_offered_only_what_the_choice_allows(server, choice, offered):
    server.script(Error(400, "Thinking mode does not support this tool_choice"))
    await calls(server, HELLO, tools=TOOLS, tool_choice=choice)
    assert (server.requests[1].tool_names, "tool_choice" in server.requests[1].body) == (offered, False)


@pytest.mark.parametrize(
    "error",
    [
        Error(500, "Context size has been exceeded."),
        Error(429, "Rate limit reached for llama-vision with max_tokens and temperature"),
        Error(400, "Failed to call a function. Please adjust your prompt.", "tool_use_failed"),
    ],
)
async def test_a_passing_or_unexplained_failure_teaches_nothing(server, error):
    server.script(error)
    await calls(server, HELLO, HELLO, tools=[Tool("search", "", {"type": "object"}, is_optional=True)])
    assert server.requests[2].body == server.requests[0].body


async def test_an_overflow_with_no_figure_does_not_shut_out_an_agent_with_a_longer_prompt(server):
    server.script(Error(400, "Please reduce the length of the messages or completion."))
    await calls(server, HELLO, [Message("system", OWNERS * 5), *HELLO])
    assert server.requests[2].messages[0]["content"] == OWNERS * 5
    assert server.requests[2].body["max_tokens"] < server.requests[0].body["max_tokens"]


async def test_a_limit_on_the_reply_is_not_taken_for_the_window(server):
    server.script(Error(400, "`max_tokens` must be less than or equal to `8192`, which is below the `context_window`"))
    await calls(server, HELLO)
    assert server.requests[1].body["max_tokens"] == 8192


async def test_a_limit_that_the_prompt_cannot_fit_is_given_in_the_servers_words(server):
    server.answer = Error(413, "Request too large on tokens per minute (TPM): Limit 2000, Requested 14000")
    with pytest.raises(ModelError, match=r"window of 2,000.*tokens per minute"):
        await calls(server, [Message("system", OWNERS), *HELLO])


async def test_old_tool_rounds_give_way_to_the_reasoning_that_must_go_back(server):
    thought = json.dumps({"fields": {"reasoning_content": "Hmm so " * 800}})
    rounds = [
        message
        for name in "abcd"
        for message in (
            Message("assistant", "", (ToolCall(name, "look", "{}"),), reasoning=thought),
            Message("tool", "Seen", tool_call_id=name),
        )
    ]
    await calls(server, [*HELLO, *rounds], settings={"model_context_tokens": 8192})
    assert [each["tool_call_id"] for each in server.requests[0].messages if each["role"] == "tool"] == ["c", "d"]


async def test_a_limit_holds_in_any_script(server):
    server.script(Reply(*["寿司"] * 500))
    ((*texts, _),) = await calls(server, HELLO, max_tokens=100)
    assert 100 <= len("".join(each.text for each in texts)) <= 130
