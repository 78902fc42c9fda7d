"""Who may talk to the bot, where, and how often."""

from datetime import datetime

from kibitz.gateway.discord.places import Person, Place, Setup, role_ids
from kibitz.gateway.discord.recent import Recent
from kibitz.shared.errors import ForbiddenError, RateLimitedError


class Access:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._settings = setup.settings
        self._sent: Recent[tuple[int, int], list[int]] = Recent()

    def refusal(self, person: Person, place: Place) -> ForbiddenError | None:
        """A block beats an allowance. A creator is refused nowhere but in a channel that is closed to all."""
        settings, theirs = self._settings, [person.id, *role_ids(person)]
        is_listed = not settings.allowed_channels or settings.allowed_channels.intersection(place.ids)
        if not place.is_direct and (settings.blocked.intersection(place.ids) or not is_listed):
            return ForbiddenError("I am not switched on in this channel.")
        if self._setup.is_creator(person):
            return None
        if place.is_direct and not settings.dms:
            return ForbiddenError("I take no direct messages. Mention me in the server.")
        is_listed = person.bot or not settings.allowed_users or settings.allowed_users.intersection(theirs)
        if settings.blocked.intersection(theirs) or not is_listed:
            return ForbiddenError("Whoever runs this bot has not given you access to it here.")
        return None

    def excess(self, person: Person, event_id: int, sent_at: datetime) -> int:
        """Counts a message, a command or a button, once. Gives how far past the minute's limit it is."""
        if self._setup.is_creator(person):
            return 0
        # By when it was sent, so that catching up is not taken for a flood.
        sent = self._sent.setdefault((person.id, int(sent_at.timestamp() // 60)), [])
        if event_id not in sent:
            sent.append(event_id)
        return max(0, sent.index(event_id) + 1 - self._settings.messages_per_minute)

    def too_fast(self) -> RateLimitedError:
        limit = self._settings.messages_per_minute
        return RateLimitedError(f"The limit is {limit} messages a minute. Wait a little, and send it again.")
