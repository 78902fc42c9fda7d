"""Whether an agent's prompt and tools fit its model's window."""

from contextlib import suppress

from kibitz.contracts.v1.response_pb2 import ReplyRequest
from kibitz.response.writing.prompt import build_prompt
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.models import Role
from kibitz.shared.errors import KibitzError
from kibitz.shared.model.budget import no_room
from kibitz.shared.model.choice import choose
from kibitz.shared.model.client import ModelClient
from kibitz.shared.model.messages import Tool
from kibitz.shared.settings import Settings

_SMALLEST_WINDOW = 2048


async def prompt_problem(agent: Agent, settings: Settings) -> str | None:
    """Plugins and MCP servers describe their tools only when they run, so only a turn counts those."""
    prompt = build_prompt(ReplyRequest(), agent, "", _SMALLEST_WINDOW)
    tools = [Tool(it.name, it.description, it.parameters) for it in agent.tools.functions] if agent.tools else []
    role: Role = "code" if "code" in agent.switched_on else "reply"
    # A missing model and a misspelt profile have their own warnings.
    with suppress(KibitzError):
        # To tell its window, a server may have to load the model.
        if no_room(prompt, tools, choose(agent, settings, role, None).context_tokens or _SMALLEST_WINDOW):
            async with ModelClient(settings) as client:
                return no_room(prompt, tools, (await client.profile(agent, role)).context_tokens)
    return None
