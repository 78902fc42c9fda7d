"""Adds attributes to the current span. Each service's `tracing.py` says which ones its calls show."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from opentelemetry import trace
from pydantic_core import to_json

from kibitz.shared.platform.telemetry.spans import current_telemetry

MAX_ROWS = 20

SpanAttributes = Iterator[tuple[str, Any]]


def annotate(attributes: Iterable[tuple[str, Any]]) -> None:
    """Leaves out empty values. A generator is not run for a span that nobody records."""
    if (current := trace.get_current_span()).is_recording():
        for name, value in attributes:
            if value and value != "[]":
                current.set_attribute(name, value)


def records_content() -> bool:
    """Whether spans may hold what people wrote."""
    return current_telemetry.get().records_content


def table(rows: Iterable[dict[str, Any]]) -> str:
    """The first rows as JSON, because attributes are flat."""
    return to_json(list(islice(rows, MAX_ROWS))).decode()
