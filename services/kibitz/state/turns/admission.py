"""Whether a message may become a turn. It is decided here, so it holds for every gateway and replica."""

from dataclasses import dataclass
from typing import Self

import sqlalchemy as sa

from kibitz.shared.models.chat.daily_limits import check_own_budget, public_tokens_each
from kibitz.shared.platform.database.disk_space import check_disk_space
from kibitz.shared.platform.database.prepared import Prepared
from kibitz.shared.platform.errors import OverloadedError, RateLimitedError
from kibitz.shared.platform.settings import Settings
from kibitz.shared.platform.users import is_public, user_digest
from kibitz.state.accounts.spending import spent_today
from kibitz.state.tables import turns

MAX_PENDING_IN_CONVERSATION = 500
_COME_BACK_SECONDS = 5

_pending = sa.select(sa.func.count()).where(turns.c.status == "pending")
_QUEUES = Prepared(
    sa.select(
        _pending.scalar_subquery(),
        _pending.where(turns.c.conversation_id == sa.bindparam("conversation_id")).scalar_subquery(),
    )
)


@dataclass(frozen=True)
class Limits:
    daily_tokens_per_user: int | None = None
    max_pending_turns: int | None = None
    daily_tokens_per_public_user: int | None = None

    @classmethod
    def of(cls, settings: Settings) -> Self:
        return cls(settings.daily_tokens_per_user, settings.max_pending_turns, public_tokens_each(settings))

    def check_budget(self, connection: sa.Connection, user: str, now: float) -> None:
        if budget := self.daily_tokens_per_public_user if is_public(user) else self.daily_tokens_per_user:
            check_own_budget(spent_today(connection, user_digest(user), now), budget)

    def check_queues(self, connection: sa.Connection, conversation_id: str | None) -> None:
        check_disk_space(connection)
        in_all, in_conversation = _QUEUES.first(connection, conversation_id=conversation_id)
        if in_conversation >= MAX_PENDING_IN_CONVERSATION:
            message = f"This conversation has {in_conversation:,} messages waiting for a reply. Let it catch up."
            raise RateLimitedError(message).with_retry_after(_COME_BACK_SECONDS)
        if self.max_pending_turns and in_all >= self.max_pending_turns:
            message = "Too many messages are waiting for a reply. Send yours again in a moment."
            raise OverloadedError(message).with_retry_after(_COME_BACK_SECONDS)
