"""The person is told what concerns them, and only the owner is told about settings."""

import httpx2
import pytest
import pytest_asyncio

from kibitz.cli.embedded import embedded
from kibitz.gateway.http.server import http_server
from kibitz.shared.platform.settings import Settings
from tests.support.model_server import Error
from tests.support.web_visitors import Visitor

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def without_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("desk")
    (folder / "manual.md").write_text("# Returns\nUnused gear can be returned within 30 days.")
    (folder / "pal.yaml").write_text("knowledge: manual.md\nweb: {origins: https://shop.example}")
    (folder / "plain.yaml").write_text("prompt: Be kind.\nweb: {origins: https://shop.example}")
    settings = Settings(data_dir=folder / "data", sandbox="off", admin_keys="admin-key")
    async with (
        embedded(settings, list(folder.glob("*.yaml"))) as runtime,
        http_server(runtime, [], 0) as address,
        httpx2.AsyncClient(base_url=address, timeout=120, trust_env=False) as http,
    ):
        yield http


async def attaching(visitor, name, content):
    file = (await visitor.ask("POST", "files", content=content, agent="pal", chat="chat", name=name)).json()
    return await visitor.say("What is this?", files=[file["id"]])


async def test_only_the_owner_is_told_to_connect_a_model(without_model):
    visitor, owner = [await Visitor.arriving(without_model, key) for key in (None, "admin-key")]
    question = "Who won the cup in 1966?"
    for agent in ("pal", "plain"):
        assert "OPENAI_API_KEY" not in str([await visitor.say(question, agent=agent), await visitor.history(agent)])
    assert "OPENAI_API_KEY" in (await owner.say(question, agent="plain"))["notices"][0]


async def test_a_visitor_is_told_that_their_picture_was_not_seen(site, without_model):
    site.model.script(Error(400, "Could not process image"))
    for http in (site.http, without_model):
        reply = await attaching(await Visitor.arriving(http), "rash.png", b"\x89PNG\0")
        assert reply["notices"] == ["rash.png: I can't see pictures. Could you describe it in words?"]


async def test_a_visitor_is_told_that_their_file_was_not_read(site):
    (notice,) = (await attaching(await Visitor.arriving(site.http), "lease.docx", b"broken"))["notices"]
    assert notice.startswith("lease.docx")
