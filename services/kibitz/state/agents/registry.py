"""Which manifest each agent belongs to, which agents a server is serving, and a chat's drafts of those."""

from pathlib import Path

import sqlalchemy as sa
from google.protobuf.empty_pb2 import Empty

from kibitz.contracts.v1.agent_pb2 import AgentRef
from kibitz.contracts.v1.registry_pb2 import (
    HeartbeatRequest,
    OpenDraftRequest,
    RegisterRequest,
    Registration,
    ReportSyncRequest,
    Sync,
    Syncs,
)
from kibitz.contracts.v1.registry_rpc import RegistryServicer
from kibitz.contracts.v1.state_pb2 import ActivateAgentRequest
from kibitz.contracts.v1.turn_pb2 import TURN_STATUS_PENDING, Turn
from kibitz.shared.agents.bundle import digest
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.database import insert, location_of
from kibitz.shared.platform.errors import InvalidInputError
from kibitz.shared.platform.settings import Settings
from kibitz.state.agents import syncs
from kibitz.state.tables import agent_holds, agent_homes, agent_versions, agents, turns

_EVERY_AGENT = ""


def _database_id(settings: Settings) -> str:
    """Differs in a copy of the database, which so ignores the original's registrations and running servers."""
    if isinstance(location := location_of(settings), Path):
        return digest(bytes(location.resolve()))
    # One server goes by many addresses.
    return digest(f"postgresql:{location.database}".encode())


class RegistryService(RegistryServicer):
    def __init__(self, runtime: Runtime) -> None:
        self._database = runtime.database
        self._id = _database_id(runtime.settings)
        self._now = runtime.clock
        self.drafted: dict[str, bool] = {}
        """The agents of which this process has a draft, and whether it is kept apart even with no server."""

    async def get_registration(self, request: AgentRef) -> Registration:
        return await self._database.read(lambda db: self._registration(db, request.name))

    async def register(self, request: RegisterRequest) -> Registration:
        def move(db: sa.Connection) -> Registration:
            registration = {"path": request.path, "real_path": request.real_path, "database": self._id}
            is_free = (agent_homes.c.path == request.from_path) | (agent_homes.c.database != self._id)
            statement = insert(db, agent_homes).values(name=request.agent, **registration)
            db.execute(statement.on_conflict_do_update(index_elements=["name"], set_=registration, where=is_free))
            return self._registration(db, request.agent)

        return await self._database.transact(move)

    async def heartbeat(self, request: HeartbeatRequest) -> Empty:
        def hold(db: sa.Connection) -> None:
            held = {"database": self._id, "held_until": self._now() + request.seconds}
            statement = insert(db, agent_holds).on_conflict_do_update(index_elements=["name"], set_=held)
            db.execute(statement, [{"name": name, **held} for name in sorted(request.agents) or [_EVERY_AGENT]])

        await self._database.transact(hold, urgent=True)
        return Empty()

    async def open_draft(self, request: OpenDraftRequest) -> Empty:
        self.drafted[request.agent] = request.always
        return Empty()

    async def report_sync(self, request: ReportSyncRequest) -> Sync:
        if await self.is_beside_server(request.agent):
            return Sync()
        return await self._database.transact(lambda db: syncs.record(db, request, self._now()))

    async def list_syncs(self, request: Empty) -> Syncs:
        return await self._database.read(syncs.listed)

    async def is_beside_server(self, agent: str | None = None) -> bool:
        """Whether this process has a draft of the agent, or of any, and a server is serving that."""
        if not self.drafted:
            return False
        names = () if agent is None else (agent, _EVERY_AGENT)
        return await self._database.read(lambda db: self._held_seconds(db, *names)) > 0

    def _held_seconds(self, db: sa.Connection, *names: str) -> float:
        query = sa.select(sa.func.max(agent_holds.c.held_until)).where(agent_holds.c.database == self._id)
        until: float | None = db.scalar(query.where(agent_holds.c.name.in_(names)) if names else query)
        return max((until or 0) - self._now(), 0)

    def _registration(self, db: sa.Connection, name: str) -> Registration:
        registration = Registration(files_version=db.scalar(sa.select(agents.c.files_version).filter_by(name=name)))
        if row := db.execute(sa.select(agent_homes).filter_by(name=name, database=self._id)).first():
            registration.path, registration.real_path = row.path, row.real_path
            registration.watched_seconds = self._held_seconds(db, name)
        return registration


class Drafts:
    """Agent versions that only `kibitz chat` uses while a server runs. They share the agent's conversations."""

    def __init__(self, registry: RegistryService) -> None:
        self._registry = registry
        self._versions: dict[str, str] = {}

    async def take(self, request: ActivateAgentRequest) -> bool:
        """Keeps the version as a draft if it must be one. Returns whether it did."""
        name = request.ref.name
        if not request.from_files:
            await self.check_may_change(name)
        elif await self._is_drafted(name):
            self._versions[name] = request.ref.version
            return True
        return False

    async def check_may_change(self, name: str) -> None:
        if await self._is_drafted(name):
            raise InvalidInputError(f"This chat does not change what a server serves as {name}. Do it on the server.")

    async def _is_drafted(self, name: str) -> bool:
        is_drafted = name in self._versions or self._registry.drafted.get(name)
        return is_drafted or await self._registry.is_beside_server(name)

    def resolve(self, ref: AgentRef) -> AgentRef:
        return AgentRef(name=ref.name, version=ref.version or self._versions.get(ref.name))

    def pin(self, connection: sa.Connection, turn: Turn) -> Turn:
        """Gives a new turn the draft's version. Call it in the transaction that made the turn."""
        if (version := self._versions.get(turn.agent.name)) and turn.status == TURN_STATUS_PENDING and not turn.attempt:
            connection.execute(turns.update().filter_by(id=turn.id).values(agent_version=version))
            turn.agent.version = version
        return turn

    def keep(self, connection: sa.Connection, now: float) -> None:
        """Refreshes the drafts' timestamps, so that they are not dropped as unused."""
        drafted = agent_versions.c.version.in_(list(self._versions.values()))
        connection.execute(agent_versions.update().where(drafted).values(stored_at=now))
