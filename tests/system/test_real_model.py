"""The protocol against a real Ollama server. Its smallest model talks nonsense, and must still cost nothing."""

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.long, pytest.mark.timeout(600)]


@pytest.fixture(scope="module")
def kibitz(deploy, ollama_url):
    environment = {"OPENAI_BASE_URL": ollama_url, "KIBITZ_MODEL": "tiny", "KIBITZ_MODEL_TIMEOUT": "200"}
    with deploy("embedded", environment) as deployment:
        yield deployment


def test_a_plain_agent_streams_the_models_words_and_counts_them(kibitz):
    *deltas, (name, result) = kibitz.chat("plain").stream("What is the capital of France?")
    assert name == "result"
    assert len(deltas) > 1
    assert "".join(data["delta"] for _, data in deltas) == result["text"]
    assert result["usage"]["model_calls"] == 1
    assert min(result["usage"].values()) > 0


def test_a_recommendation_takes_two_calls_and_stays_true(kibitz):
    result = kibitz.chat("eateries").say("I want Italian food in Oakford")
    assert (result["action"], result["usage"]["model_calls"]) == ("recommend", 2)
    assert {item["id"] for item in result["items"]} <= {"004", "005", "006"}
    assert all(item["name"] in result["text"] for item in result["items"])
