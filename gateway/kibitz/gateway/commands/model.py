"""`/model`: a person chooses the model that writes their replies."""

from kibitz.contracts.v1.plugin_host_pb2 import SessionEvent
from kibitz.contracts.v1.state_pb2 import PutSettingsRequest, SettingsScope
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.gateway.commands.command import ChatCommand, CommandAnswer, Invocation
from kibitz.gateway.presence import announce
from kibitz.shared.language.markdown import bold, escape
from kibitz.shared.platform.errors import InvalidInputError

_DEFAULT = "default"


def _with_default(choosable: list[str]) -> list[str]:
    return list(dict.fromkeys([_DEFAULT, *choosable])) if choosable else []


async def _choices(invocation: Invocation) -> list[str]:
    return _with_default((await invocation.agent()).choosable_models)


async def _model(invocation: Invocation) -> CommandAnswer:
    choosable = (await invocation.agent()).choosable_models
    choices = _with_default(choosable)
    if not choices:
        return CommandAnswer("This agent offers no choice of model. Its owner can mark some as `choosable`.")
    state = invocation.runtime.client(StateClient)
    # A turn reads the settings for its room's agent, even after a hand-over.
    scope = SettingsScope(user=invocation.user, agent=invocation.request.room.agent)
    if not invocation.arguments:
        chosen = (await state.get_settings(scope)).values.get("model")
        current = chosen if chosen in choosable else _DEFAULT
        lines = [f"- {escape(name)}" + (" (yours now)" if name == current else "") for name in choices]
        return CommandAnswer("\n".join(lines))
    name = _meant(invocation.arguments, choices)
    await state.put_settings(PutSettingsRequest(scope=scope, values={"model": name if name in choosable else ""}))
    await announce(invocation.runtime, SessionEvent(tool_user=await invocation.tool_user(), model_changed=True))
    return CommandAnswer(f"Your replies now come from the {bold(name)} model.")


def _meant(typed: str, choices: list[str]) -> str:
    name = typed if typed in choices else {each.casefold(): each for each in choices}.get(typed.casefold())
    if name is None:
        raise InvalidInputError(f"That is not a model that you can choose. There are: {', '.join(choices)}.")
    return name


MODEL = ChatCommand("model", "List the models, or choose one for your replies.", _model, "[NAME]", choices=_choices)
