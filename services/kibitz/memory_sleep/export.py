"""Exports a person's conversation summaries, and the changes that the last sleep made to their memories."""

from collections.abc import AsyncGenerator

import sqlalchemy as sa

from kibitz.contracts.stored.v1.memory_pb2 import SleepChange
from kibitz.contracts.v1.export_pb2 import ExportedRecord
from kibitz.contracts.v1.export_rpc import ExportServicer
from kibitz.contracts.v1.privacy_pb2 import UserRef
from kibitz.memory_sleep.tables import changes, entries, partitions, summaries
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.export_records import record


class MemoryExport(ExportServicer):
    def __init__(self, runtime: Runtime) -> None:
        self._database = runtime.database

    async def export(self, request: UserRef) -> AsyncGenerator[ExportedRecord, None]:
        for each in await self._database.read(lambda db: _records(db, request.user)):
            yield each


def _records(connection: sa.Connection, user: str) -> list[ExportedRecord]:
    """A channel's summary is left out, for it is of other people's words too."""
    private = sa.select(entries.c.conversation_id).join(partitions).where(partitions.c.owner == user)
    texts = connection.scalars(sa.select(summaries.c.text).where(summaries.c.conversation_id.in_(private)))
    found = [record("summaries", text=text) for text in texts]
    for row in connection.execute(sa.select(changes).filter_by(user_id=user).order_by(changes.c.id)):
        change = SleepChange.FromString(row.change)
        found.append(record("sleep_changes", agent=row.agent, action=change.action, kind=change.kind, text=change.text))
    return found
