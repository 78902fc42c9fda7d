"""A completion as OpenAI writes it, whole or in chunks."""

import json
import uuid
from typing import Any

from kibitz.contracts.v1.turn_pb2 import Turn
from kibitz.gateway.http.errors import error_body
from kibitz.shared.errors import KibitzError
from kibitz.shared.turns.notices import OUT_OF_TOKENS, notices_for

_json = json.JSONEncoder(separators=(",", ":")).encode


class Completion:
    def __init__(self, model: str, turn: Turn, now: float, *, for_owner: bool) -> None:
        self._for_owner = for_owner
        self._identity = {"id": f"chatcmpl-{turn.id or uuid.uuid4().hex}", "created": int(now), "model": model}
        self._opening = f"data: {_json({**self._identity, 'object': 'chat.completion.chunk'})[:-1]},"

    def whole(self, turn: Turn, text: str) -> str:
        message = {"role": "assistant", "content": text, "refusal": None}
        choice = {"index": 0, "message": message, "logprobs": None, "finish_reason": _finish_reason(turn)}
        told = {"object": "chat.completion", "choices": [choice], "usage": _usage(turn), "kibitz": self._details(turn)}
        return _json(self._identity | told)

    def first_chunk(self) -> str:
        return self._chunk(choices=[{"index": 0, "delta": {"role": "assistant", "content": ""}, "finish_reason": None}])

    def text_chunk(self, text: str) -> str:
        return (
            f'{self._opening}"choices":[{{"index":0,"delta":{{"content":{_json(text)}}},"finish_reason":null}}]}}\n\n'
        )

    def last_chunks(self, turn: Turn, *, with_usage: bool) -> str:
        choice = {"index": 0, "delta": {}, "finish_reason": _finish_reason(turn)}
        usage = self._chunk(choices=[], usage=_usage(turn)) if with_usage else ""
        return f"{self._chunk(choices=[choice], kibitz=self._details(turn))}{usage}data: [DONE]\n\n"

    def _details(self, turn: Turn) -> dict[str, Any]:
        return {"turn": turn.id, "user": turn.room.owner, "notices": notices_for(turn.outcome, owner=self._for_owner)}

    def _chunk(self, **fields: Any) -> str:
        return f"{self._opening}{_json(fields)[1:]}\n\n"


def error_chunk(error: KibitzError) -> str:
    return f"data: {error_body(error).model_dump_json()}\n\n"


def _finish_reason(turn: Turn) -> str:
    return "length" if OUT_OF_TOKENS in turn.outcome.notices else "stop"


def _usage(turn: Turn) -> dict[str, int]:
    read, written = turn.outcome.usage.input_tokens, turn.outcome.usage.output_tokens
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
