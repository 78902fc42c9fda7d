"""`chapter`: a summary that another call to the model writes out in full, in its place."""

from kibitz.shared.models.chat.budget import cut
from kibitz.shared.models.markup.parser import Element
from kibitz.shared.platform.errors import ModelError
from kibitz.tag_interpreter.loop.chapter_budget import SpentError
from kibitz.tag_interpreter.output.buffer import Draft
from kibitz.tag_interpreter.output.layout import Gap
from kibitz.tag_interpreter.prompts.render import render
from kibitz.tag_interpreter.scope import Desk

_PREVIOUS_CHARACTERS = 600


def may_nest(desk: Desk) -> bool:
    options = desk.turn.agent.tags.chapter
    return options is not None and desk.depth < options.depth


def show_summary(desk: Desk, element: Element) -> None:
    desk.draft.paragraph(_summary(element))


def write(desk: Desk, element: Element) -> None:
    options, title = desk.turn.agent.tags.chapter, element.attributes.get("title", "")
    if options is None or not may_nest(desk) or not (title or _summary(element)):
        show_summary(desk, element)
        return
    place = desk.draft.reserve()
    chapter = Desk(desk.turn, place, desk.step_of(element), desk.system, desk.write, desk.depth + 1)

    async def fill(draft: Draft) -> None:
        draft.add(Gap.PARAGRAPH)
        try:
            await desk.write(chapter, _request(desk, chapter, element))
        except (SpentError, ModelError) as error:
            cause = str(error) or "The limit on chapters (`calls` or `tokens`) was reached."
            draft.report(f"Not every chapter was written in full. {cause}")
            if not draft.own_text.strip():
                show_summary(chapter, element)
        draft.add(Gap.PARAGRAPH)

    async def in_series() -> None:
        await place.fill(fill)
        desk.last_chapter = place.own_text.strip()

    if options.parallel:
        desk.turn.tasks.spawn(place.fill(fill))
    else:
        desk.jobs.append(in_series)
        desk.places.append(place)


def _summary(element: Element) -> str:
    return " ".join(element.body.split())


def _request(desk: Desk, chapter: Desk, element: Element) -> str:
    has_context = element.attributes.get("context", "").lower() != "false"
    return render(
        "chapter.jinja",
        request=cut(desk.turn.context.message.text, desk.turn.result_tokens) if has_context else "",
        previous=desk.last_chapter[-_PREVIOUS_CHARACTERS:] if has_context else "",
        title=element.attributes.get("title", ""),
        summary=_summary(element),
        may_nest=may_nest(chapter),
    )
