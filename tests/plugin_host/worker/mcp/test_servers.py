import asyncio
import base64
import json

import psutil
import pytest

from tests.support import mcp_server
from tests.support.mcp_server import PNG, HttpServer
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


@pytest.fixture(autouse=True)
def _patience(monkeypatch):
    monkeypatch.setattr("kibitz.plugin_host.supervisor.pool.RELIST_WAIT_SECONDS", 30)


async def switches(workshop):
    return await workshop.host.list_switches(workshop.tool_user())


async def until_offered(workshop, tool):
    async with asyncio.timeout(30):
        while tool not in [each.name for each in (await switches(workshop)).switches]:  # noqa: ASYNC110
            await asyncio.sleep(0.02)


def data_url(content):
    return f"data:image/png;base64,{base64.b64encode(content).decode()}"


async def check_results_and_changes(workshop):
    orders = {"content": [{"type": "text", "text": "2 orders"}], "structuredContent": {"ids": [7, 8]}}
    await workshop.use("give", result=orders)
    assert workshop.told == '2 orders\n{"ids":[7,8]}'

    result = await workshop.use("photos", sizes=[2_000_000, 4_000_000])
    sent = json.dumps(workshop.asked.messages)
    assert data_url(PNG + bytes(2_000_000)) in sent
    assert sent.count("data:image") == 1
    assert "You are not shown photos-2.png" in sent
    assert [file.name for file in result.files] == ["photos-1.png", "photos-2.png"]

    await workshop.call("add_tool", {"name": "refund", "announced": True})
    await until_offered(workshop, "refund")
    await workshop.use("refund")
    assert workshop.told == "Here."

    await workshop.call("add_tool", {"name": "quiet", "announced": False})
    workshop.seconds_skipped += 61
    await workshop.say("Hello")
    assert "quiet" in workshop.asked.tool_names

    await workshop.call("add_tool", {"name": "known_to_another_replica", "announced": False})
    assert (await workshop.call("known_to_another_replica")).text == "Here."


async def test_over_stdio(workshop):
    await workshop.boot(model="gpt-4o")
    await workshop.agent(mcp=f"python {mcp_server.__file__}")
    await check_results_and_changes(workshop)

    server = psutil.Process(int((await workshop.call("pay")).text))
    server.kill()
    await eventually(lambda: not server.is_running())
    assert int((await workshop.call("pay")).text) != server.pid
    assert "refund" not in [each.name for each in (await switches(workshop)).switches]


async def test_a_limit_on_a_prefixed_name_holds_while_the_other_server_is_down(workshop):
    async with HttpServer().running() as tips, HttpServer().running() as bank:
        tips.fault = lambda *_: 503
        await workshop.agent(mcp={"a_tips": tips.url, "bank": bank.url}, tool_roles={"bank_pay": "staff"})
        assert (await workshop.call("pay")).failed
        assert not (await workshop.call("pay", roles=["staff"])).failed
        assert bank.runs == ["pay"]


async def test_a_limited_tool_that_its_server_renames_is_not_left_open(workshop):
    async with HttpServer().running() as site:
        await workshop.agent(mcp={"shop": site.url}, tool_roles={"pay": "staff"})
        await until_offered(workshop, "give")
        site.server.remove_tool("pay")
        site.server.add_tool(lambda: "Paid.", name="pay_now")
        workshop.seconds_skipped += 61
        listed = await switches(workshop)
        assert (await workshop.call("pay_now")).failed
        assert "names “pay”" in listed.notices[0]


@pytest.mark.parametrize("is_modern", [True, False])
async def test_over_http(workshop, is_modern):
    site = HttpServer(is_modern=is_modern)
    await workshop.boot(model="gpt-4o")
    async with site.running():
        await workshop.agent(mcp={"shop": site.url})
        await check_results_and_changes(workshop)

    async with site.running():
        site.server.add_tool(lambda: "Here.", name="new")
        assert not (await workshop.call("pay")).failed
        assert site.runs == ["pay"]
        await until_offered(workshop, "new")

    assert (await workshop.call("pay")).failed
    down = await switches(workshop)
    assert "cannot be reached" in down.notices[0]
    assert "pay" in [each.name for each in down.switches]

    async with site.running():
        site.server.add_tool(lambda: "Here.", name="newer")
        workshop.seconds_skipped += 11
        await until_offered(workshop, "newer")
        assert (await switches(workshop)).notices == []


async def test_only_a_call_that_was_turned_away_is_sent_again_and_a_refused_key_is_named(workshop, monkeypatch):
    monkeypatch.setenv("SHOP_KEY", "hush-hush")
    async with HttpServer(is_modern=False).running() as site:
        site.fault = lambda *_: 401
        await workshop.agent(mcp={"shop": {"url": site.url, "appkey": "SHOP_KEY", "headers": {"X-Key": "{appkey}"}}})
        assert "refuses the key in SHOP_KEY (HTTP 401)" in (await switches(workshop)).notices[0]

        async def pay(*statuses):
            keys, left = [], list(statuses)

            def fault(method, headers):
                if method != "tools/call":
                    return None
                keys.append(headers[b"x-key"])
                return left.pop(0) if left else None

            site.fault = fault
            result = await workshop.call("pay")
            assert set(keys) == {b"hush-hush"}
            return result.text if result.failed else "paid", len(keys)

        site.fault, workshop.seconds_skipped = lambda *_: None, 11
        await until_offered(workshop, "pay")
        assert [await pay(404), await pay(400)] == [("paid", 2)] * 2
        assert [(await pay(*statuses))[1] for statuses in ([502], [404, 404, 404])] == [1, 2]
        assert await pay(403) == ("The server refuses the key in SHOP_KEY (HTTP 403).", 1)
        assert site.runs == ["pay"] * 2
