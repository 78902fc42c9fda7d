"""Finds out a model's window and abilities: from its server where that tells, else from `genai-prices`."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable
from typing import Any

from pydantic import AliasChoices, AliasPath, BaseModel, Field, ValidationError

from kibitz.shared.models.chat import profiles
from kibitz.shared.models.chat.choice import ModelChoice, ServerConfig
from kibitz.shared.models.chat.failures import AttemptError
from kibitz.shared.models.chat.profiles import Profile, ProfileFields

Ask = Callable[[str, dict[str, Any] | None], Awaitable[Any]]
"""Gets the JSON at a path, or posts a body to it. It gives None if the server has no such page."""

# OpenTelemetry's names, where they differ from those of `genai-prices`.
_PROVIDERS = {
    "aws": "aws.bedrock",
    "azure": "azure.ai.openai",
    "google": "gcp.gemini",
    "mistral": "mistral_ai",
    "x-ai": "x_ai",
}
_SILENT_PROVIDERS = ("openai", "azure.ai.openai", "anthropic", "gcp.gemini", "deepseek")
"""Their lists of models say nothing that is read here."""
# These servers sample at 0.8 or more by default, at which a small model misreads more.
_SELF_HOSTED: ProfileFields = {"json_temperature": 0}

# An owner may restart a server with another window, or another model under the same name.
_FRESH_SECONDS = 900
_SECONDS_AFTER_FAILURE = 5
_QUICK_SECONDS = 1


class KnownModel:
    """Caches a model's profile, and refreshes it from its server."""

    def __init__(self, choice: ModelChoice, ask: Ask) -> None:
        self._choice = choice
        self._ask = ask
        self._profile: Profile | None = None
        self._stale_at = -math.inf
        self._is_worth_waiting = True
        self._refreshing: asyncio.Task[Profile] | None = None

    async def profile(self) -> Profile:
        """Only the first answer is waited for, and not from a server that is slow to fail."""
        if self._profile and time.monotonic() < self._stale_at:
            return self._profile
        if not self._refreshing or self._refreshing.done():
            self._refreshing = asyncio.create_task(self._refresh())
        return self._profile if self._profile and not self._is_worth_waiting else await asyncio.shield(self._refreshing)

    def learn(self, learned: list[ProfileFields]) -> None:
        """Takes the changes that got a request through. One that did not help may have been a wrong guess."""
        if learned and self._profile:
            self._profile = profiles.combine(dict(self._profile), *learned)

    async def close(self) -> None:
        if self._refreshing:
            self._refreshing.cancel()
            await asyncio.wait([self._refreshing])

    async def _refresh(self) -> Profile:
        published = await _published_facts(self._choice.model, self._choice.server)
        is_silent, asked_at = published.get("provider") in _SILENT_PROVIDERS, time.monotonic()
        try:
            told = {} if is_silent else await _server_facts(self._choice.model, self._ask)
        except AttemptError:
            self._profile = self._profile or self._combined(published, {})
            self._is_worth_waiting &= time.monotonic() - asked_at < _QUICK_SECONDS
            self._stale_at = time.monotonic() + _SECONDS_AFTER_FAILURE
        else:
            self._profile, self._is_worth_waiting = self._combined(published, told), False
            self._stale_at = time.monotonic() + _FRESH_SECONDS
        return self._profile

    def _combined(self, published: ProfileFields, told: ProfileFields) -> Profile:
        choice = self._choice
        return profiles.combine(
            {"provider": choice.server.hostname},
            published,
            *profiles.matching(choice.model, choice.server.url),
            told,
            *profiles.named(choice.profile_names),
            {"context_tokens": choice.context_tokens} if choice.context_tokens else {},
        )


class _Description(BaseModel):
    """A model as servers describe it: each has its own words."""

    owned_by: str | None = None
    window: int | None = Field(
        None,
        ge=256,
        validation_alias=AliasChoices(
            "max_model_len",  # vLLM
            "context_length",  # OpenRouter, Ollama
            "context_window",  # Groq
            "max_context_length",  # Mistral
            AliasPath("default_generation_settings", "n_ctx"),  # llama.cpp
        ),
    )
    longest_reply: int | None = Field(
        None,
        ge=256,
        validation_alias=AliasChoices("max_completion_tokens", AliasPath("top_provider", "max_completion_tokens")),
    )
    sees: bool | None = Field(
        None, validation_alias=AliasChoices(AliasPath("capabilities", "vision"), AliasPath("modalities", "vision"))
    )
    inputs: list[str] | None = Field(None, validation_alias=AliasPath("architecture", "input_modalities"))

    @classmethod
    def of(cls, entry: object) -> "_Description":
        try:
            return cls.model_validate(entry)
        except ValidationError:
            return cls.model_validate({})

    @property
    def facts(self) -> ProfileFields:
        sees = "image" in self.inputs if self.inputs else self.sees
        told = {
            "context_tokens": self.window,
            "served_tokens": self.window,
            "max_output_tokens": self.longest_reply,
            "sees_images": sees,
        }
        return {name: value for name, value in told.items() if value is not None}


async def _published_facts(model: str, server: ServerConfig) -> ProfileFields:
    """Only for a provider's own address: elsewhere the same model may run with a smaller window."""
    return await asyncio.to_thread(_look_up, model, server.url) if server.url.startswith("https:") else {}


async def _server_facts(model: str, ask: Ask) -> ProfileFields:
    listed = _entries(await ask("models", None), "data")
    # llama.cpp serves its one model under any name.
    entry = _entry_for(model, listed, "id") or next((it for it in listed if it.get("owned_by") == "llamacpp"), {})
    described = _Description.of(entry)
    if described.owned_by == "llamacpp":
        return {**_SELF_HOSTED, "provider": "llama.cpp", **_Description.of(await ask("../props", None)).facts}
    if described.owned_by == "vllm":
        return {**_SELF_HOSTED, "provider": "vllm", **described.facts}
    return described.facts or (await _ollama_facts(model, ask) if entry else {})


async def _ollama_facts(model: str, ask: Ask) -> ProfileFields:
    """The window depends on the server's memory and settings, and is known only once the model is loaded."""
    running = await ask("../api/ps", None)
    if not (isinstance(running, dict) and "models" in running):
        return {}
    if not _entry_for(model, _entries(running, "models"), "name"):
        await ask("../api/generate", {"model": model, "stream": False})
        running = await ask("../api/ps", None)
    facts = {**_SELF_HOSTED, **profiles.named("ollama")[0]}
    facts |= _Description.of(_entry_for(model, _entries(running, "models"), "name")).facts
    shown = await ask("../api/show", {"model": model})
    if isinstance(shown, dict) and isinstance(abilities := shown.get("capabilities"), list):
        facts["sees_images"] = "vision" in abilities
        facts |= {"json_temperature": None} if "thinking" in abilities else {"reasoning_tokens": 0}
    return facts


def _entries(answer: object, key: str) -> list[dict[str, Any]]:
    entries = answer.get(key) if isinstance(answer, dict) else None
    return [each for each in entries if isinstance(each, dict)] if isinstance(entries, list) else []


def _entry_for(model: str, entries: list[dict[str, Any]], key: str) -> dict[str, Any]:
    names = (model.lower(), f"{model.lower()}:latest")
    return next((each for each in entries if str(each.get(key)).lower() in names), {})


def _look_up(model: str, url: str) -> ProfileFields:
    from genai_prices.data_snapshot import get_snapshot  # Needed only with a hosted model.

    snapshot = get_snapshot()
    try:
        provider = snapshot.find_provider(None, None, url)
    except LookupError:
        return {}
    known = provider.find_model(model.lower(), all_providers=snapshot.providers)
    window = {"context_tokens": known.context_window} if known and known.context_window else {}
    return {"provider": _PROVIDERS.get(provider.id, provider.id), **window}
