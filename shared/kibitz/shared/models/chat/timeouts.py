"""The time limits of one attempt at a model call: on silence, on reasoning, and on the whole."""

import asyncio

from kibitz.shared.models.chat import failures
from kibitz.shared.models.chat.choice import ServerConfig
from kibitz.shared.models.chat.chunks import Chunk
from kibitz.shared.models.chat.failures import AttemptError
from kibitz.shared.platform.settings import Settings

# A slow model may reason for minutes before its first word.
_REASONING_TIMEOUTS = 5


class AttemptTimeouts:
    """Only what the model generates restarts them. Keep-alive comments, empty deltas and blanks do not."""

    def __init__(self, server: ServerConfig, settings: Settings) -> None:
        self._server = server
        self._silence = settings.model_timeout
        self._whole = max(settings.turn_timeout, settings.model_timeout)
        self._now = asyncio.get_running_loop().time
        self._began_at = self._generated_at = self._answered_at = self._now()

    def note(self, chunk: Chunk, visible: str) -> None:
        delta = chunk.choices[0].delta if chunk.choices else None
        if visible.strip() or (delta and delta.calls_a_tool):
            self._generated_at = self._answered_at = self._now()
        elif delta and not delta.is_blank:
            self._generated_at = self._now()

    def waiting(self) -> asyncio.Timeout:
        """The time-out for one read from the server."""
        ends_at = min(self._ends())
        # A time-out interrupts only a read that waits, and in a flood none does.
        if self._now() >= ends_at:
            raise TimeoutError
        return asyncio.timeout_at(ends_at)

    def failure(self) -> AttemptError:
        ends = silence, reasoning, _ = self._ends()
        if min(ends) == silence:
            return failures.timed_out(self._server, f"sent nothing for {self._silence:g} seconds")
        if min(ends) == reasoning:
            return failures.timed_out(
                self._server, f"only reasoned for {self._silence * _REASONING_TIMEOUTS:g} seconds"
            )
        return failures.timed_out(self._server, f"had not finished in {self._whole:g} seconds", "KIBITZ_TURN_TIMEOUT")

    def _ends(self) -> tuple[float, float, float]:
        return (
            self._generated_at + self._silence,
            self._answered_at + self._silence * _REASONING_TIMEOUTS,
            self._began_at + self._whole,
        )
