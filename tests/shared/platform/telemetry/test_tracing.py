"""Trace context, sampling, and what is stored and exported of a span."""

import random

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from kibitz.contracts.v1.turn_pb2 import TURN_STATUS_REPLIED, Room, Turn
from kibitz.shared.platform.settings import Settings
from kibitz.shared.platform.telemetry import names, span_buffer
from kibitz.shared.platform.telemetry.metrics import MAX_LABEL_VALUES, Metrics
from kibitz.shared.platform.telemetry.spans import TURN_HEADER, ending, extract_context, trace_headers, within
from kibitz.shared.platform.telemetry.tracing import Tracing
from tests.support.otlp import OtlpReceiver

TRACE, PARENT, TURN = "ab" * 16, "cd" * 8, "ef" * 16


def hexadecimal(length):
    return st.text("0123456789abcdef", min_size=length, max_size=length) | st.sampled_from(["0" * length, "f" * length])


traceparents = st.tuples(
    st.sampled_from(["00", "00", "01", "ff", "0"]), hexadecimal(32), hexadecimal(16), hexadecimal(2)
).map("-".join)


@given(traceparents, st.sampled_from(["", "", "-later", "x", " "]), st.sampled_from(["", "a=1,b=2", "not a state"]))
@example(f"00-{TRACE.upper()}-{PARENT}-01", "", "")
def test_headers_are_read_as_the_sdk_reads_them(traceparent, ending, state):
    def read(context):
        found = trace.get_current_span(context).get_span_context()
        return found.trace_id, found.span_id, found.trace_flags.sampled, dict(found.trace_state)

    headers = {"traceparent": traceparent + ending, "tracestate": state}
    assert read(extract_context(headers)) == read(TraceContextTextMapPropagator().extract(headers))


def test_the_trace_its_state_and_the_turn_are_passed_on():
    tracer = Tracing().for_service("http").tracer
    client = extract_context({"traceparent": f"00-{TRACE}-{PARENT}-00", "tracestate": "a=1", TURN_HEADER: "not an id"})
    assert TURN_HEADER not in trace_headers(tracer.start_span("search", client))
    with within(tracer.start_span("turn", client, attributes={names.TURN_ID: TURN})):
        child = tracer.start_span("call")
    span_id = trace.format_span_id(child.get_span_context().span_id)
    expected = {"traceparent": f"00-{TRACE}-{span_id}-00", "tracestate": "a=1", TURN_HEADER: TURN}
    assert trace_headers(child) == expected


def test_a_program_with_its_own_sdk_can_be_the_parent():
    with TracerProvider(shutdown_on_exit=False).get_tracer("app").start_as_current_span("request") as theirs:
        ours = Tracing().for_service("terminal").tracer.start_span("turn")
    assert ours.get_span_context().trace_id == theirs.get_span_context().trace_id
    assert ours.parent.span_id == theirs.get_span_context().span_id


@pytest.mark.parametrize(
    ("environment", "flags", "is_exported"),
    [
        ({}, "01", True),
        ({}, "00", False),
        ({"OTEL_TRACES_SAMPLER": "always_on"}, "00", True),
        ({"OTEL_TRACES_SAMPLER": "parentbased_traceidratio", "OTEL_TRACES_SAMPLER_ARG": "0"}, None, False),
        ({"OTEL_SDK_DISABLED": "true"}, "01", False),
    ],
)
def test_the_sampler_decides_what_is_exported_and_never_what_is_stored(monkeypatch, environment, flags, is_exported):
    with OtlpReceiver() as receiver:
        for name, value in (receiver.environment("grpc") | environment).items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("OTEL_RESOURCE_ATTRIBUTES", "deployment.environment.name=test")
        tracing = Tracing(Settings())
        tracer = tracing.for_service("http").tracer
        client = extract_context({"traceparent": f"00-{TRACE}-{PARENT}-{flags}"} if flags else {})
        with ending(tracer.start_span("turn", client, attributes={names.TURN_ID: TURN})) as turn, within(turn):
            tracer.start_span("child").end()
        tracing.flush_and_close()

    exported = [(span.name, span.service, span.resource["deployment.environment.name"]) for span in receiver.spans]
    assert exported == ([("child", "http", "test"), ("turn", "http", "test")] if is_exported else [])
    (group,) = tracing.span_buffer.take()
    assert b'"child"' in group.spans


def test_the_length_limit_cuts_what_is_exported_and_never_what_is_stored(monkeypatch):
    with OtlpReceiver() as receiver:
        for name, value in (receiver.environment("grpc") | {"OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT": "4"}).items():
            monkeypatch.setenv(name, value)
        tracing = Tracing(Settings())
        attributes = {names.TURN_ID: TURN, names.READER: "rules"}
        tracing.for_service("http").tracer.start_span("turn", attributes=attributes).end()
        tracing.flush_and_close()

    assert [(span.service, span.attributes[names.READER]) for span in receiver.spans] == [("http", "rule")]
    (group,) = tracing.span_buffer.take()
    assert (group.turn_id, b'"rules"' in group.spans, names.SPAN_TURN.encode() in group.spans) == (TURN, True, False)


def test_ids_do_not_repeat_when_a_library_seeds_the_random_module():
    tracer, ids, before = Tracing().for_service("http").tracer, set(), random.getstate()
    for _ in range(2):
        random.seed(1)
        ids.add(tracer.start_span("turn").get_span_context().trace_id)
    random.setstate(before)
    assert len(ids) == 2


@pytest.mark.parametrize("switched_on", [False, True])
def test_content_is_kept_apart_and_cut_or_not_kept_at_all(switched_on):
    tracing = Tracing(Settings(trace_content=switched_on))
    said = "xylophone \ud800" + "!" * span_buffer.MAX_CONTENT_CHARACTERS
    tracing.for_service("http").tracer.start_span(
        "tool", attributes={names.TURN_ID: TURN, names.CODE_OUTPUT: said}
    ).end()
    (group,) = tracing.span_buffer.take()
    assert b"xylophone" not in group.spans
    assert (b"xylophone" in group.content, b"11 more characters" in group.content) == (switched_on, switched_on)


def test_a_label_has_a_bounded_number_of_values():
    metrics = Metrics("one")
    for number in range(MAX_LABEL_VALUES + 7):
        metrics.note_ended(Turn(room=Room(agent=f"agent-{number}"), status=TURN_STATUS_REPLIED), "answered", 1)
    counts = {each.labels["agent"]: each.value for each in metrics.samples() if each.metric == "kibitz.turns"}
    assert (len(counts), counts["other"]) == (MAX_LABEL_VALUES + 1, 7)
