"""A visitor's tool switches."""

from fastapi import APIRouter
from pydantic import BaseModel

from kibitz.gateway.http import tools as api
from kibitz.gateway.http.web.visitors import AsVisitor, PageRoute

router = APIRouter(route_class=PageRoute)


class NamedSwitch(BaseModel):
    name: str
    enabled: bool


@router.get("/tools")
async def list_tools(agent: str, visitor: AsVisitor) -> api.ToolList:
    await visitor.agent_names(including=agent)
    listed = await api.list_tools(api.AgentUser(agent=agent, user=visitor.user), visitor.site.context)
    return listed if visitor.is_owner else api.ToolList(tools=listed.tools, notices=[])


@router.put("/tools", status_code=204)
async def switch_tool(agent: str, change: NamedSwitch, visitor: AsVisitor) -> None:
    await visitor.agent_names(including=agent)
    choice = api.ToolChoice(agent=agent, user=visitor.user, enabled=change.enabled)
    await api.switch_tool(change.name, choice, visitor.site.context)
