"""What a process knows of one model, and keeps up to date."""

import asyncio
import math
import time

from kibitz.shared.model import discovery, profiles
from kibitz.shared.model.choice import Choice
from kibitz.shared.model.failures import AttemptError
from kibitz.shared.model.profiles import Facts, Profile

# An owner may restart a server with another window, or another model under the same name.
_FRESH_SECONDS = 900
_SECONDS_AFTER_FAILURE = 5


class KnownModel:
    def __init__(self, choice: Choice, ask: discovery.Ask) -> None:
        self._choice = choice
        self._ask = ask
        self._profile = Profile()
        self._told: Facts = {}
        self._has_answered = False
        self._stale_at = -math.inf
        self._refreshing: asyncio.Task[None] | None = None

    async def profile(self) -> Profile:
        if time.monotonic() >= self._stale_at:
            if not self._refreshing or self._refreshing.done():
                self._refreshing = asyncio.create_task(self._refresh())
            await asyncio.shield(self._refreshing)
        return self._profile

    def note_answer(self, changes: list[Facts]) -> None:
        """Takes the changes that got a request through. One that did not help may have been a wrong guess."""
        self._has_answered = True
        if changes:
            self._profile = profiles.combine(dict(self._profile), *changes)

    async def close(self) -> None:
        if self._refreshing:
            self._refreshing.cancel()
            await asyncio.wait([self._refreshing])

    async def _refresh(self) -> None:
        choice, fresh_for = self._choice, _FRESH_SECONDS
        published = await discovery.published_facts(choice.model, choice.server)
        try:
            if published.get("provider") not in discovery.SILENT_PROVIDERS:
                self._told = await discovery.server_facts(choice.model, self._ask)
        except AttemptError:
            fresh_for = _FRESH_SECONDS if self._has_answered else _SECONDS_AFTER_FAILURE
        self._profile = profiles.combine(
            {"provider": choice.server.hostname},
            published,
            *profiles.matching(choice.model, choice.server.url),
            self._told,
            *profiles.named(choice.profile_names),
            {"context_tokens": choice.context_tokens} if choice.context_tokens else {},
        )
        self._stale_at = time.monotonic() + fresh_for
