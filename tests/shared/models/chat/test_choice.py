import pytest

from kibitz.contracts.stored.v1.message_pb2 import Usage
from kibitz.shared.agents.agent import Agent
from kibitz.shared.authoring.load import load_agent
from kibitz.shared.models.chat.client import ModelClient
from kibitz.shared.models.chat.messages import Message
from kibitz.shared.platform.errors import ModelUnavailableError
from kibitz.shared.platform.settings import Settings
from tests.support.model_server import Error, ModelServer

NO_MODEL = Settings(openai_base_url=None, openai_api_key=None)


async def call(settings, agent, **options):
    async with ModelClient(settings) as client:
        return [each async for each in client.stream([Message("user", "Hi")], agent=agent, usage=Usage(), **options)]


async def test_each_role_has_its_model():
    agent = Agent(
        name="a", model="base", models={"quick": "small"}, model_roles={"understand": "quick", "reply": "big"}
    )
    with ModelServer("Hi") as server:
        for role in ("understand", "reply", "code", "sleep"):
            await call(server.settings(), agent, role=role)
    assert [request.body["model"] for request in server.requests] == ["small", "big", "big", "base"]


async def test_a_named_server_gets_its_own_key_and_never_the_default_one(monkeypatch):
    monkeypatch.setenv("OWN_KEY", "own-secret")
    with ModelServer() as default, ModelServer("Hi") as own:
        models = {"keyed": {"url": own.url, "api_key_variable": "OWN_KEY"}, "open": {"url": own.url}}
        settings, agent = default.settings(openai_api_key="default-secret"), Agent(name="a", models=models)
        for name in models:
            await call(settings, agent, model=name)
        own.script(Error(401))
        with pytest.raises(ModelUnavailableError, match="Check OWN_KEY"):
            await call(settings, agent, model="keyed")
    assert [request.headers["authorization"] for request in own.requests[:2]] == ["Bearer own-secret", "Bearer none"]
    assert default.requests == []


async def test_an_agent_with_its_own_server_needs_no_settings():
    with ModelServer("Hi") as server:
        agent = Agent(name="a", models={"own": {"url": server.url}}, model_roles={"reply": "own"})
        assert (await call(NO_MODEL, agent))[0].text == "Hi"
    client = ModelClient(NO_MODEL)
    assert (client.available(agent), client.available(agent, "sleep")) == (True, False)
    with pytest.raises(ModelUnavailableError, match="No server is set"):
        await client.profile(agent, role="sleep")


@pytest.mark.parametrize(
    ("keys", "model", "warning"),
    [
        ("model: gpt-4o", "gpt-4o", None),
        ("model: palm", None, "retired"),
        ("model: llama2\nmodels: {llama2: llama2}", "llama2", None),
        ("model: {engine_name: hosted, model_name: t5, url: 'http://127.0.0.1:1'}", None, "not OpenAI-compatible"),
        ("model: {engine_name: openai-gpt, model_name: mine, url: 'http://127.0.0.1:1/v1'}", "default", None),
        ("model: {model: mine, url: 'http://127.0.0.1:1/v1'}", "default", None),
    ],
)
def test_a_manifest_names_its_model_in_any_of_its_forms(tmp_path, keys, model, warning):
    (tmp_path / "a.yaml").write_text(f"prompt: Hi\n{keys}")
    bundle = load_agent(tmp_path / "a.yaml")
    assert bundle.agent.model == model
    assert [warning in text for text in bundle.warnings] == ([True] if warning else [])
