"""Export over OTLP, when the standard variables ask for it. The SDK's exporters are imported only then."""

import importlib
import os
from typing import Any, Literal

from opentelemetry.attributes import BoundedAttributes
from opentelemetry.sdk.trace import ReadableSpan, SpanLimits, SpanProcessor
from opentelemetry.sdk.trace.export import BatchSpanProcessor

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


def span_export() -> SpanProcessor | None:
    if (exporter := exporter_of("traces")) is None:
        return None
    return BatchSpanProcessor(exporter) if SpanLimits().max_span_attribute_length is None else _Truncating(exporter)


class _Truncating(BatchSpanProcessor):
    """Applies OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT to a copy, since a stored span's JSON must stay whole."""

    def on_end(self, span: ReadableSpan) -> None:
        cut = BoundedAttributes(attributes=span.attributes, max_value_len=SpanLimits().max_span_attribute_length)
        kept = "parent", "resource", "links", "kind", "status", "start_time", "end_time", "instrumentation_scope"
        same = {name: getattr(span, name) for name in kept}
        super().on_end(ReadableSpan(span.name, span.context, attributes=cut, **same))
