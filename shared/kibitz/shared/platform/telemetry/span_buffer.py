"""Ended spans that wait to be stored, by turn."""

from collections import deque
from collections.abc import Sequence
from typing import Any

from opentelemetry.trace import SpanKind
from pydantic_core import to_json

from kibitz.contracts.v1.trace_pb2 import SpanGroup
from kibitz.shared.platform.storable import storable
from kibitz.shared.platform.telemetry import names
from kibitz.shared.platform.telemetry.tracer import RecordedSpan

MAX_WAITING_TURNS = 2000
MAX_SPANS_IN_GROUP = 1000
MAX_CONTENT_CHARACTERS = 100_000

_KINDS = {id(kind): kind.name.lower() for kind in SpanKind}  # Hashing an enum is a call in Python.

_Waiting = tuple[list[tuple[Any, ...]], dict[str, dict[str, str]]]


class SpanBuffer:
    def __init__(self, keeps_content: bool) -> None:
        self._keeps_content = keeps_content
        self._turns: dict[tuple[str, str], _Waiting] = {}
        self._put_back: deque[SpanGroup] = deque(maxlen=MAX_WAITING_TURNS)

    def add(self, span: RecordedSpan) -> None:
        key, attributes = (span.turn_id, span.trace_id), span.attributes
        if key not in self._turns:
            if len(self._turns) >= MAX_WAITING_TURNS:
                return
            self._turns[key] = [], {}
        rows, content = self._turns[key]
        if len(rows) >= MAX_SPANS_IN_GROUP:
            return
        if not names.CONTENT.isdisjoint(attributes):
            if self._keeps_content:
                content[span.span_id] = {name: _cut(attributes[name]) for name in attributes if name in names.CONTENT}
            attributes = {name: value for name, value in attributes.items() if name not in names.CONTENT}
        parent_id, kind = span.parent.span_id if span.parent else "", _KINDS[id(span.kind)]
        times = span.started_at, span.ended_at
        rows.append((span.span_id, parent_id, span.tracer.service, span.name, kind, *times, span.failed, attributes))

    def take(self) -> list[SpanGroup]:
        turns, self._turns = self._turns, {}
        groups = [
            SpanGroup(turn_id=turn_id, trace_id=trace_id, spans=to_json(rows), content=to_json(words) if words else b"")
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
