"""`/tools`: a person lists their tools, and switches one on or off."""

from kibitz.contracts.v1.plugin_host_pb2 import SetSwitchRequest
from kibitz.contracts.v1.plugin_host_rpc import PluginHostClient
from kibitz.gateway.commands.command import ChatCommand, CommandAnswer, Invocation
from kibitz.shared.language.markdown import escape
from kibitz.shared.platform.errors import InvalidInputError

_POSITIONS = {"on": True, "enable": True, "off": False, "disable": False}


async def _tools(invocation: Invocation) -> CommandAnswer:
    host = invocation.runtime.client(PluginHostClient, retry_seconds=1)
    tool_user = await invocation.tool_user()
    words = sorted(invocation.arguments.split(), key=lambda word: word.lower() in _POSITIONS)
    if not words:
        listed = await host.list_switches(tool_user)
    elif len(words) == 2 and (enabled := _POSITIONS.get(words[1].lower())) is not None:
        listed = await host.set_switch(SetSwitchRequest(tool_user=tool_user, name=words[0], enabled=enabled))
    else:
        raise InvalidInputError("Write /tools, /tools on NAME or /tools off NAME.")
    lines = [
        f"- `{switch.name}` **{'on' if switch.enabled else 'off'}** {escape(switch.description)}".strip()
        for switch in listed.switches
    ]
    # Why a tool failed can name the owner's files and servers.
    notices = listed.notices if invocation.creator or not listed.notices else ["Some tools could not be loaded."]
    return CommandAnswer("\n\n".join(["\n".join(lines) or "This agent has no tools for you.", *map(escape, notices)]))


async def _choices(invocation: Invocation) -> list[str]:
    host = invocation.runtime.client(PluginHostClient, retry_seconds=0)
    listed = await host.list_switches(await invocation.tool_user())
    return [f"{'off' if switch.enabled else 'on'} {switch.name}" for switch in listed.switches]


TOOLS = ChatCommand("tools", "List your tools, or switch one on or off.", _tools, "[on|off NAME]", choices=_choices)
