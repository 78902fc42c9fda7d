"""The plugins of one agent that listen for one person's events."""

import asyncio
import logging
from collections.abc import Sequence

from kibitz.contracts.v1.agent_pb2 import AgentRef
from kibitz.plugin_host.protocol import Request, Scene
from kibitz.plugin_host.supervisor.client import Desk
from kibitz.plugin_host.tools.registry import Inventory, Item
from kibitz.shared.agents.agent import Agent
from kibitz.shared.platform.errors import KibitzError
from kibitz.shared.plugins.declaring import Event

log = logging.getLogger(__name__)

MAX_EVENT_SECONDS = 10


class Audience:
    def __init__(self, desk: Desk, ref: AgentRef, agent: Agent, inventory: Inventory, scene: Scene) -> None:
        self.ref = ref
        self.inventory = inventory
        self.enabled = inventory.enabled(scene.roles, scene.settings)
        own = {
            "assistant_name": agent.bot or agent.title or agent.name,
            "assistant_description": agent.description,
            "model": agent.model or "",
        }
        switches = {item.entry.name: item in self.enabled for item in inventory.items.values()}
        self.scene = scene.model_copy(
            update={"language": agent.language, "switches": switches, "default_settings": own}
        )
        self._desk = desk

    @property
    def listens(self) -> bool:
        return any(set(item.entry.events) - {"enabled", "disabled"} for item in self.enabled)

    async def tell(self, event: Event, text: str = "", to: Sequence[Item] | None = None) -> None:
        """A tool that the person has switched off hears nothing. One that fails costs only its own hearing."""
        scene = self.scene.model_copy(update={"text": text})
        listeners = [item for item in (self.enabled if to is None else to) if event in item.entry.events]
        await asyncio.gather(*(self._tell(item, event, scene) for item in listeners))

    async def _tell(self, item: Item, event: Event, scene: Scene) -> None:
        assert item.pool
        request = Request(entry=item.entry.name, scene=scene, event=event)
        try:
            seconds = min(self.inventory.toolkit.seconds, MAX_EVENT_SECONDS)
            if (await self._desk.ask(item.pool, self.ref, request, seconds)).failed:
                log.warning("%s failed at the event “%s”.", item.name, event)
        except KibitzError as error:
            log.warning("%s missed the event “%s” (%s).", item.name, event, error.code)
