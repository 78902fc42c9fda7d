import asyncio
import socket

import psutil
import pytest
import uvicorn

from tests.support.plugin_host import eventually

pytestmark = pytest.mark.slow

SERVER = """
    import os, time
    from mcp.server import MCPServer

    server = MCPServer("unruly")

    @server.tool()
    def pid() -> str:
        return f"{os.getpid()} {os.environ['TOKEN']}"

    @server.tool()
    def crash() -> str:
        os._exit(1)

    @server.tool()
    def hang() -> str:
        time.sleep(600)

    server.run()
"""


async def test_a_server_that_dies_or_hangs_costs_one_call(workshop, monkeypatch):
    monkeypatch.setenv("TOKEN", "hush-hush")
    workshop.write("server.py", SERVER)
    servers = {"own": {"command": "python server.py", "secrets": "TOKEN"}}
    await workshop.agent(mcp=servers, tool_seconds=120)
    assert (await workshop.call("crash")).failed
    pid, token = (await workshop.call("pid")).text.split()
    assert token == "[secret]"
    server = psutil.Process(int(pid))
    await workshop.agent(mcp=servers, tool_seconds=0.5)
    assert "took longer" in (await workshop.call("hang")).text
    assert not server.is_running() or server.status() == psutil.STATUS_ZOMBIE


async def test_a_server_over_http_is_sent_its_key(workshop, monkeypatch):
    from mcp.server import MCPServer

    server, keys = MCPServer("sums"), set()

    @server.tool()
    def add(a: int, b: int) -> int:
        return a + b

    app = server.streamable_http_app()

    async def noting_keys(scope, receive, send):
        keys.update(value for name, value in scope.get("headers", ()) if name == b"authorization")
        await app(scope, receive, send)

    monkeypatch.setenv("TOKEN", "hush-hush")
    http = uvicorn.Server(uvicorn.Config(noting_keys, log_config=None, timeout_graceful_shutdown=1))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        serving = asyncio.create_task(http.serve([listener]))
        try:
            await eventually(lambda: http.started)
            await workshop.agent(
                mcp={"sums": {"url": url, "appkey": "TOKEN", "headers": {"Authorization": "{appkey}"}}}
            )
            await workshop.use("add", a=2, b=3)
        finally:
            http.should_exit = True
            await serving
    assert (workshop.told, keys) == ("5", {b"hush-hush"})
