"""What is known of a model before it is called: by its name, its provider, its server and its owner."""

import asyncio

import pytest

from kibitz.shared.agents.agent import Agent
from kibitz.shared.models.chat import failures
from kibitz.shared.models.chat.choice import ModelChoice, ServerConfig
from kibitz.shared.models.chat.client import ModelClient
from kibitz.shared.models.chat.discovery import KnownModel
from tests.support.model_server import ModelServer

OLLAMA = "http://localhost:11434/v1"


async def untold(model, url, names=None):
    async def no_such_page(path, body):
        return None

    return await KnownModel(ModelChoice(model, ServerConfig(url, ""), names, None), no_such_page).profile()


async def told(pages, model="m", **settings):
    with ModelServer() as server:
        server.pages = pages
        async with ModelClient(server.settings(model=model, **settings)) as client:
            return await client.profile(Agent(name="a"))


def listing(**entry):
    return {"/v1/models": {"data": [{"id": "other", "context_length": 999}, {"id": "m", **entry}]}}


@pytest.mark.parametrize(
    ("model", "url", "provider", "window"),
    [
        ("gpt-4", "https://api.openai.com/v1", "openai", 8192),
        ("gpt-99", "https://api.openai.com/v1", "openai", 128_000),
        ("claude-sonnet-5", "https://api.anthropic.com/v1/", "anthropic", 1_000_000),
        ("new", "https://generativelanguage.googleapis.com/v1beta/openai/", "gcp.gemini", 128_000),
        ("shop", "https://shop.openai.azure.com/openai/v1", "azure.ai.openai", 128_000),
        ("claude-sonnet-5", "https://me:secret@models.example/v1", "models.example", 128_000),
        ("qwen3:8b", OLLAMA, "ollama", 4096),
    ],
)
async def test_a_provider_is_known_by_its_address(model, url, provider, window):
    profile = await untold(model, url)
    assert (profile.provider, profile.context_tokens) == (provider, window)


async def test_named_profiles_add_up_with_each_other_and_with_those_that_match():
    profile = await untold("mine", OLLAMA, "thinking, vision")
    assert (profile.reasoning_tokens, profile.sees_images, profile.context_tokens) == (16000, True, 4096)


async def test_the_newest_openai_models_start_with_the_responses_api_only_at_openai():
    urls = ("https://api.openai.com/v1", "http://proxy.example/v1")
    assert [(await untold("gpt-6-astra", url)).api for url in urls] == ["responses", "chat"]


@pytest.mark.parametrize(
    ("pages", "window", "sees"),
    [
        (listing(owned_by="vllm", max_model_len=40960), 40960, True),
        (listing(context_length=65536, architecture={"input_modalities": ["text"]}), 65536, False),
        (listing(context_window=131072), 131072, True),
        (listing(max_context_length=32768, capabilities={"vision": False}), 32768, False),
        (
            {
                "/v1/models": {"data": [{"id": "x.gguf", "owned_by": "llamacpp", "meta": {"n_ctx_train": 131072}}]},
                "/props": {"default_generation_settings": {"n_ctx": 2048}, "modalities": {"vision": False}},
            },
            2048,
            False,
        ),
        (listing(context_length="long"), 128_000, True),
        ({"/v1/models": ["m"]}, 128_000, True),
        ({}, 128_000, True),
    ],
    ids=["vLLM", "OpenRouter", "Groq", "Mistral", "llama.cpp", "nonsense", "another shape", "silent"],
)
async def test_a_server_tells_its_window_and_whether_the_model_sees(pages, window, sees):
    profile = await told(pages)
    assert (profile.context_tokens, profile.sees_images) == (window, sees)


async def test_ollama_loads_the_model_to_tell_its_window_and_the_model_can_both_think_and_see():
    loaded = []
    pages = {
        "/v1/models": {"data": [{"id": "qwen3-vl:latest", "owned_by": "library"}]},
        "/api/ps": lambda: {"models": loaded},
        "/api/generate": lambda: loaded.append({"name": "qwen3-vl:latest", "context_length": 32768}),
        "/api/show": {"capabilities": ["completion", "vision", "thinking"]},
    }
    profile = await told(pages, model="qwen3-vl")
    assert (profile.provider, profile.context_tokens, profile.sees_images) == ("ollama", 32768, True)
    assert profile.room_to_reason > 0


@pytest.mark.parametrize(("served", "window"), [(40960, 9000), (4096, 4096), (None, 9000)])
async def test_the_owner_can_lower_the_servers_window_and_not_raise_it(served, window):
    assert (await told(listing(max_model_len=served), model_context_tokens=9000)).context_tokens == window


async def test_compatible_undoes_what_a_name_suggests():
    assert (await untold("gpt-5", "http://proxy.example/v1", "compatible")).omitted == set()


async def test_nobody_waits_twice_for_a_server_that_is_slow_to_fail(monkeypatch):
    monkeypatch.setattr("kibitz.shared.models.chat.discovery._SECONDS_AFTER_FAILURE", 0)
    monkeypatch.setattr("kibitz.shared.models.chat.discovery._QUICK_SECONDS", 0)
    server, asked = ServerConfig("http://models.example/v1", ""), []

    async def ask(path, body):
        asked.append(path)
        if len(asked) > 1:
            await asyncio.Event().wait()
        raise failures.unreachable(server)

    known = KnownModel(ModelChoice("m", server, None, None), ask)
    assert [(await known.profile()).context_tokens for _ in range(3)] == [128_000] * 3
    await known.close()


async def test_a_server_that_was_down_is_asked_again(monkeypatch):
    monkeypatch.setattr("kibitz.shared.models.chat.discovery._SECONDS_AFTER_FAILURE", 0)
    server, asked = ServerConfig("http://models.example/v1", ""), []

    async def ask(path, body):
        asked.append(path)
        if len(asked) == 1:
            raise failures.unreachable(server)
        return listing(max_model_len=2048)["/v1/models"]

    known = KnownModel(ModelChoice("m", server, None, None), ask)
    assert [(await known.profile()).context_tokens for _ in range(3)] == [128_000, 2048, 2048]
    assert len(asked) == 2
