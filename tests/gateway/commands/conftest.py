import itertools

import pytest
import pytest_asyncio
import yaml

from kibitz.cli.embedded import serving
from kibitz.cli.sources import AgentSource
from kibitz.gateway.publisher import Publisher
from tests.support.commanding import Commander
from tests.support.memory import Mind
from tests.support.model_server import ModelServer

NUMBERS = itertools.count()


@pytest.fixture(scope="module")
def model():
    with ModelServer(Mind()) as server:
        yield server


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def runtime(model, tmp_path_factory):
    """Its files are read again only when someone asks."""
    settings = model.settings(
        data_dir=tmp_path_factory.mktemp("data"),
        sandbox="off",
        reload_seconds=3600,
        daily_tokens=1_000_000,
        creators="1234, boss",
        api_keys="client-key",
        admin_keys="admin-key",
    )
    async with serving(settings, []) as opened:
        yield opened


@pytest.fixture
def new_agent(runtime, tmp_path):
    async def publish(**manifest):
        path = tmp_path / f"agent-{next(NUMBERS)}.yaml"
        path.write_text(yaml.safe_dump({"prompt": "Be kind.", "memory": False, **manifest}))
        source = AgentSource(path)
        await Publisher(runtime).publish(source.bundle)
        source.watch(runtime)
        return Commander(runtime, source.name, path)

    return publish
