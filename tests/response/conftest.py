import pytest

from kibitz.shared.models.chat.client import ModelClient
from tests.support.model_server import ModelServer


@pytest.fixture
def server():
    with ModelServer() as server:
        yield server


@pytest.fixture
async def model(server):
    async with ModelClient(server.settings()) as client:
        yield client
