"""The stand-ins, as the `openai` client meets them. One that let everything through would prove nothing."""

import openai
import pytest
from openai.types.responses import ResponseStreamEvent
from pydantic import TypeAdapter

from tests.support.providers.exchange import Answer
from tests.support.providers.openai import OpenAI
from tests.support.providers.roster import PROVIDERS

HELLO = [{"role": "user", "content": "Hello"}]
TOOL = {"name": "wave", "parameters": {"type": "object", "properties": {}}}
TOOLS = [{"type": "function", "function": TOOL}]
CALL = {"id": "call_0", "type": "function", "function": {"name": "wave", "arguments": "{}"}}
RESULT = {"role": "tool", "tool_call_id": "call_0", "content": "Waved."}
BARE_LOOP = {"messages": [*HELLO, {"role": "assistant", "tool_calls": [CALL]}, RESULT], "tools": TOOLS}
SCHEMA = {"response_format": {"type": "json_schema", "json_schema": {"name": "A", "schema": {"type": "object"}}}}


@pytest.fixture(scope="module")
def client():
    with openai.OpenAI(api_key="none yet", max_retries=0) as client:
        yield lambda provider: client.copy(base_url=provider.url, api_key=provider.environment["OPENAI_API_KEY"])


@pytest.mark.parametrize(
    ("name", "options", "status", "reason"),
    [
        ("openai-gpt-4.1", {"reasoning_effort": "low"}, 400, "Unrecognized request argument"),
        ("openai-gpt-5.4", {"max_tokens": 99}, 400, "Use 'max_completion_tokens'"),
        ("openai-gpt-6", {"reasoning_effort": "none"}, 400, "does not support 'none'"),
        ("azure-gpt-6", {"tools": TOOLS}, 400, "use /v1/responses"),
        ("anthropic", {"temperature": 0}, 400, "deprecated"),
        ("gemini", BARE_LOOP, 400, "thought_signature"),
        ("deepseek", BARE_LOOP, 400, "reasoning_content"),
        ("deepseek", SCHEMA, 400, "unavailable"),
        ("mistral-magistral", {"max_completion_tokens": 99}, 422, "extra_forbidden"),
        ("mistral-magistral", BARE_LOOP, 400, "length of 9"),
        ("groq-free-plan", {"max_tokens": 8000}, 413, "tokens per minute"),
        ("openrouter-gemini", BARE_LOOP, 400, "Provider returned error"),
    ],
)
def test_a_broken_rule_is_refused(client, name, options, status, reason):
    with PROVIDERS[name]() as provider, pytest.raises(openai.APIStatusError) as refusal:
        client(provider).chat.completions.create(**{"model": provider.model, "messages": HELLO} | options)
    assert refusal.value.status_code == status
    assert reason in refusal.value.response.text


def test_thinking_uses_up_a_small_limit(client):
    with PROVIDERS["deepseek"]() as provider:
        (choice,) = (
            client(provider).chat.completions.create(model=provider.model, messages=HELLO, max_tokens=320).choices
        )
    assert (choice.message.content, choice.finish_reason) == (None, "length")


def test_responses_have_the_sdks_types_and_a_call_needs_its_reasoning(client):
    with OpenAI("gpt-6-astra") as provider:
        provider.answer = lambda _: Answer("One moment.", [("wave", {})])
        responses = client(provider).responses
        options = {"model": provider.model, "tools": [{"type": "function", "strict": False, **TOOL}], "store": False}
        *_, last = events = [event.to_dict() for event in responses.create(input=HELLO, stream=True, **options)]
        TypeAdapter(list[ResponseStreamEvent]).validate_python(events)

        reasoning, text, call = last["response"]["output"]
        result = {"type": "function_call_output", "call_id": call["call_id"], "output": "Waved."}
        assert responses.create(input=[*HELLO, reasoning, text, call, result], **options).output_text == "One moment."
        with pytest.raises(openai.BadRequestError, match="required 'reasoning' item"):
            responses.create(input=[*HELLO, call, result], **options)
