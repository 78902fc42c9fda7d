"""What a plugin is told about the person and the agent."""

from collections.abc import Mapping

from kibitz.contracts.v1.plugin_host_pb2 import Visitor
from kibitz.contracts.v1.state_pb2 import SettingsScope
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.contracts.v1.turn_pb2 import TurnContext
from kibitz.plugin_host.protocol import Scene
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.agents.turns.submission import check_name
from kibitz.shared.plugins import Upload


def turn_scene(context: TurnContext, settings: Mapping[str, str]) -> Scene:
    return Scene(
        user=context.message.user,
        agent=context.agent.name,
        channel="" if context.room.owner else context.room.name,
        name=context.message.name,
        roles=list(context.options.roles),
        text=context.message.text,
        uploads=[Upload(file.id, file.name, file.media_type) for file in context.uploads],
        settings=dict(settings),
    )


async def scene_in_turn(runtime: Runtime, context: TurnContext) -> Scene:
    """The context has the settings for the room's agent, which after a hand-over is another."""
    if context.agent.name == context.room.agent:
        return turn_scene(context, context.settings)
    return turn_scene(context, await settings_of(runtime, context.message.user, context.agent.name))


async def visitor_scene(runtime: Runtime, visitor: Visitor) -> Scene:
    check_name("user", visitor.user)
    settings = await settings_of(runtime, visitor.user, visitor.agent.name)
    return Scene(user=visitor.user, agent=visitor.agent.name, roles=list(visitor.roles), settings=settings)


async def settings_of(runtime: Runtime, user: str, agent: str) -> dict[str, str]:
    return dict((await runtime.client(StateClient).get_settings(SettingsScope(user=user, agent=agent))).values)
