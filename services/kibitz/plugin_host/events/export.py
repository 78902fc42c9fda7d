"""Exports a person's sessions, which the export file calls visits."""

from collections.abc import AsyncGenerator

import sqlalchemy as sa

from kibitz.contracts.v1.export_pb2 import ExportedRecord
from kibitz.contracts.v1.export_rpc import ExportServicer
from kibitz.contracts.v1.privacy_pb2 import UserRef
from kibitz.plugin_host.tables import plugin_visits
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.export_records import record


class SessionExport(ExportServicer):
    def __init__(self, runtime: Runtime) -> None:
        self._database = runtime.database

    async def export(self, request: UserRef) -> AsyncGenerator[ExportedRecord, None]:
        columns = plugin_visits.c["agent", "channel", "name", "roles", "model", "notes"]
        theirs = sa.select(*columns).where(plugin_visits.c.user_id == request.user)
        for session in await self._database.read(lambda db: db.execute(theirs).all()):
            yield record("visits", **session._asdict())
