import pytest

from kibitz.shared.model.profiles import profile_for

OLLAMA = "http://localhost:11434/v1"


@pytest.mark.parametrize(
    ("model", "url", "window", "sees", "reasoning"),
    [
        ("qwen3:8b", OLLAMA, 4096, False, 2000),
        ("gemma3", OLLAMA, 4096, True, 0),
        ("qwen3-vl", OLLAMA, 4096, True, 2000),
        ("qwen3-vl", "http://localhost:8080/v1", 8192, True, 2000),
        ("qwen3-vl", "https://ollama.com/v1", 32000, True, 4000),
        ("gpt-5.4", "https://api.openai.com/v1", 128000, True, 0),
    ],
)
def test_what_is_known_of_the_model_and_of_the_server_adds_up(model, url, window, sees, reasoning):
    profile = profile_for(model, url, None, None)
    assert (profile.context_tokens, profile.sees_images, profile.reasoning_tokens) == (window, sees, reasoning)
