"""Each person's tool switches, and their presence."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from kibitz.contracts.v1.plugin_host_pb2 import SessionEvent, SetSwitchRequest, ToolSwitchList, ToolUser
from kibitz.contracts.v1.plugin_host_rpc import PluginHostClient
from kibitz.gateway.http.access import LimitedRoute
from kibitz.gateway.http.context import GatewayContext, WithContext
from kibitz.gateway.http.turns import Names
from kibitz.shared.agents.turns.submission import MAX_MESSAGE_CHARACTERS, check_name
from kibitz.shared.platform.storable import storable

router = APIRouter(route_class=LimitedRoute, tags=["tools"])


class AgentUser(BaseModel):
    agent: str
    user: str
    roles: Names = Field([], description="The user's roles, which an agent's limits on tools refer to.")

    async def tool_user(self, context: GatewayContext) -> ToolUser:
        check_name("user", self.user)
        return ToolUser(agent=await context.agent(self.agent), user=self.user, roles=map(storable, self.roles))


class ToolChoice(AgentUser):
    enabled: bool


class PresenceChange(AgentUser):
    event: Literal["connected", "disconnected"]
    greeting: str = Field("", max_length=MAX_MESSAGE_CHARACTERS, description="What the user was greeted with.")


class Tool(BaseModel):
    name: str
    description: str
    enabled: bool


class ToolList(BaseModel):
    tools: list[Tool]
    notices: list[str] = Field(description="Why some tools are missing.")


def _tool_list(listed: ToolSwitchList) -> ToolList:
    tools = [Tool.model_validate(switch, from_attributes=True) for switch in listed.switches]
    return ToolList(tools=tools, notices=list(listed.notices))


@router.get("/v1/tools")
async def list_tools(person: Annotated[AgentUser, Query()], context: WithContext) -> ToolList:
    """Those that the user's roles allow."""
    return _tool_list(await context.runtime.client(PluginHostClient).list_switches(await person.tool_user(context)))


@router.put("/v1/tools/{name}")
async def switch_tool(name: str, change: ToolChoice, context: WithContext) -> ToolList:
    """For this user, in every conversation with this agent."""
    request = SetSwitchRequest(tool_user=await change.tool_user(context), name=storable(name), enabled=change.enabled)
    return _tool_list(await context.runtime.client(PluginHostClient).set_switch(request))


@router.post("/v1/presence", status_code=204)
async def announce_presence(change: PresenceChange, context: WithContext) -> None:
    """Optional. Without it, plugins take a message for connecting, and silence for disconnecting."""
    event = SessionEvent(tool_user=await change.tool_user(context), disconnected=True)
    if change.event == "connected":
        event.connected = storable(change.greeting)
    await context.runtime.client(PluginHostClient).announce(event)
