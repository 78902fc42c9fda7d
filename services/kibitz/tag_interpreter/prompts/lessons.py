"""Teaches the model the tags that are switched on, and no others."""

from kibitz.shared.model.messages import Message
from kibitz.tag_interpreter.desk import Desk
from kibitz.tag_interpreter.prompts.render import render
from kibitz.tag_interpreter.sql.tables import quoted
from kibitz.tag_interpreter.tags import answers, chapters, experts

_COLUMNS_TAUGHT = 60


async def with_lessons(desk: Desk) -> list[Message]:
    """The parts of the system message."""
    turn = desk.turn
    taught = turn.switched_on - (set() if chapters.may_nest(desk) else {"chapter"})
    catalog = await turn.resources.catalogs.get(turn.context.agent) if "database" in taught else None
    panel = experts.experts_of(turn.agent)
    lessons = render(
        "lessons.jinja",
        on=taught,
        agent=turn.agent,
        columns=[(quoted(name), value) for name, value in catalog.sample.items()][:_COLUMNS_TAUGHT] if catalog else [],
        experts=panel.models | panel.agents,
        uploads=[upload.name for upload in turn.context.uploads],
        notes=sorted(turn.context.notes),
        allowed_values=answers.allowed_values(desk),
    )
    return [*desk.system, Message("system", lessons)]
