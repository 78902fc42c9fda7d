"""The protocol against a real Ollama server. Its smallest model talks nonsense, and must still cost nothing."""

import os
import subprocess

import pytest
from huggingface_hub import snapshot_download

from scripts import servers

pytestmark = [pytest.mark.slow, pytest.mark.long, pytest.mark.timeout(600)]

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def ollama_url(tmp_path_factory):
    try:
        ollama = servers.program("ollama")
    except servers.NotInstalledError as error:
        pytest.skip(str(error))
    folder, port = tmp_path_factory.mktemp("ollama"), servers.free_port()
    weights = servers.INSTALLED / "models" / MODEL
    snapshot_download(MODEL, local_dir=weights, allow_patterns=["*.json", "*.safetensors", "*.txt"])
    # One thread: two slow down twentyfold when anything else wants a core.
    (folder / "Modelfile").write_text(f"FROM {weights}\nPARAMETER num_thread 1\n")
    environment = os.environ | {"OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_NO_CLOUD": "1", "HOME": str(folder)}
    with servers.running([ollama, "serve"], folder / "log", lambda: servers.is_listening(port), environment):
        create = [ollama, "create", "tiny", "--quantize", "q8_0", "-f", folder / "Modelfile"]
        subprocess.run(create, env=environment, check=True, capture_output=True)
        yield f"http://127.0.0.1:{port}/v1"


@pytest.fixture(scope="module")
def kibitz(deploy, ollama_url):
    environment = {"OPENAI_BASE_URL": ollama_url, "KIBITZ_MODEL": "tiny", "KIBITZ_MODEL_TIMEOUT": "200"}
    with deploy("embedded", environment | {"KIBITZ_MODEL_CONTEXT_TOKENS": "2048"}) as deployment:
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
