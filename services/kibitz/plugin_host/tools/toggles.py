"""Each person's choice of tools, which `state` keeps among their settings."""

from collections.abc import Mapping

from kibitz.contracts.v1.plugin_host_pb2 import ToolSwitch, ToolSwitchList
from kibitz.plugin_host.tools.registry import OFF, ON
from kibitz.plugin_host.tools.user_tools import UserTools
from kibitz.shared.language.markdown import clip
from kibitz.shared.platform.errors import NotFoundError

_DESCRIPTION_CHARACTERS = 300


def toggle_list(user_tools: UserTools) -> ToolSwitchList:
    switches = [
        ToolSwitch(
            name=tool.name,
            description=clip(
                tool.spec.user_description or tool.spec.description.split("\n\n")[0], _DESCRIPTION_CHARACTERS
            ),
            enabled=tool in user_tools.enabled,
        )
        for tool in user_tools.registry.allowed(user_tools.context.roles)
    ]
    return ToolSwitchList(switches=switches, notices=user_tools.registry.notices)


def settings_to_toggle(user_tools: UserTools, name: str, *, enabled: bool) -> Mapping[str, str]:
    """Switching a tool on switches off any that would shut it out."""
    allowed = {tool.name: tool for tool in user_tools.registry.allowed(user_tools.context.roles)}
    wanted = allowed.get(name) or next((tool for tool in allowed.values() if tool.name.lower() == name.lower()), None)
    if wanted is None:
        raise NotFoundError(f"You have no tool named {name[:100]!r}. Yours are: {', '.join(allowed) or 'none'}.")
    exclusive = {tool.setting: OFF for tool in allowed.values() if enabled and tool.spec.exclusive}
    return exclusive | {wanted.setting: ON if enabled else OFF}
