"""A tracer for each service of a process, exporting over OTLP when the standard variables ask for it."""

import os

from opentelemetry.sdk.resources import SERVICE_NAME, SERVICE_NAMESPACE, Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SpanExporter

from kibitz.shared.telemetry.spans import Actor


def _otlp_setting(name: str) -> str:
    return os.environ.get(f"OTEL_EXPORTER_OTLP_TRACES_{name}") or os.environ.get(f"OTEL_EXPORTER_OTLP_{name}", "")


def _exporter() -> SpanExporter | None:
    endpoint = _otlp_setting("ENDPOINT")
    if os.environ.get("OTEL_TRACES_EXPORTER", "otlp" if endpoint else "none") == "none":
        return None
    usual_protocol = "grpc" if endpoint.rstrip("/").endswith(":4317") else "http/protobuf"
    if (_otlp_setting("PROTOCOL") or usual_protocol) == "grpc":
        from opentelemetry.exporter.otlp.proto.grpc import trace_exporter as over_grpc

        return over_grpc.OTLPSpanExporter()
    from opentelemetry.exporter.otlp.proto.http import trace_exporter as over_http

    return over_http.OTLPSpanExporter()


class Tracing:
    def __init__(self) -> None:
        exporter = _exporter()
        self._processor = BatchSpanProcessor(exporter) if exporter else None

    def actor(self, service: str) -> Actor:
        resource = Resource.create({SERVICE_NAME: service, SERVICE_NAMESPACE: "kibitz"})
        provider = TracerProvider(resource=resource, shutdown_on_exit=False)
        if self._processor:
            provider.add_span_processor(self._processor)
        return Actor(service, provider.get_tracer("kibitz"))

    def flush_and_close(self) -> None:
        if self._processor:
            self._processor.shutdown()  # type: ignore[no-untyped-call]
