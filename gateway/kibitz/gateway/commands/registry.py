"""Every command."""

from collections.abc import Sequence

from kibitz.contracts.v1.state_pb2 import SubmitRequest
from kibitz.gateway.commands import conversation, memory, tools
from kibitz.gateway.commands.command import Answer, Command, Invocation
from kibitz.shared.runtime import Runtime


async def _help(_: Invocation) -> Answer:
    lines = [f"- `{f'/{each.name} {each.arguments}'.strip()}` {each.summary}" for each in COMMANDS.values()]
    return Answer("\n".join(lines))


COMMANDS = {
    command.name: command
    for command in (
        conversation.STATE,
        conversation.RESET,
        conversation.AGENT,
        tools.TOOLS,
        memory.MEMORY,
        memory.FORGET,
        Command("help", "List the commands.", _help),
    )
}


def command_in(text: str) -> Command | None:
    first = text.split(maxsplit=1)[0].lower() if text.strip() else ""
    return COMMANDS.get(first[1:]) if first.startswith("/") else None


async def run_command(
    command: Command, runtime: Runtime, request: SubmitRequest, agent_names: Sequence[str] = ()
) -> Answer:
    arguments = request.message.text.strip()[len(command.name) + 1 :].strip()
    return await command.run(Invocation(runtime, request, arguments, agent_names))
