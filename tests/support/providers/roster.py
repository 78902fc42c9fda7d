"""Every stand-in that the conformance suite runs on, by its name in a test's id."""

from functools import partial

from tests.support.providers.anthropic import Anthropic
from tests.support.providers.azure import Azure
from tests.support.providers.deepseek import DeepSeek
from tests.support.providers.gemini import Gemini
from tests.support.providers.groq import Groq
from tests.support.providers.mistral import Mistral
from tests.support.providers.openai import OpenAI
from tests.support.providers.openrouter import OpenRouter

_PLAIN = {"thinking_tokens": 0, "wants_reasoning_back": False, "sees": False, "calls_in_parallel": True}

PROVIDERS = {
    "openai-gpt-4.1": partial(OpenAI, "gpt-4.1"),
    "openai-gpt-5.4": partial(OpenAI, "gpt-5.4-mini"),
    "openai-gpt-6": partial(OpenAI, "gpt-6-astra"),
    "azure-gpt-5.6": partial(Azure, "gpt-5.6-terra"),
    "azure-gpt-6": partial(Azure, "gpt-6-astra"),
    "anthropic": Anthropic,
    "gemini": Gemini,
    "deepseek": DeepSeek,
    "mistral-magistral": Mistral,
    "mistral-codestral": partial(Mistral, model="codestral-latest", **_PLAIN),
    "groq-free-plan": partial(Groq, tokens_a_minute=8000),
    "groq-llama": partial(Groq, model="llama-3.3-70b-versatile", has_schemas=False, **_PLAIN),
    "openrouter-gemini": OpenRouter,
    "openrouter-llama": partial(OpenRouter, model="meta-llama/llama-3.3-70b-instruct", **_PLAIN),
}
ONE_OF_EACH = ["azure-gpt-6", "anthropic", "gemini", "deepseek", "mistral-magistral", "groq-llama", "openrouter-gemini"]
"""For a case in which only the provider matters, and not its model."""
