"""A response as OpenAI writes it, whole or as events."""

from itertools import count
from typing import Any

from fastapi.sse import format_sse_event

from kibitz.contracts.stored.v1.turn_pb2 import Outcome
from kibitz.contracts.v1.turn_pb2 import TURN_STATUS_CANCELLED, TURN_STATUS_PENDING, Turn
from kibitz.gateway.http.errors import error_body
from kibitz.gateway.http.openai.annotations import response_annotations
from kibitz.gateway.http.openai.responses.ids import ResponseId
from kibitz.gateway.http.openai.turn_response import kibitz_field, to_json
from kibitz.shared.agents.turns.notices import OUT_OF_TOKENS
from kibitz.shared.platform.errors import KibitzError

Json = dict[str, Any]


class ResponseSerializer:
    """Its output is one message, with one part."""

    def __init__(self, response_id: ResponseId, created_at: float, settings: Json, *, for_owner: bool) -> None:
        """`settings` are those of the request that the response repeats."""
        self._for_owner = for_owner
        self._item_id = response_id.with_prefix("msg")
        self._part_index = {"item_id": self._item_id, "output_index": 0, "content_index": 0}
        self._numbers = count()
        self._in_progress = {
            "id": response_id.with_prefix("resp"),
            "object": "response",
            "created_at": int(created_at),
            "status": "in_progress",
            "error": None,
            "incomplete_details": None,
            "output": [],
            "usage": None,
            "parallel_tool_calls": False,
            "tool_choice": "auto",
            "tools": [],
            **settings,
        }

    def whole(self, turn: Turn, text: str) -> bytes:
        return to_json(self._ended(turn, text)).encode()

    def unanswered(self, turn: Turn, error: KibitzError | None) -> bytes:
        status = {TURN_STATUS_PENDING: "in_progress", TURN_STATUS_CANCELLED: "cancelled"}.get(turn.status)
        return to_json(self._failed(error) if error else self._in_progress | {"status": status}).encode()

    def first_events(self) -> bytes:
        return (
            self._event("response.created", response=self._in_progress)
            + self._event("response.in_progress", response=self._in_progress)
            + self._event("response.output_item.added", output_index=0, item=self._message("in_progress", []))
            + self._event("response.content_part.added", **self._part_index, part=_part("", []))
        )

    def text_event(self, text: str) -> bytes:
        return self._event("response.output_text.delta", **self._part_index, delta=text, logprobs=[])

    def last_events(self, turn: Turn, text: str) -> bytes:
        response, place = self._ended(turn, text), self._part_index
        [message] = response["output"]
        [part] = message["content"]
        annotations = b"".join(
            self._event("response.output_text.annotation.added", **place, annotation_index=index, annotation=annotation)
            for index, annotation in enumerate(part["annotations"])
        )
        return (
            annotations
            + self._event("response.output_text.done", **place, text=text, logprobs=[])
            + self._event("response.content_part.done", **place, part=part)
            + self._event("response.output_item.done", output_index=0, item=message)
            + self._event(f"response.{response['status']}", response=response)
        )

    def error_events(self, error: KibitzError) -> bytes:
        # The event's type has the fields at its top, but the SDKs raise only for those under `error`.
        fields = error_body(error).error.model_dump()
        event = self._event("error", code=fields["code"], message=fields["message"], param=None, error=fields)
        return event + self._event("response.failed", response=self._failed(error))

    def _event(self, kind: str, **fields: Any) -> bytes:
        data = to_json({"type": kind, "sequence_number": next(self._numbers), **fields})
        return format_sse_event(event=kind, data_str=data)

    def _message(self, status: str, content: list[Json]) -> Json:
        return {"id": self._item_id, "type": "message", "role": "assistant", "status": status, "content": content}

    def _ended(self, turn: Turn, text: str) -> Json:
        is_cut = OUT_OF_TOKENS in turn.outcome.notices
        status = "incomplete" if is_cut else "completed"
        return self._in_progress | {
            "status": status,
            "incomplete_details": {"reason": "max_output_tokens"} if is_cut else None,
            "output": [self._message(status, [_part(text, list(response_annotations(turn.outcome)))])],
            "usage": _usage(turn.outcome),
            "kibitz": kibitz_field(turn, for_owner=self._for_owner),
        }

    def _failed(self, error: KibitzError) -> Json:
        fields = error_body(error).error
        code = "rate_limit_exceeded" if fields.type == "rate_limit_error" else "server_error"
        return self._in_progress | {"status": "failed", "error": {"code": code, "message": fields.message}}


def _part(text: str, annotations: list[Json]) -> Json:
    return {"type": "output_text", "text": text, "annotations": annotations, "logprobs": []}


def _usage(outcome: Outcome) -> Json:
    read, written = outcome.usage.input_tokens, outcome.usage.output_tokens
    return {
        "input_tokens": read,
        "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
        "output_tokens": written,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": read + written,
    }
