"""A visitor's tool switches."""

from fastapi import APIRouter
from pydantic import BaseModel

from kibitz.contracts.v1 import plugin_host_pb2
from kibitz.contracts.v1.plugin_host_rpc import PluginHostClient
from kibitz.gateway.http.tools import ToolList, tool_list
from kibitz.gateway.http.web.visitors import AsVisitor, PageRoute, Visitor
from kibitz.shared.platform.storable import storable

router = APIRouter(route_class=PageRoute)


class NamedSwitch(BaseModel):
    name: str
    enabled: bool


async def _with_agent(visitor: Visitor, agent: str) -> plugin_host_pb2.ToolUser:
    await visitor.agent_names(including=agent)
    return plugin_host_pb2.ToolUser(agent=await visitor.site.context.agent(agent), user=visitor.user)


@router.get("/tools")
async def list_tools(agent: str, visitor: AsVisitor) -> ToolList:
    listed = await visitor.site.runtime.client(PluginHostClient).list_switches(await _with_agent(visitor, agent))
    return tool_list(listed, with_notices=visitor.is_owner)


@router.put("/tools", status_code=204)
async def switch_tool(agent: str, change: NamedSwitch, visitor: AsVisitor) -> None:
    request = plugin_host_pb2.SetSwitchRequest(
        tool_user=await _with_agent(visitor, agent), name=storable(change.name), enabled=change.enabled
    )
    await visitor.site.runtime.client(PluginHostClient).set_switch(request)
