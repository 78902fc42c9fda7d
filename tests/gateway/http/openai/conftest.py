import hashlib
import shutil
from pathlib import Path

import pytest

from tests.support.deployment import Deployment
from tests.support.model_server import ModelServer
from tests.support.openai_chat import sdk, unique

AGENTS = Path(__file__).parents[3] / "system" / "agents"
CODER = "prompt: You run code.\ntags: {code: , file: }\n"


def echo(request):
    """The same words get the same reply, as from a model at temperature 0."""
    if request.wants_json:
        return "not JSON, so the message is read locally"
    return f"Reply {hashlib.sha256(str(request.messages[-1]['content']).encode()).hexdigest()[:6]}."


@pytest.fixture(scope="package")
def model_server():
    with ModelServer(echo) as server:
        yield server


@pytest.fixture
def model(model_server):
    model_server.requests.clear()
    model_server.answer = echo
    return model_server


@pytest.fixture(scope="package", params=["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def kibitz(request, tmp_path_factory, model_server):
    folder = tmp_path_factory.mktemp("openai")
    shutil.copytree(AGENTS, folder / "agents")
    (folder / "agents" / "coder.yaml").write_text(CODER)
    (folder / "agents" / "guide.yaml").write_text("knowledge: [../returns.md]\nreader: local\n")
    (folder / "returns.md").write_text("# Returns\n\nYou may return a bicycle within 30 days.\n")
    environment = model_server.environment | {
        "KIBITZ_API_KEYS": "client-key,other-key",
        "KIBITZ_MODEL_PROFILE": "openai",
    }
    environment["KIBITZ_ADMIN_KEYS"] = "admin-key"
    environment["KIBITZ_CREATORS"] = "the owner"
    if request.param == "postgres":
        environment["KIBITZ_DATABASE_URL"] = request.getfixturevalue("new_database")()
    with Deployment(folder, [folder / "agents"], environment) as deployment:
        deployment.http.headers["Authorization"] = "Bearer client-key"
        yield deployment


@pytest.fixture(scope="package")
def client(kibitz):
    with sdk(kibitz.url) as opened:
        yield opened


@pytest.fixture(params=["nobody", "both", *(pytest.param(each, marks=pytest.mark.slow) for each in ("user", "chat"))])
def naming(request):
    """What a client may say of who is talking, and where."""
    person, chat = {"user": unique("ann")}, {"extra_headers": {"X-OpenWebUI-Chat-Id": unique("chat")}}
    return {"nobody": {}, "user": person, "chat": chat, "both": person | chat}[request.param]
