"""An OTLP receiver on loopback, over both HTTP and gRPC."""

import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import grpc
from opentelemetry.proto.collector.metrics.v1 import metrics_service_pb2, metrics_service_pb2_grpc
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as otlp
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2_grpc as otlp_grpc


def _plain(attributes):
    return {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in attributes}


class _MetricNames(set):
    def Export(self, request, context):  # noqa: N802
        scopes = [scope for batch in request.resource_metrics for scope in batch.scope_metrics]
        self.update(metric.name for scope in scopes for metric in scope.metrics)
        return metrics_service_pb2.ExportMetricsServiceResponse()


class OtlpReceiver(otlp_grpc.TraceServiceServicer):
    def __init__(self):
        self.spans = []
        self.metrics = _MetricNames()
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                if self.path == "/v1/metrics":
                    receiver.metrics.Export(metrics_service_pb2.ExportMetricsServiceRequest.FromString(body), None)
                else:
                    receiver.Export(otlp.ExportTraceServiceRequest.FromString(body), None)
                self.send_response(200)
                self.end_headers()

            def log_message(self, *_):
                pass

        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._grpc = grpc.server(ThreadPoolExecutor(2))
        otlp_grpc.add_TraceServiceServicer_to_server(self, self._grpc)
        metrics_service_pb2_grpc.add_MetricsServiceServicer_to_server(self.metrics, self._grpc)
        self._ports = {"grpc": self._grpc.add_insecure_port("127.0.0.1:0"), "http/protobuf": self._http.server_port}

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        self._grpc.start()
        return self

    def __exit__(self, *_):
        self._grpc.stop(None).wait()
        self._http.shutdown()
        self._http.server_close()

    def environment(self, protocol):
        return {
            "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{self._ports[protocol]}",
            "OTEL_EXPORTER_OTLP_PROTOCOL": protocol,
            "OTEL_BSP_SCHEDULE_DELAY": "200",
        }

    def of(self, trace_id):
        return [span for span in self.spans if span.trace_id == trace_id]

    def Export(self, request, context):  # noqa: N802
        self.spans += [
            SimpleNamespace(
                service=_plain(batch.resource.attributes)["service.name"],
                resource=_plain(batch.resource.attributes),
                name=span.name,
                trace_id=span.trace_id.hex(),
                id=span.span_id.hex(),
                parent=span.parent_span_id.hex(),
                attributes=_plain(span.attributes),
            )
            for batch in request.resource_spans
            for scope in batch.scope_spans
            for span in scope.spans
        ]
        return otlp.ExportTraceServiceResponse()
