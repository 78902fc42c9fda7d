"""What a front end that shows only turns adds to one: staff's messages since the last, and where the message went."""

from kibitz.contracts.stored.v1.message_pb2 import ROLE_STAFF
from kibitz.contracts.v1.handoff_pb2 import ListRepliesRequest
from kibitz.contracts.v1.handoff_rpc import HandoffClient
from kibitz.contracts.v1.turn_pb2 import Turn
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.agents.turns.handoffs import phrase, spoken_language
from kibitz.shared.language.markdown import escape, plain


async def staff_lines(runtime: Runtime, turn: Turn) -> list[str]:
    """Paragraphs of Markdown."""
    outcome = turn.outcome
    if not (outcome.handoff_id or outcome.staff_replies):
        return []
    language = spoken_language(outcome.state, await runtime.agents.get(turn.agent))
    after = min(outcome.staff_replies, default=outcome.state.staff_read_up_to + 1) - 1
    found = await runtime.client(HandoffClient).list_replies(ListRepliesRequest(room=turn.room, after_number=after))
    lines = []
    for said in (each.message for each in found.messages if each.number in outcome.staff_replies):
        writer = " ".join(filter(None, [phrase(language, "staff"), said.name and f"({plain(said.name)})"]))
        lines.append(f"**{writer}:** {escape(said.text)}" if said.role == ROLE_STAFF else said.text)
    if any(each.is_quiet for each in found.open):
        lines.append(f"> {phrase(language, 'passed_on')}")
    return lines
