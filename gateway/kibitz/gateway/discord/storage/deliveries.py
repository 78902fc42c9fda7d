"""What replicas must agree on: who runs a command, who writes a reply, and which messages a reply has."""

from collections.abc import Collection
from enum import Enum, auto

import sqlalchemy as sa

from kibitz.gateway.discord.storage.tables import commands, parts, replies
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.database import Query, Result, insert
from kibitz.shared.platform.errors import NotFoundError

# Only a replica that is connected at the time can meet the command too. Others start from the channel's cursor.
_CLAIM_SECONDS = 3600


class LeaseResult(Enum):
    """The result of asking for the right to write a turn's reply."""

    FRESH = auto()
    TAKEN_OVER = auto()
    """From a replica that stopped, perhaps between sending a message and recording it."""
    BUSY = auto()
    DELIVERED = auto()


class DeliveryStore:
    def __init__(self, runtime: Runtime) -> None:
        self._database = runtime.database
        self._clock = runtime.clock
        self._lease_seconds = runtime.settings.lease_seconds

    async def claim_command(self, message_id: int) -> bool:
        """True for the first to ask."""

        def claim(db: sa.Connection) -> bool:
            new = insert(db, commands).values(message_id=message_id, claimed_at=self._clock())
            return db.scalar(new.on_conflict_do_nothing().returning(commands.c.message_id)) is not None

        return await self._database.transact(claim)

    async def drop_old_claims(self) -> None:
        await self._execute(commands.delete().where(commands.c.claimed_at < self._clock() - _CLAIM_SECONDS))

    async def acquire(self, turn_id: str) -> LeaseResult:
        now = self._clock()
        until = now + self._lease_seconds

        def take(db: sa.Connection) -> LeaseResult:
            new = insert(db, replies).values(turn_id=turn_id, held_until=until, delivered=False)
            if db.scalar(new.on_conflict_do_nothing().returning(replies.c.turn_id)):
                return LeaseResult.FRESH
            this = replies.c.turn_id == turn_id
            free = replies.update().where(this, ~replies.c.delivered, replies.c.held_until <= now)
            if db.execute(free.values(held_until=until)).rowcount:
                return LeaseResult.TAKEN_OVER
            return LeaseResult.DELIVERED if db.scalar(sa.select(replies.c.delivered).where(this)) else LeaseResult.BUSY

        return await self._transact_on_turn(take)

    async def renew(self, turn_id: str) -> None:
        until = self._clock() + self._lease_seconds
        await self._execute(replies.update().where(replies.c.turn_id == turn_id).values(held_until=until))

    async def mark_delivered(self, turn_id: str) -> None:
        await self._execute(replies.update().where(replies.c.turn_id == turn_id).values(delivered=True))

    async def add_part(self, turn_id: str, slot: str, message_id: int, stored_id: str | None = None) -> None:
        row = {"message_id": message_id, "turn_id": turn_id, "slot": slot, "stored_id": stored_id}
        await self._transact_on_turn(lambda db: db.execute(insert(db, parts).on_conflict_do_nothing(), row).close())

    async def drop_part(self, message_id: int) -> None:
        await self._execute(parts.delete().where(parts.c.message_id == message_id))

    async def parts_of(self, turn_id: str, stored_id: str | None = None) -> dict[str, int]:
        """Message ids by slot: of the turn's reply, or of that message of its hand-off."""
        found = sa.select(parts).filter_by(turn_id=turn_id, stored_id=stored_id)
        return await self._database.read(lambda db: {row.slot: row.message_id for row in db.execute(found)})

    async def messages_of(self, turn_ids: Collection[str]) -> list[int]:
        found = sa.select(parts.c.message_id).where(parts.c.turn_id.in_(turn_ids))
        return await self._database.read(lambda db: list(db.scalars(found)))

    async def stored_ids_of(self, message_ids: Collection[int]) -> dict[int, str]:
        """The id in the record of what each of these carries. A reply has its turn's."""
        found = sa.select(parts).where(parts.c.message_id.in_(message_ids))
        rows = await self._database.read(lambda db: db.execute(found).all())
        return {row.message_id: row.stored_id or row.turn_id for row in rows}

    async def turn_of(self, message_id: int, *, or_handoff: bool = False) -> str | None:
        """The turn whose reply it is part of or, if wanted, whose hand-off it belongs to."""
        found = sa.select(parts.c.turn_id).filter_by(message_id=message_id)
        found = found if or_handoff else found.filter_by(stored_id=None)
        return await self._database.read(lambda db: db.execute(found).scalar())

    async def _execute(self, statement: sa.Executable) -> None:
        await self._database.transact(lambda db: db.execute(statement).close())

    async def _transact_on_turn(self, query: Query[Result]) -> Result:
        try:
            return await self._database.transact(query)
        except sa.exc.IntegrityError:
            raise NotFoundError("The turn has been erased.") from None
