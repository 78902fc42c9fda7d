"""Drafts: agent versions that only `kibitz chat` uses while a server runs. They share the agent's conversations."""

import sqlalchemy as sa

from kibitz.contracts.v1.agent_pb2 import AgentRef
from kibitz.contracts.v1.state_pb2 import ActivateAgentRequest
from kibitz.contracts.v1.turn_pb2 import TURN_STATUS_PENDING, Turn
from kibitz.shared.platform.errors import InvalidInputError
from kibitz.state.agents.registry import RegistryService
from kibitz.state.tables import agent_versions, turns


class Drafts:
    def __init__(self, registry: RegistryService) -> None:
        self._registry = registry
        self._versions: dict[str, str] = {}

    async def take(self, request: ActivateAgentRequest) -> bool:
        """Keeps the version as a draft if it must be one. Returns whether it did."""
        name = request.ref.name
        is_drafted = name in self._versions or self._registry.drafted.get(name)
        if not (is_drafted or await self._registry.is_beside_server(name)):
            return False
        if not request.from_files:
            raise InvalidInputError(f"This chat does not change what a server serves as {name}. Do it on the server.")
        self._versions[name] = request.ref.version
        return True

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
