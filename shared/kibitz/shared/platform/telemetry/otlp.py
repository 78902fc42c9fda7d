"""Export over OTLP, when the standard variables ask for it. The SDK's exporters are imported only then."""

import importlib
import os
from typing import Any, Literal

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
