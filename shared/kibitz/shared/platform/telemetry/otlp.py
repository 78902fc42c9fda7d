"""Export over OTLP, when the standard variables ask for it. The SDK's exporters are imported only then."""

import importlib
import os
from typing import Any, Literal

from opentelemetry.attributes import BoundedAttributes
from opentelemetry.sdk.trace import ReadableSpan, SpanLimits
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SpanExporter

Signal = Literal["traces", "metrics"]

_EXPORTERS = {"traces": ("trace_exporter", "OTLPSpanExporter"), "metrics": ("metric_exporter", "OTLPMetricExporter")}


def exporter_of(signal: Signal) -> Any:
    """None if that signal is not exported."""

    def setting(name: str) -> str:
        own = os.environ.get(f"OTEL_EXPORTER_OTLP_{signal.upper()}_{name}")
        return own or os.environ.get(f"OTEL_EXPORTER_OTLP_{name}", "")

    endpoint = setting("ENDPOINT")
    wanted = os.environ.get(f"OTEL_{signal.upper()}_EXPORTER", "otlp" if endpoint else "none")
    if wanted == "none" or os.environ.get("OTEL_SDK_DISABLED", "").strip().lower() == "true":
        return None
    usual_protocol = "grpc" if endpoint.rstrip("/").endswith(":4317") else "http/protobuf"
    package = "grpc" if (setting("PROTOCOL") or usual_protocol) == "grpc" else "http"
    module, name = _EXPORTERS[signal]
    return getattr(importlib.import_module(f"opentelemetry.exporter.otlp.proto.{package}.{module}"), name)()


def span_export() -> "SpanExport | None":
    return SpanExport(exporter) if (exporter := exporter_of("traces")) else None


class SpanExport(BatchSpanProcessor):
    def __init__(self, exporter: SpanExporter) -> None:
        super().__init__(exporter)
        self._longest_value = SpanLimits().max_span_attribute_length

    def add(self, span: ReadableSpan, attributes: dict[str, Any]) -> None:
        """Exports a copy, cut to OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT, since a stored span's JSON must stay whole."""
        if span.context.trace_flags.sampled:
            cut = BoundedAttributes(attributes=attributes, max_value_len=self._longest_value)
            kept = "parent", "resource", "links", "kind", "status", "start_time", "end_time", "instrumentation_scope"
            same = {name: getattr(span, name) for name in kept}
            self.on_end(ReadableSpan(span.name, span.context, attributes=cut, **same))
