from contextlib import ExitStack

import pytest

from tests.support.front_desk import FrontDesk
from tests.support.providers.roster import PROVIDERS


@pytest.fixture
def connect(monkeypatch):
    """Starts a stand-in, and gives Kibitz the three settings that name it and no other."""
    with ExitStack() as stack:

        def connected(provider):
            for name, value in stack.enter_context(provider).environment.items():
                monkeypatch.setenv(name, value)
            return provider

        yield connected


@pytest.fixture(params=PROVIDERS)
def provider(request, connect):
    return connect(PROVIDERS[request.param]())


@pytest.fixture
def desk(tmp_path):
    with FrontDesk(tmp_path) as desk:
        yield desk
