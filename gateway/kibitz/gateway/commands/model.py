"""`/model`."""

from kibitz.contracts.v1.plugin_host_pb2 import Announcement
from kibitz.contracts.v1.state_pb2 import PutSettingsRequest, SettingsScope
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.gateway.commands.command import Answer, Command, Invocation
from kibitz.gateway.presence import announce
from kibitz.shared.language.markdown import bold, escape
from kibitz.shared.platform.errors import InvalidInputError

_DEFAULT = "default"


async def _choosable(invocation: Invocation) -> list[str]:
    return (await invocation.runtime.agents.get(await invocation.agent())).choosable_models


async def _choices(invocation: Invocation) -> list[str]:
    choosable = await _choosable(invocation)
    return list(dict.fromkeys([_DEFAULT, *choosable])) if choosable else []


async def _model(invocation: Invocation) -> Answer:
    choosable, choices = await _choosable(invocation), await _choices(invocation)
    if not choices:
        return Answer("This agent offers no choice of model. Its owner can mark some as `choosable`.")
    state = invocation.runtime.client(StateClient)
    # A turn reads the settings for its room's agent, even after a hand-over.
    scope = SettingsScope(user=invocation.user, agent=invocation.request.room.agent)
    if not invocation.arguments:
        chosen = (await state.get_settings(scope)).values.get("model")
        current = chosen if chosen in choosable else _DEFAULT
        return Answer("\n".join(f"- {escape(name)}" + (" (yours now)" if name == current else "") for name in choices))
    name = _meant(invocation.arguments, choices)
    await state.put_settings(PutSettingsRequest(scope=scope, values={"model": name if name in choosable else ""}))
    await announce(invocation.runtime, Announcement(visitor=await invocation.visitor(), model_changed=True))
    return Answer(f"Your replies now come from the {bold(name)} model.")


def _meant(typed: str, choices: list[str]) -> str:
    name = typed if typed in choices else {each.casefold(): each for each in choices}.get(typed.casefold())
    if name is None:
        raise InvalidInputError(f"That is not a model that you can choose. There are: {', '.join(choices)}.")
    return name


MODEL = Command("model", "List the models, or choose one for your replies.", _model, "[NAME]", choices=_choices)
