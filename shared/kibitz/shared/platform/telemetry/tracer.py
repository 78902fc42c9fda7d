"""OpenTelemetry's tracing API, with ids as plain strings and no locks.

Every turn is recorded, sampled or not, and the SDK's spans cost several times as much as these.
"""

import random
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.trace import Link, SpanContext, SpanKind, Status, StatusCode, TraceFlags, TraceState
from opentelemetry.util.types import Attributes, AttributeValue

from kibitz.shared.platform.telemetry import names

# Its own, for a library that seeds the shared one would make ids repeat.
_random_bits = random.Random().getrandbits


class Place(trace.NonRecordingSpan):
    """Where a span is in its trace. It is all that a process knows of another's span."""

    def __init__(self, trace_id: str, span_id: str, sampled: bool, state: str = "", turn_id: str = "") -> None:
        self.trace_id = trace_id
        self.span_id = span_id
        self.sampled = sampled
        self.state = state
        self.turn_id = turn_id

    def get_span_context(self) -> SpanContext:
        state = TraceState.from_header([self.state]) if self.state else None
        remote = not isinstance(self, RecordedSpan)
        return SpanContext(int(self.trace_id, 16), int(self.span_id, 16), remote, TraceFlags(self.sampled), state)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.trace_id}-{self.span_id})"


def place_of(span: trace.Span) -> Place | None:
    """It takes a span of any implementation, such as that of a program which embeds Kibitz."""
    if type(span) in _PLACES:
        return span  # type: ignore[return-value]  # `isinstance` is slow on an abstract class.
    known = span.get_span_context()
    if not known.is_valid:
        return None
    ids = trace.format_trace_id(known.trace_id), trace.format_span_id(known.span_id)
    return Place(*ids, known.trace_flags.sampled, known.trace_state.to_header())


class RecordedSpan(Place):
    """It keeps attributes and a status, and no events."""

    def __init__(
        self, tracer: "Tracer", parent: Place | None, name: str, kind: SpanKind, attributes: dict[str, Any], start: int
    ) -> None:
        self.tracer = tracer
        self.parent = parent
        self.name = name
        self.kind = kind
        self.attributes = attributes
        self.started_at = start
        self.ended_at = 0
        self.failed = False
        self.span_id = _random_bits(64).to_bytes(8).hex()
        if parent is None:
            self.trace_id, self.sampled, self.state = _random_bits(128).to_bytes(16).hex(), True, ""
        else:
            self.trace_id, self.sampled, self.state = parent.trace_id, parent.sampled, parent.state
        self.turn_id = attributes.get(names.TURN_ID) or (parent.turn_id if parent else "")

    def is_recording(self) -> bool:
        return not self.ended_at

    def set_attribute(self, key: str, value: AttributeValue) -> None:
        self.attributes[key] = value

    def set_attributes(self, attributes: Mapping[str, AttributeValue]) -> None:
        self.attributes.update(attributes)

    def update_name(self, name: str) -> None:
        self.name = name

    def set_status(self, status: Status | StatusCode, description: str | None = None) -> None:
        self.failed = (status.status_code if isinstance(status, Status) else status) is StatusCode.ERROR

    def end(self, end_time: int | None = None) -> None:
        if not self.ended_at:
            self.ended_at = end_time or time.time_ns()
            self.tracer.on_end(self)


_PLACES = (RecordedSpan, Place)


@dataclass(frozen=True)
class Tracer(trace.Tracer):
    service: str
    on_end: Callable[[RecordedSpan], None]
    sample: Callable[[RecordedSpan], bool] | None = None
    """Decides for the first span of a trace in this service. Its children follow."""

    def start_span(
        self,
        name: str,
        context: Context | None = None,
        kind: SpanKind = SpanKind.INTERNAL,
        attributes: Attributes = None,
        links: Sequence[Link] | None = None,
        start_time: int | None = None,
        record_exception: bool = True,
        set_status_on_exception: bool = True,
        **_: Any,
    ) -> RecordedSpan:
        return self.start_under(place_of(trace.get_current_span(context)), name, kind, attributes, start_time)

    def start_under(
        self, parent: Place | None, name: str, kind: SpanKind, attributes: Attributes, start: int | None = None
    ) -> RecordedSpan:
        span = RecordedSpan(self, parent, name, kind, dict(attributes or ()), start or time.time_ns())
        if self.sample and type(parent) is not RecordedSpan:
            span.sampled = self.sample(span)
        return span

    @contextmanager
    def start_as_current_span(self, *details: Any, end_on_exit: bool = True, **more: Any) -> Iterator[trace.Span]:  # type: ignore[override]
        with trace.use_span(self.start_span(*details, **more), end_on_exit) as span:
            yield span
