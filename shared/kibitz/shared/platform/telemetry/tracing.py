"""A tracer for each service of a process, and the three places where an ended span goes."""

import secrets
from typing import TYPE_CHECKING

from kibitz.shared.platform.settings import Settings
from kibitz.shared.platform.telemetry.metrics import Metrics
from kibitz.shared.platform.telemetry.otlp import exporter_of
from kibitz.shared.platform.telemetry.span_buffer import SpanBuffer
from kibitz.shared.platform.telemetry.spans import ServiceTelemetry
from kibitz.shared.platform.telemetry.tracer import RecordedSpan, Tracer

if TYPE_CHECKING:
    from kibitz.shared.platform.telemetry.export import Export


def _export() -> "Export | None":
    if (exporter := exporter_of("traces")) is None:
        return None
    from kibitz.shared.platform.telemetry.export import Export

    return Export(exporter)


class Tracing:
    def __init__(self, settings: Settings | None = None) -> None:
        """With no settings, it keeps nothing for the span store."""
        self._stores = bool(settings and settings.trace_turns)
        self._records_content = bool(settings and settings.trace_content)
        self._export = _export()
        self.replica_id = secrets.token_hex(4)
        self.span_buffer = SpanBuffer(self._records_content)
        self.metrics = Metrics(self.replica_id)

    def for_service(self, service: str) -> ServiceTelemetry:
        tracer = Tracer(service, self._ended, self._export.sample if self._export else None)
        return ServiceTelemetry(service, tracer, self._records_content)

    def flush_and_close(self) -> None:
        if self._export:
            self._export.flush_and_close()
        self.metrics.flush_and_close()

    def _ended(self, span: RecordedSpan) -> None:
        self.metrics.note_span(span)
        if self._stores and span.turn_id:
            self.span_buffer.add(span)
        if self._export and span.sampled:
            self._export.send(span)
