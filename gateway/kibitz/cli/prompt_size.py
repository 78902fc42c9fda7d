"""Whether an agent's prompt and tools fit its model's window."""

from contextlib import suppress
from typing import Literal, NamedTuple

from kibitz.contracts.v1.response_pb2 import Move, ReplyRequest
from kibitz.response.writer.prompt import build_prompt
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.manifest_keys import ModelRole
from kibitz.shared.models.chat.choice import choose
from kibitz.shared.models.chat.client import ModelClient
from kibitz.shared.models.chat.context_window import overflow_message
from kibitz.shared.models.chat.messages import Tool
from kibitz.shared.platform.errors import KibitzError
from kibitz.shared.platform.settings import Settings
from kibitz.tag_interpreter.prompts.instructions import tag_instructions
from kibitz.tag_interpreter.tools.catalog_search import SEARCH_TOOL

_SMALLEST_WINDOW = 2048


class SizeProblem(NamedTuple):
    level: Literal["error", "warning"]
    text: str


async def prompt_problem(agent: Agent, settings: Settings) -> SizeProblem | None:
    """The tools of plugins and MCP servers are not counted, since they are known only at run time."""
    request = ReplyRequest(moves=[Move(task=Move.Task())], with_tools=True)
    prompt = [*build_prompt(request, agent, "", _SMALLEST_WINDOW), tag_instructions(agent, agent.enabled_tags, {})]
    tools = [Tool(it.name, it.description, it.parameters) for it in agent.tools.functions] if agent.tools else []
    tools += [SEARCH_TOOL] if agent.catalog else []
    role: ModelRole = "code" if "code" in agent.enabled_tags else "reply"
    # A missing model and a misspelt profile have their own warnings.
    with suppress(KibitzError):
        window = choose(agent, settings, role, None).context_tokens
        # The server is asked only if need be, since it may have to load the model to tell its window.
        if not overflow_message(prompt, tools, min(window or _SMALLEST_WINDOW, _SMALLEST_WINDOW)):
            return None
        async with ModelClient(settings) as client:
            profile = await client.profile(agent, role)
        if text := overflow_message(prompt, tools, profile.context_tokens):
            is_certain = window or profile.served_tokens
            return (
                SizeProblem("error", text)
                if is_certain
                else SizeProblem("warning", f"{text} This window is assumed, since the server did not tell.")
            )
    return None
