"""`search_knowledge`, through the SDK's own client."""

import httpx2
import pytest
import pytest_asyncio
from mcp import Client
from mcp.shared.exceptions import MCPError

from kibitz.cli.services import SERVICES, running
from kibitz.gateway.http.server import http_server
from kibitz.gateway.publisher import Publisher
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.authoring.load import load_agent
from kibitz.shared.platform.runtime import Host
from kibitz.shared.platform.settings import Settings

pytestmark = pytest.mark.asyncio(loop_scope="module")

PARKING = "The car park closes at nine."
FILES = {
    "visit.md": f"# Visiting\n\n## Car park\n\n{PARKING}\n\n## Bicycles\n\nPark bicycles beside the car park.\n",
    "desk.yaml": "knowledge: [visit.md]\nweb: {public: true}",
    "inner.yaml": "knowledge: [visit.md]",
    "plain.yaml": "prompt: Be kind.\nweb: {public: true}",
}


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def url(tmp_path_factory):
    """Of a server with keys, none of which these clients have."""
    folder = tmp_path_factory.mktemp("mcp")
    for name, content in FILES.items():
        (folder / name).write_text(content)
    settings = Settings(data_dir=folder / "data", sandbox="off", api_keys="client-key", _env_file=None)
    async with Host.open(settings) as host, running(host, SERVICES), Runtime("http", host) as runtime:
        for manifest in folder.glob("*.yaml"):
            await Publisher(runtime).publish(load_agent(manifest))
        yield await runtime.enter(http_server(runtime, [], 0)) + "/v1/agents/{}/mcp"


async def test_an_agent_with_no_catalog_gives_sections_and_says_which_answer(url):
    async with Client(url.format("desk")) as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == ["search_knowledge"]
        found = await client.call_tool("search_knowledge", {"query": "When does the car park close?", "limit": 1})
        unknown = await client.call_tool("search_knowledge", {"query": "Who composed the Magic Flute?", "limit": 999})
    section = {"title": "Visiting > Car park", "source": "visit.md", "link": None, "text": PARKING}
    assert found.structured_content == {"has_answer": True, "sections": [section | {"likely_answer": True}]}
    assert unknown.structured_content["has_answer"] is False
    assert not any(each["likely_answer"] for each in unknown.structured_content["sections"])


@pytest.mark.parametrize("arguments", [{}, {"query": " "}, {"query": "a" * 2001}, {"limit": 0, "query": "car"}])
async def test_bad_arguments_are_named(url, arguments):
    async with Client(url.format("desk")) as client:
        with pytest.raises(MCPError, match=next(iter(arguments), "query")):
            await client.call_tool("search_knowledge", arguments)


async def test_it_needs_documents_and_a_private_agent_needs_a_key(url):
    async with Client(url.format("plain")) as client:
        assert (await client.list_tools()).tools == []
    params = {"name": "search_knowledge", "arguments": {"query": "When does the car park close?"}}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    async with httpx2.AsyncClient(headers={"Accept": "application/json"}, trust_env=False) as client:
        refused = await client.post(url.format("inner"), json=call)
        served = await client.post(url.format("inner"), json=call, headers={"Authorization": "Bearer client-key"})
    assert (refused.status_code, PARKING in refused.text, PARKING in served.text) == (401, False, True)
