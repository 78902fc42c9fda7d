"""`/reload`, `/sleep` and `/restart`."""

import asyncio
from collections.abc import Awaitable, Callable

from google.protobuf.empty_pb2 import Empty

from kibitz.contracts.v1.memory_sleep_pb2 import SleepRequest
from kibitz.contracts.v1.memory_sleep_rpc import MemorySleepClient
from kibitz.contracts.v1.source_rpc import SourceClient
from kibitz.gateway.commands.command import ChatCommand, CommandAnswer, Invocation, agent_choices
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.language.markdown import plain
from kibitz.shared.models.chat.usage import tokens_of
from kibitz.shared.platform.bus.transport import NobodyServesError
from kibitz.shared.platform.errors import KibitzError

_MOST_WARNINGS = 5
_LONGEST_ERROR = 1000
_SECONDS_TO_ANSWER = 1


def _for_each_agent(name: str, summary: str, work: Callable[[Runtime, str], Awaitable[str]]) -> ChatCommand:
    """A command that does the work for each agent named. One agent's failure does not stop the others."""

    async def run(invocation: Invocation) -> CommandAnswer:
        lines = []
        for agent in await invocation.named_agents():
            try:
                lines.append(f"- `{agent}` {await work(invocation.runtime, agent)}")
            except KibitzError as error:
                lines.append(f"- `{agent}` **failed.** {plain(str(error), _LONGEST_ERROR)}")
        return CommandAnswer("\n".join(lines))

    return ChatCommand(name, summary, run, "[AGENT]", creator_only=True, choices=agent_choices)


async def _reload(runtime: Runtime, agent: str) -> str:
    try:
        reloaded = await runtime.client(SourceClient, retry_seconds=1, address=agent).reload(Empty())
    except NobodyServesError:
        return "has no files to read: no running process was given its PATH."
    warnings = "".join(f"\n  - {plain(warning)}" for warning in reloaded.warnings[:_MOST_WARNINGS])
    return ("is reloaded." if reloaded.changed else "is up to date with its files.") + warnings


async def _sleep(runtime: Runtime, agent: str) -> str:
    """It reports only counts, because the changes are other people's memories."""
    report = await runtime.client(MemorySleepClient).sleep(SleepRequest(agent=agent))
    tokens = tokens_of(report.usage)
    return (
        f"messages read {report.messages_read:,}, waiting {report.messages_waiting:,}; "
        f"changes {len(report.changes):,}; tokens {tokens:,}. {plain(report.notice)}"
    ).strip()


async def _restart(invocation: Invocation) -> CommandAnswer:
    asyncio.get_running_loop().call_later(_SECONDS_TO_ANSWER, invocation.runtime.stop)
    return CommandAnswer("Finishing what is running, then exiting for the supervisor to start me again.")


RELOAD = _for_each_agent("reload", "Read the agents' files and URLs again.", _reload)
SLEEP = _for_each_agent("sleep", "Turn what has been said into memories now.", _sleep)
RESTART = ChatCommand("restart", "Drain and exit, for the supervisor to start again.", _restart, creator_only=True)
