"""Spans in the name of whichever service is running, even when all share one process."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.trace import Span, SpanKind, StatusCode, Tracer
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator
from opentelemetry.util.types import Attributes

from kibitz.shared.errors import KibitzError
from kibitz.shared.telemetry import names

_PROPAGATOR = TraceContextTextMapPropagator()


@dataclass(frozen=True)
class Actor:
    service: str
    tracer: Tracer


_NOBODY = Actor("kibitz", trace.NoOpTracer())
actor: ContextVar[Actor] = ContextVar("actor", default=_NOBODY)


@contextmanager
def ending(started: Span) -> Iterator[Span]:
    """Ends the span and records the kind of any error. An error's words may quote a person, so they stay out."""
    try:
        yield started
    except Exception as error:
        started.set_attribute(names.ERROR_TYPE, error.code if isinstance(error, KibitzError) else type(error).__name__)
        started.set_status(StatusCode.ERROR)
        raise
    finally:
        started.end()


@contextmanager
def within(current: Span) -> Iterator[Span]:
    """Makes the span the parent of new ones. A generator must not yield inside, or its consumer would inherit it."""
    with trace.use_span(current, record_exception=False, set_status_on_exception=False):
        yield current


@contextmanager
def span(
    name: str, attributes: Attributes = None, *, kind: SpanKind = SpanKind.INTERNAL, parent: Context | None = None
) -> Iterator[Span]:
    with ending(actor.get().tracer.start_span(name, parent, kind, attributes)) as started, within(started):
        yield started


def start_child(tracer: Tracer, name: str, attributes: Attributes, kind: SpanKind, parent: Context | None) -> Span:
    """A span only inside a trace, so that housekeeping starts none of its own."""
    above = trace.get_current_span(parent).get_span_context()
    if not above.is_valid:
        return trace.INVALID_SPAN
    links = [trace.Link(above)] if kind is SpanKind.CONSUMER else []
    return tracer.start_span(name, parent, kind, attributes, links)


def headers_of(source: Span) -> dict[str, str]:
    headers: dict[str, str] = {}
    _PROPAGATOR.inject(headers, trace.set_span_in_context(source))
    return headers


def context_of(headers: Mapping[str, str]) -> Context:
    return _PROPAGATOR.extract(headers)


def current_traceparent() -> str:
    return headers_of(trace.get_current_span()).get("traceparent", "")
