"""The plugins of one agent that listen for one person's events."""

import asyncio
import logging
from collections.abc import Sequence

from kibitz.contracts.v1.agent_pb2 import AgentRef
from kibitz.plugin_host.protocol import CallContext, ToolRequest
from kibitz.plugin_host.supervisor.client import WorkerClient
from kibitz.plugin_host.tools.registry import RegisteredTool, ToolRegistry
from kibitz.shared.agents.agent import Agent
from kibitz.shared.platform.errors import KibitzError
from kibitz.shared.plugins.declarations import Event

log = logging.getLogger(__name__)

MAX_EVENT_SECONDS = 10


class UserTools:
    def __init__(
        self, workers: WorkerClient, ref: AgentRef, agent: Agent, registry: ToolRegistry, context: CallContext
    ) -> None:
        self.ref = ref
        self.registry = registry
        self.enabled = registry.enabled(context.roles, context.settings)
        own = {
            "assistant_name": agent.bot or agent.title or agent.name,
            "assistant_description": agent.description,
            "model": agent.model or "",
        }
        switches = {tool.spec.name: tool in self.enabled for tool in registry.tools.values()}
        self.context = context.model_copy(
            update={"language": agent.language, "switches": switches, "default_settings": own}
        )
        self._workers = workers

    @property
    def has_listeners(self) -> bool:
        return any(set(tool.spec.events) - {"enabled", "disabled"} for tool in self.enabled)

    async def emit(self, event: Event, text: str = "", to: Sequence[RegisteredTool] | None = None) -> None:
        """A tool that the person has switched off hears nothing. One that fails costs only its own hearing."""
        context = self.context.model_copy(update={"text": text})
        listeners = [tool for tool in (self.enabled if to is None else to) if event in tool.spec.events]
        await asyncio.gather(*(self._emit(tool, event, context) for tool in listeners))

    async def _emit(self, tool: RegisteredTool, event: Event, context: CallContext) -> None:
        assert tool.pool
        request = ToolRequest(tool=tool.spec.name, context=context, event=event)
        try:
            seconds = min(self.registry.toolkit.seconds, MAX_EVENT_SECONDS)
            if (await self._workers.ask(tool.pool, self.ref, request, seconds)).failed:
                log.warning("%s failed at the event “%s”.", tool.name, event)
        except KibitzError as error:
            log.warning("%s missed the event “%s” (%s).", tool.name, event, error.code)
