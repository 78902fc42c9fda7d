import pytest

from kibitz.cli.services import running
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.gateway.publisher import Publisher
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.bundle import Bundle
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.runtime import Host
from kibitz.shared.platform.settings import Settings
from tests.support.clock import Clock


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
async def runtime(storage, clock):
    """A gateway's runtime, beside a `state` service that has the agent "bot"."""
    settings = Settings(**storage, messages_per_minute=200)
    async with Host.open(settings, clock) as host, running(host, ["state"]), Runtime("test", host) as runtime:
        await Publisher(runtime).publish(Bundle(Agent(name="bot")))
        yield runtime


@pytest.fixture
def state(runtime):
    return runtime.client(StateClient)
