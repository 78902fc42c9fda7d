"""One JSON object a line, with the service and the trace that it belongs to."""

import json
import logging
from datetime import UTC, datetime

from opentelemetry import trace

from kibitz.shared.platform.telemetry.spans import current_telemetry


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "service": current_telemetry.get().service,
            "logger": record.name,
            "message": record.getMessage(),
        }
        context = trace.get_current_span().get_span_context()
        if context.is_valid:
            entry["trace_id"] = trace.format_trace_id(context.trace_id)
            entry["span_id"] = trace.format_span_id(context.span_id)
        if record.exc_info:
            entry["exception"] = self.formatException(record.exc_info)
        return json.dumps(entry, ensure_ascii=False)


def configure_logs(level: str, handler: logging.Handler) -> None:
    handler.setFormatter(JsonFormatter())
    # Libraries stay at warning: at their lower levels they log requests, and so what people wrote.
    handler.addFilter(lambda record: record.name.startswith("kibitz") or record.levelno >= logging.WARNING)
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("kibitz").setLevel(level.upper())
    logging.captureWarnings(True)
