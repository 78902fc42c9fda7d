"""Teaches the model the tags that are switched on, and no others."""

from collections.abc import Mapping, Sequence, Set

from kibitz.shared.agents.agent import Agent
from kibitz.shared.models.chat.messages import Message
from kibitz.tag_interpreter.prompts.render import render
from kibitz.tag_interpreter.scope import Desk
from kibitz.tag_interpreter.sql.tables import quoted
from kibitz.tag_interpreter.tags import answers, chapters, experts

_COLUMNS_TAUGHT = 60


async def with_lessons(desk: Desk) -> list[Message]:
    """The parts of the system message."""
    turn = desk.turn
    taught = turn.switched_on - (set() if chapters.may_nest(desk) else {"chapter"})
    catalog = await turn.resources.catalogs.get(turn.context.agent) if "database" in taught else None
    uploads = [upload.name for upload in turn.context.uploads]
    return [
        *desk.system,
        lessons(turn.agent, taught, catalog.sample if catalog else {}, answers.allowed_values(desk)),
        Message(
            "context", render("notes_and_files.jinja", on=taught, uploads=uploads, notes=sorted(turn.context.notes))
        ),
    ]


def lessons(
    agent: Agent, taught: Set[str], sample_row: Mapping[str, object], allowed_values: Sequence[str] = ()
) -> Message:
    panel = experts.experts_of(agent)
    text = render(
        "instructions.jinja",
        on=taught,
        agent=agent,
        columns=[(quoted(name), value) for name, value in sample_row.items()][:_COLUMNS_TAUGHT],
        experts=panel.models | panel.agents,
        allowed_values=allowed_values,
    )
    return Message("system", text)
