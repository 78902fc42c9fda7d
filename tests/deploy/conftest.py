import pytest

from scripts.servers import NotInstalledError
from tests.support import kubernetes


@pytest.fixture(scope="session")
def overlays(tmp_path_factory):
    try:
        return {
            name: kubernetes.rendered(name, tmp_path_factory.mktemp(name)) for name in ("development", "production")
        }
    except NotInstalledError as error:
        pytest.skip(str(error))


@pytest.fixture(params=["development", "production"])
def objects(request, overlays):
    return overlays[request.param]
