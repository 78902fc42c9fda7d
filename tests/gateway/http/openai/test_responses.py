"""The shapes of `/v1/responses`: items, events, errors and limits."""

import json
import threading

import openai
import pytest
from openai.types.responses import Response, ResponseStreamEvent
from pydantic import TypeAdapter

from kibitz.gateway.http.bodies import LARGE_BYTES
from tests.support.model_server import RESET, Error, Reply
from tests.support.openai_chat import Chain, assistant, unique, user

EVENT = TypeAdapter(ResponseStreamEvent)
PIXEL = "data:image/png;base64,iVBORyBwaXhlbA=="


def post(kibitz, headers=None, **body):
    return kibitz.http.post("/v1/responses", json={"model": "plain", "input": unique("Hello")} | body, headers=headers)


def events_of(kibitz, **body):
    """Each is checked against the SDK's type for it."""
    events = []
    for number, block in enumerate(post(kibitz, **body, stream=True).text.strip().split("\n\n")):
        name, data = block.split("\n")
        events.append(event := EVENT.validate_json(data.removeprefix("data: "), strict=True))
        assert (f"event: {event.type}", event.sequence_number) == (name, number)
    return events


def test_a_response_has_the_sdks_type_and_can_be_got_again(kibitz, client, model):
    model.script("Good day.")
    sent = post(kibitz, instructions="Speak softly.", metadata={"order": "7"}, temperature=0.2)
    response = Response.model_validate_json(sent.content, strict=True)
    assert (response.status, response.output_text, response.metadata) == ("completed", "Good day.", {"order": "7"})
    assert (response.usage.input_tokens, response.usage.total_tokens) == (100, 110)
    assert "Speak softly." in model.requests[0].messages[0]["content"]
    again = Response.model_validate_json(kibitz.http.get(f"/v1/responses/{response.id}").content, strict=True)
    assert (again.output, again.usage, again.created_at) == (response.output, response.usage, response.created_at)


def test_a_stream_has_every_event_in_order(kibitz, model):
    kinds = [event.type.removeprefix("response.") for event in events_of(kibitz)]
    assert list(dict.fromkeys(kinds)) == [
        *("created", "in_progress", "output_item.added", "content_part.added", "output_text.delta"),
        *("output_text.done", "content_part.done", "output_item.done", "completed"),
    ]


def test_the_sdks_stream_helper_gets_text_early_and_the_response_at_the_end(client, model):
    second_half, deltas = threading.Event(), []
    model.script(Reply("Ça ", second_half, 'va.\n<llmi:file name="a.txt">made</llmi:file>'))
    with client.responses.stream(model="coder", input=unique("Hello")) as stream:
        for event in stream:
            if event.type == "response.output_text.delta":
                deltas.append(event.delta)
                second_half.set()
        final = stream.get_final_response()
    assert final.output_text == "".join(deltas) == client.responses.retrieve(final.id).output_text
    assert final.output_text.startswith("Ça va.")
    assert "[a.txt](http" in final.output_text


def test_the_length_limit_leaves_it_incomplete(kibitz, model):
    model.script(Reply("Once upon", finish_reason="length"))
    last = events_of(kibitz, max_output_tokens=2)[-1]
    assert (last.type, last.response.incomplete_details.reason) == ("response.incomplete", "max_output_tokens")
    assert (last.response.output[0].status, last.response.output_text) == ("incomplete", "Once upon")
    assert model.requests[0].body["max_completion_tokens"] < 4096


def test_a_source_is_an_annotation(kibitz, model):
    model.script("You may return a bicycle within 30 days [1].")
    events = events_of(kibitz, model="guide", input="When may I return a bicycle?")
    [part] = events[-1].response.output[0].content
    [annotation] = part.annotations
    assert annotation.filename.endswith("returns.md")
    assert part.text[annotation.index :].startswith("[1] Returns")
    assert [event.annotation.index for event in events if "annotation" in event.type] == [annotation.index]


def test_a_stream_that_breaks_ends_with_an_error_and_a_failed_response(kibitz, client, model):
    model.answer = Reply("Half ", RESET)
    *_, error, failed = events_of(kibitz)
    assert (error.type, failed.type) == ("error", "response.failed")
    assert client.responses.retrieve(failed.response.id).error.message == error.message
    with pytest.raises(openai.APIError, match="could not answer"):
        list(client.responses.create(model="plain", input=unique("Hello"), stream=True))


def test_a_turn_that_failed_is_an_error_that_is_not_retried(kibitz, model):
    model.answer = Error(400, "no")
    failed = post(kibitz)
    assert (failed.status_code, failed.headers["x-should-retry"]) == (502, "false")


def test_output_that_is_sent_back_goes_on_in_the_same_chat(client, model):
    items = [user(unique("Hello"))]
    first = client.responses.create(model="plain", input=items, store=False)
    second = client.responses.create(model="plain", input=[*items, *first.output, user("More")], store=False)
    assert second.kibitz["user"] == first.kibitz["user"]
    with pytest.raises(openai.NotFoundError, match="not stored"):
        Chain(client, last=second).say("More")
    with pytest.raises(openai.NotFoundError):
        client.responses.retrieve(second.id)


def test_parts_become_uploads_and_what_a_turn_has_no_use_for_is_tolerated(kibitz, model):
    parts = [
        {"type": "input_text", "text": unique("Look")},
        {"type": "input_image", "image_url": PIXEL, "detail": "auto"},
        {"type": "input_file", "filename": "diary.txt", "file_data": "data:text/plain;base64,RGVhcg=="},
        {"type": "input_file", "file_url": "https://example.com/a.pdf"},
    ]
    items = [
        user("What time is it?"),
        {"type": "reasoning", "id": "rs_1", "summary": []},
        {"type": "function_call", "id": "fc_1", "call_id": "1", "name": "clock", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "1", "output": "noon"},
        assistant([{"type": "output_text", "text": "Lunchtime."}]),
        {"type": "message", **user(parts)},
    ]
    tools = [{"type": "function", "name": "clock"}]
    assert post(kibitz, input=items, tools=tools, tool_choice="auto", background=False).is_success
    for said in ("noon", "Lunchtime.", "diary.txt", "not fetched: https://example.com/a.pdf", PIXEL):
        assert said in json.dumps(model.requests[0].messages)
    assert "clock" not in model.requests[0].tool_names


def test_a_task_may_ask_for_json(kibitz, model):
    model.script('{"title": "Llamas"}')
    sent = post(kibitz, {"X-Kibitz-Task": "title"}, text={"format": {"type": "json_object"}}).json()
    assert (sent["output"][0]["content"][0]["text"], sent["store"]) == ('{"title": "Llamas"}', False)


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"model": "gpt"}, 404, "eateries"),
        ({"input": None}, 400, "`input`"),
        ({"input": []}, 400, "`input`"),
        ({"input": " "}, 400, "empty"),
        ({"input": ["Hello"]}, 400, "`role`"),
        ({"input": [{"type": "input_text", "text": "Hello"}]}, 400, "`role`"),
        ({"input": [{"type": "compaction", "encrypted_content": "x"}, user("Hello")]}, 400, "`role`"),
        ({"input": [user("Hello"), {"type": "function_call_output", "output": "1"}]}, 400, "last message"),
        ({"input": [user([{"type": "input_file", "file_id": "file-1"}])]}, 400, "`file_data`"),
        ({"input": "a" * 32_001}, 413, "32,000"),
        ({"instructions": "a" * 32_001}, 413, "32,000"),
        ({"metadata": dict.fromkeys("abcdefghijklmnopq", "")}, 400, "`metadata`"),
        ({"text": {"format": {"type": "json_schema"}}}, 400, "`text.format`"),
        ({"tool_choice": "required"}, 400, "`tool_choice`"),
        ({"background": True}, 400, "`background`"),
        ({"conversation": "conv_1"}, 400, "`conversation`"),
        ({"prompt": {"id": "pmpt_1"}}, 400, "`prompt`"),
        ({"previous_response_id": "resp_é"}, 404, "no such response"),
        ({"previous_response_id": "resp_" + "A" * 56}, 404, "no such response"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_is_refused_with_its_cause(kibitz, body, status, cause):
    response = post(kibitz, **body, stream=True)
    assert response.status_code == status
    assert cause in response.json()["error"]["message"]


def test_calls_that_are_not_supported_say_what_to_do(client):
    with pytest.raises(openai.BadRequestError, match="previous_response_id"):
        client.conversations.create()
    with pytest.raises(openai.BadRequestError, match="/v1/users"):
        client.responses.delete("resp_1")
    with pytest.raises(openai.BadRequestError, match="resumed"):
        client.responses.retrieve("resp_1", stream=True)


def test_a_request_that_is_read_in_a_worker_is_treated_as_a_small_one(client, model):
    chain, padding = Chain(client), {"unread": "x" * LARGE_BYTES}
    chain.say(unique("My pet is a llama"), extra_body=padding)
    chain.say("Which pet?", extra_body=padding)
    assert "llama" in model.requests[-1].prompt
    with pytest.raises(openai.BadRequestError, match="`background`"):
        chain.say("Later", background=True, extra_body=padding)
