"""Spans in the name of whichever service is running, even when all share one process."""

import re
from asyncio import CancelledError
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from types import TracebackType

from opentelemetry import context, trace
from opentelemetry.context import Context
from opentelemetry.trace import Span, SpanKind, StatusCode, Tracer, TraceState
from opentelemetry.util.types import Attributes

from kibitz.shared.platform.errors import KibitzError
from kibitz.shared.platform.telemetry import names, tracer
from kibitz.shared.platform.telemetry.tracer import Place, place_of

TURN_HEADER = "Kibitz-Turn"
"""Says whose a span is, for a client's trace may hold many turns."""

_TRACEPARENT = re.compile(
    r"\s*(?!ff|00.{53}\S)[0-9a-f]{2}-(?!0{32})([0-9a-f]{32})-(?!0{16})([0-9a-f]{16})-[0-9a-f]([0-9a-f])(?:-.*)?\s*"
)
_TURN_ID = re.compile("[0-9a-f]{32}")
_NO_TRACE = Context()


@dataclass(frozen=True)
class ServiceTelemetry:
    service: str
    tracer: Tracer
    records_content: bool = False


_NOBODY = ServiceTelemetry("kibitz", trace.NoOpTracer())
current_telemetry: ContextVar[ServiceTelemetry] = ContextVar("current_telemetry", default=_NOBODY)


# `ending` and `within` are classes because a generator's overhead would exceed the rest of a span's cost.
class ending:  # noqa: N801
    """Ends the span and records the kind of any error. An error's words may quote a person, so they are content."""

    def __init__(self, started: Span) -> None:
        self._span = started

    def __enter__(self) -> Span:
        return self._span

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        if isinstance(error, Exception):
            code = error.code if isinstance(error, KibitzError) else type(error).__name__
            self._span.set_attribute(names.ERROR_TYPE, code)
            self._span.set_status(StatusCode.ERROR)
            if current_telemetry.get().records_content:
                self._span.set_attribute(names.ERROR_MESSAGE, str(error))
        elif isinstance(error, CancelledError):
            self._span.set_attribute(names.CANCELLED, True)
        self._span.end()


class within:  # noqa: N801
    """Makes the span the parent of new ones. A generator must not yield inside, or its consumer would inherit it."""

    def __init__(self, current: Span) -> None:
        self._span = current

    def __enter__(self) -> Span:
        self._token = context.attach(trace.set_span_in_context(self._span))
        return self._span

    def __exit__(self, *_: object) -> None:
        context.detach(self._token)


@contextmanager
def span(
    name: str, attributes: Attributes = None, *, kind: SpanKind = SpanKind.INTERNAL, parent: Context | None = None
) -> Iterator[Span]:
    with ending(current_telemetry.get().tracer.start_span(name, parent, kind, attributes)) as started, within(started):
        yield started


def start_child(tracer: Tracer, name: str, attributes: Attributes, kind: SpanKind, parent: Context | None) -> Span:
    """A span only inside a trace, so that housekeeping starts none of its own."""
    if place_of(trace.get_current_span(parent)) is None:
        return trace.INVALID_SPAN
    return tracer.start_span(name, parent, kind, attributes)


def start_received(own: Tracer, name: str, attributes: Attributes, kind: SpanKind, headers: Mapping[str, str]) -> Span:
    """Like `start_child`, under the span that sent the headers."""
    if not isinstance(own, tracer.Tracer):
        return start_child(own, name, attributes, kind, extract_context(headers))
    sender = _sender_of(headers)
    return own.start_under(sender, name, kind, attributes) if sender else trace.INVALID_SPAN


def trace_headers(source: Span) -> dict[str, str]:
    """W3C trace context, and the turn."""
    if (place := place_of(source)) is None:
        return {}
    headers = {"traceparent": f"00-{place.trace_id}-{place.span_id}-{'01' if place.sampled else '00'}"}
    if place.state:
        headers["tracestate"] = place.state
    if place.turn_id:
        headers[TURN_HEADER] = place.turn_id
    return headers


def extract_context(headers: Mapping[str, str]) -> Context:
    sender = _sender_of(headers)
    return trace.set_span_in_context(sender, _NO_TRACE) if sender else _NO_TRACE


def _sender_of(headers: Mapping[str, str]) -> Place | None:
    if not (found := _TRACEPARENT.fullmatch(headers.get("traceparent", ""))):
        return None
    trace_id, span_id, flags = found.groups()
    state, turn_id = headers.get("tracestate", ""), headers.get(TURN_HEADER, "")
    return Place(
        trace_id,
        span_id,
        flags in "13579bdf",
        state and TraceState.from_header([state]).to_header(),
        turn_id if _TURN_ID.fullmatch(turn_id) else "",
    )


def current_traceparent() -> str:
    return trace_headers(trace.get_current_span()).get("traceparent", "")
