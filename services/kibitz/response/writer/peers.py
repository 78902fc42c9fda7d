"""The other services that the writer draws on."""

from dataclasses import dataclass

from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.contracts.v1.tag_interpreter_rpc import TagInterpreterClient
from kibitz.shared.agents.directory import AgentDirectory
from kibitz.shared.agents.runtime import Runtime

# Long enough for a replica to take over, and short enough that a missing feature does not stall the turn.
_PATIENCE_SECONDS = 1


@dataclass(frozen=True)
class Clients:
    agents: AgentDirectory
    state: StateClient
    tags: TagInterpreterClient

    @classmethod
    def of(cls, runtime: Runtime) -> "Clients":
        return cls(
            runtime.agents,
            runtime.client(StateClient),
            runtime.client(TagInterpreterClient, _PATIENCE_SECONDS),
        )
