"""What each service and gateway is handed at its start."""

from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.shared.agents.directory import AgentDirectory
from kibitz.shared.platform.runtime import BaseRuntime, Host


class Runtime(BaseRuntime):
    """The platform's runtime, and the published agents."""

    def __init__(self, service: str, host: Host) -> None:
        super().__init__(service, host)
        self.agents = AgentDirectory(self.client(StateClient))
