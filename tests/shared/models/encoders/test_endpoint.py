import json

import numpy as np
import pytest
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from kibitz.shared.agents.agent import Agent
from kibitz.shared.models.encoders.loader import encoder_for
from kibitz.shared.platform.errors import InvalidInputError, UnavailableError
from kibitz.shared.platform.settings import Settings
from kibitz.shared.platform.telemetry.spans import ServiceTelemetry, current_telemetry


class Embeddings:
    """A text's vector is its length and 1. The rows come back in reverse."""

    def __init__(self):
        self.requests = []

    def __call__(self, request):
        body = read(request)
        self.requests.append((request.path, request.headers["Authorization"], body))
        rows = [{"index": index, "embedding": [len(text), 1]} for index, text in enumerate(body["input"])]
        return 200, {"data": rows[::-1]}, {}


def read(request):
    return json.loads(request.rfile.read(int(request.headers["Content-Length"])))


def load(address, key=None):
    return encoder_for(Agent(name="a", encoder=address), Settings(encoder_api_key=key))


def test_texts_go_in_batches_and_come_back_in_order(serve):
    server = Embeddings()
    encoder = load(f"{serve(server)}/v1#small", key="secret")
    vectors = encoder.encode(["x" * length for length in range(1, 71)])

    np.testing.assert_allclose(vectors[:, 0] / vectors[:, 1], range(1, 71), rtol=1e-5)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, rtol=1e-5)
    assert [len(body["input"]) for *_, body in server.requests[1:]] == [32, 32, 6]
    path, authorization, body = server.requests[-1]
    assert (path, authorization) == ("/v1/embeddings", "Bearer secret")
    assert (body["model"], body["encoding_format"]) == ("small", "float")


def test_the_chat_model_s_key_is_not_sent(serve, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-the-chat-model")
    server = Embeddings()
    load(f"{serve(server)}/v1#keyless")
    assert server.requests[0][1] == "Bearer none"


def test_a_request_is_a_span(serve):
    spans, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(spans))
    encoder = load(f"{serve(Embeddings())}/v1#traced")
    token = current_telemetry.set(ServiceTelemetry("retrieval", provider.get_tracer("test")))
    encoder.encode(["tea"])
    current_telemetry.reset(token)
    (span,) = spans.get_finished_spans()
    assert (span.name, span.attributes["gen_ai.request.model"]) == ("embeddings traced", "traced")


@pytest.mark.parametrize(
    ("status", "content", "cause"),
    [
        (401, {"error": {"message": "Bad key secret"}}, "KIBITZ_ENCODER_API_KEY"),
        (404, {}, "has no model 'broken'"),
        (400, {"error": {"message": "This model cannot embed"}}, "HTTP 400. This model cannot embed"),
        (200, b"<html>Welcome</html>", "one vector for each text"),
        (200, {"data": []}, "one vector for each text"),
        (200, {"data": [{"index": 0, "embedding": [None]}]}, "one vector for each text"),
    ],
)
def test_a_failure_names_its_cause_and_no_secret(serve, status, content, cause):
    def answer(request):
        read(request)
        return status, content, {}

    with pytest.raises(UnavailableError, match=cause) as failure:
        load(serve(answer).replace("//", "//owner:secret@") + "/v1#broken", key="secret")
    assert "secret" not in str(failure.value)


@pytest.mark.parametrize(
    "address", ["http://127.0.0.1/v1", "http:///v1#m", "ftp://127.0.0.1#m", "http://127.0.0.1:x#m"]
)
def test_a_malformed_address_is_refused_with_an_example(address):
    with pytest.raises(InvalidInputError, match="as in http://"):
        load(address)
