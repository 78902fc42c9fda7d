"""Each person's choice of tools, which `state` keeps among their settings."""

from collections.abc import Mapping

from kibitz.contracts.v1.plugin_host_pb2 import Switch, SwitchList
from kibitz.plugin_host.tools.registry import OFF, ON
from kibitz.plugin_host.tools.user_tools import Audience
from kibitz.shared.language.markdown import clip
from kibitz.shared.platform.errors import NotFoundError

_DESCRIPTION_CHARACTERS = 300


def switch_list(audience: Audience) -> SwitchList:
    switches = [
        Switch(
            name=item.name,
            description=clip(
                item.entry.user_description or item.entry.description.split("\n\n")[0], _DESCRIPTION_CHARACTERS
            ),
            enabled=item in audience.enabled,
        )
        for item in audience.inventory.allowed(audience.scene.roles)
    ]
    return SwitchList(switches=switches, notices=audience.inventory.notices)


def settings_to_switch(audience: Audience, name: str, *, enabled: bool) -> Mapping[str, str]:
    """Switching a tool on switches off any that would shut it out."""
    allowed = {item.name: item for item in audience.inventory.allowed(audience.scene.roles)}
    wanted = allowed.get(name) or next((item for item in allowed.values() if item.name.lower() == name.lower()), None)
    if wanted is None:
        raise NotFoundError(f"You have no tool named {name[:100]!r}. Yours are: {', '.join(allowed) or 'none'}.")
    rivals = {item.setting: OFF for item in allowed.values() if enabled and item.entry.exclusive}
    return rivals | {wanted.setting: ON if enabled else OFF}
