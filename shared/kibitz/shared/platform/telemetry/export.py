"""Hands sampled spans to the SDK, which batches and sends them."""

from functools import cache

from opentelemetry import trace
from opentelemetry.attributes import BoundedAttributes
from opentelemetry.context import Context
from opentelemetry.sdk.resources import SERVICE_NAME, SERVICE_NAMESPACE, Resource
from opentelemetry.sdk.trace import ReadableSpan, SpanLimits, TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SpanExporter
from opentelemetry.sdk.trace.sampling import Decision
from opentelemetry.sdk.util.instrumentation import InstrumentationScope
from opentelemetry.trace import Link, SpanKind, Status, StatusCode

from kibitz.shared.platform.telemetry.tracer import RecordedSpan

_SCOPE = InstrumentationScope("kibitz")
_STATUSES = {False: Status(), True: Status(StatusCode.ERROR)}


class Export:
    def __init__(self, exporter: SpanExporter) -> None:
        self._processor = BatchSpanProcessor(exporter)
        shared = Resource.create({SERVICE_NAMESPACE: "kibitz"})
        self._resource_of = cache(lambda service: shared.merge(Resource({SERVICE_NAME: service})))
        self._sampler = TracerProvider(resource=shared, shutdown_on_exit=False).sampler
        self._limits = SpanLimits()

    def sample(self, span: RecordedSpan) -> bool:
        above = trace.set_span_in_context(span.parent or trace.INVALID_SPAN, Context())
        return (
            self._sampler.should_sample(above, int(span.trace_id, 16), span.name).decision is Decision.RECORD_AND_SAMPLE
        )

    def send(self, span: RecordedSpan) -> None:
        parent = span.parent.get_span_context() if span.parent else None
        attributes, longest = span.attributes, self._limits.max_span_attribute_length
        self._processor.on_end(
            ReadableSpan(
                span.name,
                span.get_span_context(),
                parent,
                self._resource_of(span.tracer.service),
                attributes if longest is None else BoundedAttributes(attributes=attributes, max_value_len=longest),
                links=[Link(parent)] if parent and span.kind is SpanKind.CONSUMER else (),
                kind=span.kind,
                status=_STATUSES[span.failed],
                start_time=span.started_at,
                end_time=span.ended_at,
                instrumentation_scope=_SCOPE,
            )
        )

    def flush_and_close(self) -> None:
        self._processor.shutdown()  # type: ignore[no-untyped-call]
