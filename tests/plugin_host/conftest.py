import pytest

from tests.support.plugin_host import Workshop


@pytest.fixture
async def workshop(tmp_path):
    async with Workshop(tmp_path) as opened:
        yield opened
