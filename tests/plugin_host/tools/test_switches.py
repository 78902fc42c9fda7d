import httpx2
import pytest
from fastapi import FastAPI

from kibitz.gateway.http import tools
from kibitz.gateway.http.context import GatewayContext
from kibitz.gateway.http.errors import handle_errors
from kibitz.shared.platform.errors import InvalidInputError, NotFoundError
from tests.support.plugin_host import function

MANIFEST = {"functions": [function("look"), function("refund")], "tool_roles": {"refund": ["staff", "owner"]}}


async def offered(workshop, **who):
    await workshop.say("Hi", **who)
    return workshop.asked.tool_names


async def test_the_owner_limits_a_tool_by_role(workshop):
    await workshop.agent(**MANIFEST)
    assert await offered(workshop, roles=["guest"]) == ["look"]
    assert await offered(workshop, roles=["guest", "staff"]) == ["look", "refund"]
    assert (await workshop.call("refund")).failed
    assert not (await workshop.call("refund", roles=["owner"])).failed
    with pytest.raises(NotFoundError, match=r"Yours are: look\."):
        await workshop.tools_command("on refund")


async def test_a_role_can_limit_a_whole_plugin_and_a_misspelt_limit_opens_nothing(workshop):
    await workshop.agent(plugins="ask_file", functions=[function("look")], tool_roles={"ask_file": "staff"})
    assert await offered(workshop) == ["look"]
    await workshop.agent(plugins="ask_file", tool_roles={"ask_flie": "staff"})
    assert await offered(workshop) == []
    assert "names “ask_flie”" in await workshop.tools_command(creator=True)


async def test_a_switch_is_one_person_s_own(workshop):
    await workshop.agent(**MANIFEST)
    assert await workshop.tools_command("off look") == "- `look` **off**"
    assert (await offered(workshop), await offered(workshop, user="bob")) == ([], ["look"])
    assert await workshop.tools_command("Look ON") == "- `look` **on**"
    with pytest.raises(InvalidInputError, match="/tools on NAME"):
        await workshop.tools_command("look")


async def test_switches_and_presence_over_http(workshop):
    await workshop.agent(**MANIFEST)
    app = FastAPI()
    app.state.context = GatewayContext(workshop.runtime, ())
    handle_errors(app)
    app.include_router(tools.router)
    person = {"agent": "bot", "user": "ann", "roles": ["staff"]}
    async with httpx2.AsyncClient(transport=httpx2.ASGITransport(app), base_url="http://127.0.0.1") as client:
        assert (await client.put("/v1/tools/refund", json=person | {"enabled": False})).status_code == 200
        assert (await client.put("/v1/tools/nothing", json=person | {"enabled": False})).status_code == 404
        assert (await client.post("/v1/presence", json=person | {"event": "connected"})).status_code == 204
        listed = (await client.get("/v1/tools", params=person)).json()
    assert [(tool["name"], tool["enabled"]) for tool in listed["tools"]] == [("look", True), ("refund", False)]
