"""Ended spans that wait to be stored, by turn."""

from collections import deque
from collections.abc import Sequence
from typing import Any

from opentelemetry.sdk.trace import ReadableSpan
from opentelemetry.trace import SpanKind, format_span_id, format_trace_id
from pydantic_core import to_json

from kibitz.contracts.v1.trace_pb2 import SpanGroup
from kibitz.shared.platform.storable import storable
from kibitz.shared.platform.telemetry import names

MAX_WAITING_TURNS = 2000
MAX_SPANS_IN_GROUP = 1000
MAX_CONTENT_CHARACTERS = 100_000

_KINDS = {id(kind): kind.name.lower() for kind in SpanKind}  # Hashing an enum is a call in Python.

_Waiting = tuple[list[tuple[Any, ...]], dict[str, dict[str, str]]]


class SpanBuffer:
    def __init__(self, keeps_content: bool) -> None:
        self._keeps_content = keeps_content
        self._turns: dict[tuple[str, int], _Waiting] = {}
        self._put_back: deque[SpanGroup] = deque(maxlen=MAX_WAITING_TURNS)

    def add(self, turn_id: str, service: str, span: ReadableSpan, attributes: dict[str, Any]) -> None:
        key, span_id = (turn_id, span.context.trace_id), format_span_id(span.context.span_id)
        if key not in self._turns:
            if len(self._turns) >= MAX_WAITING_TURNS:
                return
            self._turns[key] = [], {}
        rows, content = self._turns[key]
        if len(rows) >= MAX_SPANS_IN_GROUP:
            return
        if not names.CONTENT.isdisjoint(attributes):
            if self._keeps_content:
                content[span_id] = {name: _cut(attributes[name]) for name in attributes if name in names.CONTENT}
            attributes = {name: value for name, value in attributes.items() if name not in names.CONTENT}
        parent_id, kind = format_span_id(span.parent.span_id) if span.parent else "", _KINDS[id(span.kind)]
        times, failed = (span.start_time, span.end_time), not span.status.is_ok
        rows.append((span_id, parent_id, service, span.name, kind, *times, failed, attributes))

    def take(self) -> list[SpanGroup]:
        turns, self._turns = self._turns, {}
        groups = [
            SpanGroup(
                turn_id=turn_id,
                trace_id=format_trace_id(trace_id),
                spans=to_json(rows),
                content=to_json(words) if words else b"",
            )
            for (turn_id, trace_id), (rows, words) in turns.items()
        ]
        groups += self._put_back
        self._put_back.clear()
        return groups

    def put_back(self, groups: Sequence[SpanGroup]) -> None:
        self._put_back.extend(groups)


def _cut(text: str) -> str:
    if len(text) > MAX_CONTENT_CHARACTERS:
        text = f"{text[:MAX_CONTENT_CHARACTERS]}… ({len(text) - MAX_CONTENT_CHARACTERS:,} more characters)"
    return storable(text)
