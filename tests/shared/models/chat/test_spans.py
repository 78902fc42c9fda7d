from contextlib import suppress

import pytest
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from kibitz.contracts.stored.v1.message_pb2 import Usage
from kibitz.shared.agents.agent import Agent
from kibitz.shared.models.chat.client import ModelClient
from kibitz.shared.models.chat.messages import Message
from kibitz.shared.platform.errors import ModelError
from kibitz.shared.platform.telemetry.spans import ServiceTelemetry, current_telemetry
from tests.support.model_server import Error, ModelServer, Reply


async def span_of(answer, **settings):
    exporter, provider = InMemorySpanExporter(), TracerProvider(shutdown_on_exit=False)
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    current_telemetry.set(ServiceTelemetry("test", provider.get_tracer("test")))
    with ModelServer(answer) as server, suppress(ModelError):
        async with ModelClient(server.settings(**settings)) as client:
            async for _ in client.stream([Message("user", "private")], agent=Agent(name="a"), usage=Usage()):
                pass
    [span] = exporter.get_finished_spans()
    return span


async def test_a_call_is_one_span_with_its_usage():
    span = await span_of(Reply("Hi", usage=(12, 3)))
    assert (span.name, span.attributes["gen_ai.provider.name"]) == ("chat scripted", "127.0.0.1")
    assert (span.attributes["gen_ai.usage.input_tokens"], span.attributes["gen_ai.usage.output_tokens"]) == (12, 3)
    assert span.attributes["gen_ai.response.finish_reasons"] == ("stop",)


async def test_a_failure_is_recorded_by_its_kind():
    assert (await span_of(Error(401))).attributes["error.type"] == "model_unavailable"


@pytest.mark.parametrize("switched_on", [False, True])
async def test_text_is_recorded_only_when_switched_on(switched_on):
    span = await span_of("private too", trace_content=switched_on)
    assert ("private" in span.to_json()) == switched_on
