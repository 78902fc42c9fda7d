import base64
import json

import pytest
from mcp import Client, types
from mcp.server import MCPServer

from kibitz.plugin_host.worker.host import HostConnection
from kibitz.plugin_host.worker.mcp.tools import reply_for
from kibitz.shared.plugins import ToolError
from tests.support.mcp_server import PNG, image


class UnpipedHost(HostConnection):
    def __init__(self):
        self._notes = []
        self.begin_request()


def reply(*content, **more):
    blocks = [types.TextContent(text=each) if isinstance(each, str) else each for each in content]
    return reply_for(types.CallToolResult(content=blocks, **more), "files/read", UnpipedHost())


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        (str, "5"),
        (int, 5),
        (bool, True),
        (list[str], ["a", "1"]),
        (list[dict], [{"a": 1}, {}]),
        (dict[str, str], {"é": "ü", "b": ""}),
    ],
)
async def test_what_a_server_writes_both_ways_is_told_once(kind, value):
    server = MCPServer("echo")

    @server.tool()
    def give() -> kind:
        return value

    async with Client(server) as client:
        result = await client.call_tool("give")
    told = reply_for(result, "give", UnpipedHost())
    assert result.structured_content
    assert (bool(told.text), told.data) == (True, "")


@pytest.mark.parametrize(
    ("texts", "data"), [([], {"result": []}), (["3"], {"open": 3, "closed": 4}), (['{"a": 1}'], {"a": 1, "b": 2})]
)
def test_data_that_says_more_is_kept(texts, data):
    assert json.loads(reply(*texts, structured_content=data).data) == data


def test_an_error_has_its_data_and_promises_no_file():
    with pytest.raises(ToolError, match=r'^No\.\n{"code":7,"retry":false}$'):
        reply("No.", image(PNG), structured_content={"code": 7, "retry": False}, is_error=True)


def test_resources_and_links():
    def blob(content, mime_type):
        encoded = base64.b64encode(content).decode()
        return types.EmbeddedResource(
            resource=types.BlobResourceContents(uri="a://b", blob=encoded, mime_type=mime_type)
        )

    told = reply(
        types.EmbeddedResource(resource=types.TextResourceContents(uri="file:///hours.md", text="Open daily.")),
        types.ResourceLink(name="menu", uri="https://shop.test/menu", description="This week's"),
        blob(b"a,b", "text/csv"),
        blob(PNG, None),
        structured_content={"picture": image(PNG).data},
    )
    assert told.text.splitlines() == [
        "file:///hours.md:",
        "Open daily.",
        "menu: https://shop.test/menu (This week's)",
        "The person is given the file files_read-3.csv. It reads:",
        "a,b",
        "The person is given the file files_read-4.png.",
    ]
    assert (told.data, told.files["files_read-4.png"]) == ('{"picture":"(the file)"}', PNG)


def test_files_that_cannot_be_kept_do_not_cost_the_text():
    told = reply("Paid.", types.ImageContent(data="a", mime_type="image/png"), *[image(PNG)] * 9)
    assert (told.text[:5], told.text.count("A file is left out"), len(told.files)) == ("Paid.", 2, 8)
