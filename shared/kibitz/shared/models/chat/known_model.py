"""Caches a model's profile, and refreshes it from its server."""

import asyncio
import math
import time

from kibitz.shared.models.chat import discovery, profiles
from kibitz.shared.models.chat.choice import ModelChoice
from kibitz.shared.models.chat.failures import AttemptError
from kibitz.shared.models.chat.profiles import Profile, ProfileFields

# An owner may restart a server with another window, or another model under the same name.
_FRESH_SECONDS = 900
_SECONDS_AFTER_FAILURE = 5
_QUICK_SECONDS = 1


class KnownModel:
    def __init__(self, choice: ModelChoice, ask: discovery.Ask) -> None:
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
        published = await discovery.published_facts(self._choice.model, self._choice.server)
        is_silent, asked_at = published.get("provider") in discovery.SILENT_PROVIDERS, time.monotonic()
        try:
            told = {} if is_silent else await discovery.server_facts(self._choice.model, self._ask)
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
