"""`/state`, `/reset` and `/agent`."""

from kibitz.contracts.stored.v1.turn_pb2 import Gesture
from kibitz.contracts.v1.retrieval_pb2 import GetItemsRequest
from kibitz.contracts.v1.retrieval_rpc import RetrievalClient
from kibitz.gateway.commands.command import ChatCommand, CommandAnswer, Invocation, agent_choices
from kibitz.gateway.turns.result import public_state
from kibitz.shared.language.markdown import escape


async def _show_state(invocation: Invocation) -> CommandAnswer:
    state = public_state(await invocation.state())
    constraints = {"hard": state.hard, "soft": state.soft, "excluded": state.excluded}
    items: dict[str, list[str]] = state.model_dump(include={"current", "recommended", "accepted", "rejected"})
    names = await _item_names(invocation, {item for ids in items.values() for item in ids})
    rows = {
        **{kind: [f"{key}: {', '.join(values)}" for key, values in keys.items()] for kind, keys in constraints.items()},
        "wishes": state.wishes,
        **{kind: [names.get(item, item) for item in ids] for kind, ids in items.items()},
    }
    lines = [f"- **{kind}** {escape('; '.join(entries))}" for kind, entries in rows.items() if entries]
    return CommandAnswer("\n".join(lines) or "Nothing yet.")


async def _item_names(invocation: Invocation, ids: set[str]) -> dict[str, str]:
    ref = await invocation.agent_ref()
    if not ids or (await invocation.runtime.agents.get(ref)).catalog is None:
        return {}
    found = await invocation.runtime.client(RetrievalClient).get_items(GetItemsRequest(agent=ref, ids=ids))
    return {item.id: item.name for item in found.items}


async def _reset(invocation: Invocation) -> CommandAnswer:
    return await invocation.as_turn(Gesture(reset=True))


async def _agent(invocation: Invocation) -> CommandAnswer:
    if invocation.arguments:
        (name,) = await invocation.named_agents()
        return await invocation.as_turn(Gesture(switch_agent=name))
    answering = await invocation.agent_ref()
    lines = []
    for name, ref in (await invocation.served_agents()).items():
        title = (await invocation.runtime.agents.get(ref)).title
        lines.append(f"- `{name}` {escape(title)}" + (" (answering now)" if name == answering.name else ""))
    return CommandAnswer("\n".join(lines))


STATE = ChatCommand("state", "Show what the bot has understood so far.", _show_state)
RESET = ChatCommand("reset", "Start the conversation afresh.", _reset, private=False)
AGENT = ChatCommand(
    "agent", "List the agents, or hand the conversation to one.", _agent, "[NAME]", private=False, choices=agent_choices
)
