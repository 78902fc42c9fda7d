"""Sets up OpenTelemetry's SDK: a tracer for each service of a process, and where its ended spans go."""

import random
import secrets
from collections.abc import Callable
from typing import Any, cast

from opentelemetry.context import Context
from opentelemetry.sdk.resources import SERVICE_NAME, SERVICE_NAMESPACE, Resource
from opentelemetry.sdk.trace import ReadableSpan, Span, SpanLimits, SpanProcessor, Tracer, TracerProvider
from opentelemetry.sdk.trace.id_generator import IdGenerator
from opentelemetry.sdk.trace.sampling import AlwaysRecordSampler
from opentelemetry.sdk.util.instrumentation import InstrumentationScope

from kibitz.shared.platform.settings import Settings
from kibitz.shared.platform.telemetry import names
from kibitz.shared.platform.telemetry.metrics import Metrics
from kibitz.shared.platform.telemetry.otlp import span_export
from kibitz.shared.platform.telemetry.span_buffer import SpanBuffer
from kibitz.shared.platform.telemetry.spans import ServiceTelemetry, turn_id_in

# Stored spans are whole. The length limit in OTEL_* applies at export.
_NO_LIMITS = SpanLimits(max_span_attributes=SpanLimits.UNSET, max_span_attribute_length=SpanLimits.UNSET)


class Tracing:
    def __init__(self, settings: Settings | None = None) -> None:
        """With no settings, it keeps nothing for the span store."""
        self._stores = bool(settings and settings.trace_turns)
        self._records_content = bool(settings and settings.trace_content)
        self._export = span_export()
        self._resource = Resource.create({SERVICE_NAMESPACE: "kibitz"}) if self._export else Resource.get_empty()
        # Sampling decides only what is exported.
        self._sampler = AlwaysRecordSampler(TracerProvider(resource=self._resource, shutdown_on_exit=False).sampler)
        self.replica_id = secrets.token_hex(4)
        self.span_buffer = SpanBuffer(self._records_content)
        self.metrics = Metrics(self.replica_id)

    def for_service(self, service: str) -> ServiceTelemetry:
        # Not from a provider, whose tracers would record nothing for the span store under OTEL_SDK_DISABLED.
        tracer = Tracer(
            self._sampler,
            self._resource.merge(Resource({SERVICE_NAME: service})),
            span_processor=cast(Any, _TurnProcessor(lambda span: self._ended(service, span))),
            id_generator=_UnseededIds(),
            instrumentation_info=cast(Any, None),
            span_limits=_NO_LIMITS,
            instrumentation_scope=InstrumentationScope("kibitz"),
        )
        return ServiceTelemetry(service, tracer, self._records_content)

    def flush_and_close(self) -> None:
        if self._export:
            self._export.shutdown()
        self.metrics.flush_and_close()

    def _ended(self, service: str, span: ReadableSpan) -> None:
        attributes = dict(span.attributes)
        self.metrics.note_span(service, span.kind, attributes)
        if self._stores and (turn_id := attributes.pop(names.SPAN_TURN, None)):
            self.span_buffer.add(str(turn_id), service, span, attributes)
        if self._export:
            self._export.on_end(span)


class _TurnProcessor(SpanProcessor):
    """Marks each span with its turn, which it either names itself or inherits."""

    def __init__(self, on_end: Callable[[ReadableSpan], None]) -> None:
        self._on_end = on_end

    def on_start(self, span: Span, parent_context: Context | None = None) -> None:
        if turn_id := span.attributes.get(names.TURN_ID) or turn_id_in(parent_context):
            span.set_attribute(names.SPAN_TURN, turn_id)

    def on_end(self, span: ReadableSpan) -> None:
        self._on_end(span)


class _UnseededIds(IdGenerator):
    """The SDK's own come from the `random` module, and would repeat if a library seeded it."""

    def __init__(self) -> None:
        self._bits = random.Random().getrandbits

    def generate_span_id(self) -> int:
        return self._bits(64)

    def generate_trace_id(self) -> int:
        return self._bits(128)
