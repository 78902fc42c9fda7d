"""Turns messages, announcements and silence into the events that plugins listen for. Each is told at most once."""

import asyncio
from contextlib import suppress
from functools import partial
from weakref import WeakValueDictionary

from kibitz.contracts.stored.v1.dialogue_state_pb2 import OPERATOR_NOT
from kibitz.contracts.stored.v1.events_pb2 import TurnCompleted
from kibitz.contracts.v1.agent_pb2 import AgentRef
from kibitz.contracts.v1.memory_sleep_pb2 import RecollectRequest
from kibitz.contracts.v1.memory_sleep_rpc import MemorySleepClient
from kibitz.contracts.v1.plugin_host_pb2 import Announcement
from kibitz.contracts.v1.state_pb2 import TurnRef
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.contracts.v1.turn_pb2 import TURN_STATUS_REPLIED, TurnContext
from kibitz.plugin_host.contexts import settings_of, turn_scene, visitor_scene
from kibitz.plugin_host.events import sessions as visits
from kibitz.plugin_host.protocol import Scene
from kibitz.plugin_host.supervisor.client import Desk
from kibitz.plugin_host.supervisor.pool import Pools
from kibitz.plugin_host.tools.registry import take_inventory
from kibitz.plugin_host.tools.user_tools import Audience
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.bus.deadline import deadline
from kibitz.shared.platform.errors import KibitzError, NotFoundError
from kibitz.shared.platform.tasks import Tasks

REPLY_WAITS_SECONDS = 5
SILENCE_SECONDS = 15 * 60
# A gateway that announced the person will announce their leaving too, unless it is killed.
ANNOUNCED_SILENCE_SECONDS = 24 * 3600
_AGENTS_TRUSTED_SECONDS = 5
_RECALL_SECONDS = 3


class Presence:
    def __init__(self, runtime: Runtime, pools: Pools, desk: Desk, tellings: Tasks) -> None:
        self._runtime = runtime
        self._pools = pools
        self._desk = desk
        self._tellings = tellings
        self._transact = runtime.database.transact
        self._in_order: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._no_plugins_until = 0.0

    async def audience(self, ref: AgentRef, scene: Scene, *, with_mcp: bool = False, relist: bool = False) -> Audience:
        agent = await self._runtime.agents.get(ref)
        inventory = await take_inventory(agent, self._pools, with_mcp=with_mcp, relist=relist)
        return Audience(self._desk, ref, agent, inventory, scene)

    def notice_new_agent(self, _: object) -> None:
        self._no_plugins_until = 0

    async def message(self, audience: Audience, context: TurnContext) -> None:
        """The plugin may be busy with someone else's call. Then the reply goes ahead, and it hears afterwards."""

        async def tell() -> None:
            with suppress(NotFoundError):
                async with self._order(audience.scene.user):
                    await self._message(audience, context)

        if audience.listens:
            await asyncio.wait([self._tellings.spawn(tell())], timeout=REPLY_WAITS_SECONDS)

    async def turn_completed(self, event: TurnCompleted) -> None:
        """A recommendation opens no toolbox, so its message is told only now."""
        if not await self._any_plugins():
            return
        with suppress(NotFoundError):
            turn = await self._runtime.client(StateClient).get_turn(TurnRef(id=event.turn_id))
            if turn.status != TURN_STATUS_REPLIED:
                return
            async with self._order(turn.message.user):
                is_own = turn.outcome.agent in ("", turn.agent.name)
                ref = turn.agent if is_own else await self._runtime.agents.current(turn.outcome.agent)
                if not await self._has_plugins(ref):
                    return
                context = TurnContext(agent=ref, room=turn.room, message=turn.message, options=turn.options)
                context.lease.turn_id, context.conversation_id = turn.id, turn.conversation_id
                settings = await settings_of(self._runtime, turn.message.user, ref.name)
                audience = await self.audience(ref, turn_scene(context, settings))
                if audience.listens and await self._is_news(context, "replied"):
                    await self._message(audience, context)
                    await audience.tell("replied", turn.outcome.text)

    async def announce(self, announcement: Announcement) -> None:
        ref, kind = announcement.visitor.agent, announcement.WhichOneof("kind")
        if not await self._has_plugins(ref):
            return
        async with self._order(announcement.visitor.user):
            audience = await self.audience(ref, await visitor_scene(self._runtime, announcement.visitor))
            if kind == "disconnected":
                if await self._transact(partial(visits.leave, scene=audience.scene)):
                    await audience.tell("disconnected")
            elif audience.listens:
                patience = ANNOUNCED_SILENCE_SECONDS if kind == "connected" else SILENCE_SECONDS
                await self._welcome(audience, await self._arrive(audience, patience), announcement.connected)

    async def end_silent_visits(self) -> None:
        for scene in await self._transact(partial(visits.end_silent, now=self._runtime.clock())):
            with suppress(NotFoundError):
                scene.settings = await settings_of(self._runtime, scene.user, scene.agent)
                audience = await self.audience(await self._runtime.agents.current(scene.agent), scene)
                await audience.tell("disconnected")

    async def forget(self, user: str) -> None:
        """A plugin that was switched off may still hold what it heard before, so all are told."""
        scenes = await self._transact(partial(visits.forget, user=user))
        for agent in {scene.agent for scene in scenes}:
            with suppress(NotFoundError):
                audience = await self.audience(await self._runtime.agents.current(agent), Scene(user=user, agent=agent))
                everyone = list(audience.inventory.items.values())
                await audience.tell("disconnected", to=everyone)
                await audience.tell("forgotten", to=everyone)

    async def _message(self, audience: Audience, context: TurnContext) -> None:
        audience.scene.preferences = await self._preferences(context)
        if not await self._is_news(context, "message"):
            return
        arrival = await self._arrive(audience, SILENCE_SECONDS)
        if arrival.is_first:
            # An erasure removes turns before it comes here, so a row that it missed has no turn.
            try:
                await self._runtime.client(StateClient).get_turn(TurnRef(id=context.lease.turn_id))
            except NotFoundError:
                await self._transact(partial(visits.forget, user=audience.scene.user))
                raise
        await self._welcome(audience, arrival, greeting="")
        await audience.tell("message", context.message.text)

    async def _arrive(self, audience: Audience, patience: float) -> visits.Arrival:
        now = self._runtime.clock()
        return await self._transact(partial(visits.arrive, scene=audience.scene, now=now, patience=patience))

    async def _welcome(self, audience: Audience, arrival: visits.Arrival, greeting: str) -> None:
        if arrival.connects:
            await audience.tell("connected")
            await audience.tell("greeted", greeting)
        if arrival.changed_model:
            await audience.tell("model_changed", audience.scene.settings.get("model", ""))

    async def _is_news(self, context: TurnContext, event: str) -> bool:
        key = f"{context.lease.turn_id}/{context.agent.name}/{event}"
        return await self._transact(partial(visits.first_telling, key=key, now=self._runtime.clock()))

    async def _preferences(self, context: TurnContext) -> dict[str, list[str]]:
        preferences: dict[str, list[str]] = {}
        request = RecollectRequest(context=context, users=[context.message.user])
        with suppress(KibitzError):
            async with deadline(_RECALL_SECONDS, "Recall"):
                recollection = await self._runtime.client(MemorySleepClient, patience=0).recollect(request)
            for each in recollection.preferences:
                preferences.setdefault(each.key, []).append(
                    ("not " if each.operator == OPERATOR_NOT else "") + each.value
                )
        return preferences

    async def _any_plugins(self) -> bool:
        """Spares a deployment with no plugins a look-up for every turn."""
        if self._runtime.clock() < self._no_plugins_until:
            return False
        for ref in await self._runtime.agents.in_service():
            if await self._has_plugins(ref):
                return True
        self._no_plugins_until = self._runtime.clock() + _AGENTS_TRUSTED_SECONDS
        return False

    async def _has_plugins(self, ref: AgentRef) -> bool:
        toolkit = (await self._runtime.agents.get(ref)).tools
        return bool(toolkit and toolkit.plugins)

    def _order(self, user: str) -> asyncio.Lock:
        return self._in_order.setdefault(user, asyncio.Lock())
