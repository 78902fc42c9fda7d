import shutil
from contextlib import AsyncExitStack

import pytest

from kibitz.cli.services import running
from kibitz.contracts.stored.v1.message_pb2 import Utterance
from kibitz.contracts.v1.turn_pb2 import TurnContext
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.runtime import Host
from kibitz.shared.platform.settings import Settings
from kibitz.tag_interpreter.clients.sandbox import SandboxClient
from tests.support import docker_engine
from tests.support.clock import Clock


@pytest.fixture(autouse=True)
def _no_engine_but_ours(monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none")


@pytest.fixture(scope="session")
def docker_host():
    if reason := docker_engine.why_no_engine():
        pytest.skip(reason)
    with docker_engine.private_engine() as host:
        docker_engine.build_sandbox_image(host)
        yield host


@pytest.fixture
def docker(docker_host, monkeypatch, _no_engine_but_ours):
    monkeypatch.setenv("DOCKER_HOST", docker_host)
    monkeypatch.setenv("KIBITZ_SANDBOX", "docker")


@pytest.fixture
def bubblewrap():
    if not shutil.which("bwrap"):
        pytest.skip("bubblewrap is not installed")


@pytest.fixture(params=["bubblewrap", pytest.param("docker", marks=pytest.mark.slow)])
def backend(request):
    request.getfixturevalue(request.param)
    return request.param


def variables_lost(result):
    return any("variables and files" in notice and "are gone" in notice for notice in result.notices)


class Replica:
    """`state` and `code-exec` on one host."""

    def __init__(self, runtime, clock, stack):
        self.runtime = runtime
        self.clock = clock
        self.stop = stack.aclose

    def sandbox(self, user="ann", conversation="chat", **more):
        context = TurnContext(conversation_id=conversation, message=Utterance(user=user), **more)
        return SandboxClient(self.runtime, context)


@pytest.fixture
async def start():
    """Starts a replica with these settings."""
    async with AsyncExitStack() as replicas:

        async def start_replica(**settings):
            stack, clock = await replicas.enter_async_context(AsyncExitStack()), Clock()
            host = await stack.enter_async_context(Host.open(Settings(**settings), clock))
            await stack.enter_async_context(running(host, ["state", "code-exec"]))
            return Replica(await stack.enter_async_context(Runtime("test", host)), clock, stack)

        yield start_replica


@pytest.fixture
async def sandbox(backend, start):
    return (await start(sandbox_seconds=120)).sandbox()
