"""Describes a model call in a span, after OpenTelemetry's GenAI conventions."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from opentelemetry.sdk.trace import ReadableSpan
from opentelemetry.trace import Span, SpanKind

from kibitz.contracts.stored.v1.message_pb2 import Usage
from kibitz.shared.models.chat.messages import Message
from kibitz.shared.platform.telemetry import names
from kibitz.shared.platform.telemetry.spans import current_telemetry, ending


@contextmanager
def call_span(model: str, provider: str, usage: Usage) -> Iterator[Span]:
    """Never the current span, because the generator that holds it yields to its consumer."""
    attributes = {names.GEN_AI_OPERATION: "chat", names.GEN_AI_PROVIDER: provider, names.GEN_AI_REQUEST_MODEL: model}
    earlier_input, earlier_output = usage.input_tokens, usage.output_tokens
    tracer = current_telemetry.get().tracer
    with ending(tracer.start_span(f"chat {model}", kind=SpanKind.CLIENT, attributes=attributes)) as span:
        try:
            yield span
        finally:
            span.set_attribute(names.GEN_AI_INPUT_TOKENS, usage.input_tokens - earlier_input)
            span.set_attribute(names.GEN_AI_OUTPUT_TOKENS, usage.output_tokens - earlier_output)


def note_first_chunk(span: Span) -> None:
    if isinstance(span, ReadableSpan) and span.start_time:
        span.set_attribute(names.GEN_AI_FIRST_CHUNK, (time.time_ns() - span.start_time) / 1e9)


def record_content(span: Span, prompt: Sequence[Message], answer: str) -> None:
    span.set_attribute(names.GEN_AI_INPUT_MESSAGES, _as_json(prompt))
    span.set_attribute(names.GEN_AI_OUTPUT_MESSAGES, _as_json([Message("assistant", answer)]))


def _as_json(messages: Sequence[Message]) -> str:
    described = [{"role": each.role, "parts": [{"type": "text", "content": each.content}]} for each in messages]
    return json.dumps(described, ensure_ascii=False)
