"""`plugin-host`: runs manifest actions, plugins and MCP servers."""

import json
from functools import partial

from google.protobuf.empty_pb2 import Empty

from kibitz.contracts.stored.v1.events_pb2 import TurnCompleted
from kibitz.contracts.stored.v1.steps_pb2 import Tool, Toolbox, ToolResult
from kibitz.contracts.v1 import plugin_host_pb2 as contract
from kibitz.contracts.v1.erasure_pb2 import Erasure
from kibitz.contracts.v1.erasure_rpc import ErasureServicer
from kibitz.contracts.v1.plugin_host_rpc import PluginHostServicer
from kibitz.contracts.v1.signals_pb2 import AgentActivated
from kibitz.contracts.v1.state_pb2 import PutSettingsRequest, SettingsScope
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.contracts.v1.turn_pb2 import TurnContext
from kibitz.plugin_host.contexts import scene_in_turn, visitor_scene
from kibitz.plugin_host.events import sessions as visits
from kibitz.plugin_host.events.dispatcher import Presence
from kibitz.plugin_host.events.export import VisitExport
from kibitz.plugin_host.secrets import Secrets
from kibitz.plugin_host.supervisor.client import Desk, note_key
from kibitz.plugin_host.supervisor.pool import Pools
from kibitz.plugin_host.tools.calls import Calls
from kibitz.plugin_host.tools.toggles import settings_to_switch, switch_list
from kibitz.plugin_host.tools.user_tools import Audience
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.models.chat.meter import Meter
from kibitz.shared.platform.tasks import Tasks

SWEEP_SECONDS = 30
_TURNS_TOLD_AT_ONCE = 32
_PERSONA = {"assistant_name": "With this person, your name is: {}", "assistant_description": "With this person: {}"}


class PluginHostService(PluginHostServicer):
    def __init__(self, runtime: Runtime, presence: Presence, calls: Calls, secrets: Secrets) -> None:
        self._runtime = runtime
        self._presence = presence
        self._calls = calls
        self._secrets = secrets

    async def open_turn(self, request: TurnContext) -> Toolbox:
        audience = await self._in_turn(request)
        if not request.subtask:
            await self._presence.message(audience, request)
        tools = [
            Tool(
                name=item.name,
                description=self._secrets.hide(item.entry.description),
                parameters_json=self._secrets.hide(json.dumps(item.entry.parameters)),
            )
            for item in audience.enabled
            if item.entry.usable_by_bot
        ]
        return Toolbox(tools=tools, prompt_notes=await self._notes(audience), notices=audience.inventory.notices)

    async def call_tool(self, request: contract.CallToolRequest) -> ToolResult:
        audience = await self._in_turn(request.context)
        if request.name not in audience.inventory.items:
            # The replica that opened the turn may have a newer list.
            audience = await self._in_turn(request.context, relist=True)
        return await self._calls.run(audience, request)

    async def list_switches(self, request: contract.Visitor) -> contract.SwitchList:
        return switch_list(await self._visited(request))

    async def set_switch(self, request: contract.SetSwitchRequest) -> contract.SwitchList:
        before = await self._visited(request.visitor)
        scope = SettingsScope(user=request.visitor.user, agent=request.visitor.agent.name)
        values = settings_to_switch(before, request.name, enabled=request.enabled)
        await self._runtime.client(StateClient).put_settings(PutSettingsRequest(scope=scope, values=values))
        after = await self._visited(request.visitor)
        await after.tell("disabled", to=[item for item in before.enabled if item not in after.enabled])
        await after.tell("enabled", to=[item for item in after.enabled if item not in before.enabled])
        return switch_list(after)

    async def announce(self, request: contract.Announcement) -> Empty:
        await self._presence.announce(request)
        return Empty()

    async def _in_turn(self, context: TurnContext, *, relist: bool = False) -> Audience:
        scene = await scene_in_turn(self._runtime, context)
        return await self._presence.audience(context.agent, scene, with_mcp=True, relist=relist)

    async def _visited(self, visitor: contract.Visitor) -> Audience:
        return await self._presence.audience(visitor.agent, await visitor_scene(self._runtime, visitor), with_mcp=True)

    async def _notes(self, audience: Audience) -> list[str]:
        scene = audience.scene
        kept = await self._runtime.database.read(partial(visits.notes_of, scene=scene)) if audience.listens else {}
        by_tool = [kept.get(note_key(item.pool, item.entry.name), {}) for item in audience.enabled if item.pool]
        persona = [form.format(scene.settings[key]) for key, form in _PERSONA.items() if key in scene.settings]
        return [*persona, *dict.fromkeys(note for by_event in by_tool for note in by_event.values() if note)]


class Forgetting(ErasureServicer):
    def __init__(self, presence: Presence) -> None:
        self._presence = presence

    async def erase(self, request: Erasure) -> Empty:
        await self._presence.forget(request.user)
        return Empty()


async def start(runtime: Runtime) -> None:
    secrets = Secrets()
    pools, desk = await runtime.enter(Pools(runtime, secrets)), Desk(runtime, secrets)
    presence = Presence(runtime, pools, desk, await runtime.enter(Tasks()))
    calls = Calls(runtime, desk, secrets, await runtime.enter(Meter.open(runtime)))
    await runtime.serve(PluginHostService(runtime, presence, calls, secrets))
    await runtime.serve(Forgetting(presence), address="plugin-host")
    await runtime.serve(VisitExport(runtime), address="plugin-host")
    await runtime.enter(runtime.bus.listen(AgentActivated, presence.notice_new_agent))
    await runtime.enter(runtime.bus.consume(TurnCompleted, presence.turn_completed, _TURNS_TOLD_AT_ONCE))
    runtime.every(SWEEP_SECONDS, "Ending silent visits", presence.end_silent_visits)
    runtime.every(SWEEP_SECONDS, "Stopping idle plugins", pools.close_idle)
