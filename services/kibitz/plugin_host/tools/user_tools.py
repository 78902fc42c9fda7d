"""An agent's tools as one person has them: which are enabled, and sending events to those."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass

from kibitz.contracts.v1.agent_pb2 import AgentRef
from kibitz.contracts.v1.plugin_host_pb2 import ToolSwitchList
from kibitz.plugin_host.protocol import CallContext, ToolRequest
from kibitz.plugin_host.supervisor.client import WorkerClient
from kibitz.plugin_host.tools.registry import OFF, ON, RegisteredTool, ToolRegistry, build_registry
from kibitz.shared.language.markdown import clip
from kibitz.shared.platform.errors import KibitzError, NotFoundError
from kibitz.shared.plugins.declarations import Event

log = logging.getLogger(__name__)

MAX_EVENT_SECONDS = 10
_DESCRIPTION_CHARACTERS = 300


@dataclass(frozen=True)
class UserTools:
    workers: WorkerClient
    ref: AgentRef
    registry: ToolRegistry
    enabled: list[RegisteredTool]
    context: CallContext

    @classmethod
    async def load(
        cls, workers: WorkerClient, ref: AgentRef, context: CallContext, *, with_mcp: bool = False, relist: bool = False
    ) -> "UserTools":
        agent = await workers.runtime.agents.get(ref)
        registry = await build_registry(agent, workers.pools, with_mcp=with_mcp, relist=relist)
        enabled = registry.enabled(context.roles, context.settings)
        context.language = agent.language
        context.switches = {tool.spec.name: tool in enabled for tool in registry.tools.values()}
        context.default_settings = {
            "assistant_name": agent.bot or agent.title or agent.name,
            "assistant_description": agent.description,
            "model": agent.model or "",
        }
        return cls(workers, ref, registry, enabled, context)

    @property
    def has_listeners(self) -> bool:
        return any(tool.spec.follows_sessions for tool in self.enabled)

    def switches(self) -> ToolSwitchList:
        listed = ToolSwitchList(notices=self.registry.notices)
        for tool in self.registry.allowed(self.context.roles):
            text = clip(tool.spec.user_description or tool.spec.description.split("\n\n")[0], _DESCRIPTION_CHARACTERS)
            listed.switches.add(name=tool.name, description=text, enabled=tool in self.enabled)
        return listed

    def settings_to_switch(self, name: str, *, enabled: bool) -> dict[str, str]:
        """Enabling a tool disables any exclusive tool, which would otherwise hide it."""
        allowed = {tool.name: tool for tool in self.registry.allowed(self.context.roles)}
        wanted = allowed.get(name) or next((it for it in allowed.values() if it.name.lower() == name.lower()), None)
        if wanted is None:
            raise NotFoundError(f"You have no tool named {name[:100]!r}. Yours are: {', '.join(allowed) or 'none'}.")
        exclusive = {tool.setting: OFF for tool in allowed.values() if enabled and tool.spec.exclusive}
        return exclusive | {wanted.setting: ON if enabled else OFF}

    async def emit(self, event: Event, text: str = "", to: Sequence[RegisteredTool] | None = None) -> None:
        """Sends the event to the enabled listeners, or to those in `to`. A failure is only logged."""
        context = self.context.model_copy(update={"text": text})
        listeners = [tool for tool in (self.enabled if to is None else to) if event in tool.spec.events]
        await asyncio.gather(*(self._emit(tool, event, context) for tool in listeners))

    async def _emit(self, tool: RegisteredTool, event: Event, context: CallContext) -> None:
        assert tool.pool
        request = ToolRequest(tool=tool.spec.name, context=context, event=event)
        try:
            seconds = min(self.registry.toolkit.seconds, MAX_EVENT_SECONDS)
            if (await self.workers.ask(tool.pool, self.ref, request, seconds)).failed:
                log.warning("%s failed at the event “%s”.", tool.name, event)
        except KibitzError as error:
            log.warning("%s missed the event “%s” (%s).", tool.name, event, error.code)
