"""`output`: a machine-readable answer, or the model's guess at a result that only the computer may give."""

import re

from kibitz.shared.language.text import fold
from kibitz.shared.models.markup.escaping import escape
from kibitz.shared.models.markup.parser import Element, Text
from kibitz.tag_interpreter.output.layout import Gap
from kibitz.tag_interpreter.scope import Desk

_DECORATION = " \t\r\n\"'“”«»*`.!"
_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)*")


def allowed_values(desk: Desk) -> list[str]:
    return [] if desk.depth else list(desk.turn.context.options.allowed_values)


def read_output(desk: Desk, element: Element) -> None:
    given_id, on = element.attributes.get("id"), desk.turn.switched_on
    newest = next(reversed(desk.results), "")
    if given_id in desk.results:
        _replace_guess(desk, element, given_id)
    elif newest and ("output" not in on or _stands_for(desk, element, newest)):
        _replace_guess(desk, element, newest)
    elif given_id and "code" in on:
        desk.tell(element, "No code has run with that id, so there is no output. Write the code first.")
    elif "output" in on:
        _answer(desk, element)
    else:
        _show(desk, element, element.body.strip())


def reminders(desk: Desk, text: str) -> list[str]:
    """For a reply that has ended without the answer that the caller needs."""
    if desk.answered or not allowed_values(desk):
        return []
    if (value := _allowed(desk, text)) is not None:
        desk.answered = True
        desk.draft.block("output", {}, value)
        return []
    return [_choices(desk)]


def report_if_missing(desk: Desk) -> None:
    if allowed_values(desk) and not desk.answered:
        desk.draft.report("The model gave none of the allowed values.")


def _stands_for(desk: Desk, element: Element, result_id: str) -> bool:
    """Whether an element that does not name the result is a guess at it, and not an answer drawn from it."""
    if result_id not in desk.shown or element.parts or allowed_values(desk):
        return False
    written, real = " ".join(element.body.split()), " ".join(desk.results[result_id].split())
    if written in real:
        return written in ("", real)
    return desk.turn.agent.tags.output is None or _NUMBER.sub("0", written) == _NUMBER.sub("0", real)


def _fill_in(desk: Desk, result_id: str) -> None:
    """The person has seen the result, but words that lead up to the element would dangle without it."""
    shown, before = desk.shown.get(result_id), desk.draft.own_text
    if shown is None or before.rstrip().endswith((shown.block.text, shown.phrase or shown.block.text)):
        desk.draft.add(Gap.NONE)
    elif shown.phrase and not before.rstrip(" \t").endswith("\n"):
        desk.draft.phrase(shown.phrase)
    else:
        desk.show_result(result_id, shown)


def _replace_guess(desk: Desk, element: Element, result_id: str) -> None:
    """The model is set right only if its own result differs."""
    _fill_in(desk, result_id)
    if element.body.split() not in ([], desk.results[result_id].split()):
        desk.tell(element, desk.output_tag(result_id), invented=True)


def _answer(desk: Desk, element: Element) -> None:
    value = _allowed(desk, element.body) if allowed_values(desk) else element.body.strip()
    if value is None:
        desk.tell(element, f"That value is not allowed. {_choices(desk)}")
        return
    desk.answered = True
    _show(desk, element, value)
    desk.draft.block("output", element.attributes, value)
    for part in element.parts:
        desk.draft.block(part.name, part.attributes, part.body.strip())


def _show(desk: Desk, element: Element, value: str) -> None:
    desk.draft.phrase(value)
    for part in element.parts:
        desk.draft.add(Gap.PARAGRAPH, Text(part.body.strip()), Gap.NONE)


def _allowed(desk: Desk, text: str) -> str | None:
    """The caller's own spelling of the value."""
    values, written = allowed_values(desk), text.strip()
    if written in values:
        return written
    alike = [value for value in values if fold(value).strip(_DECORATION) == fold(written).strip(_DECORATION)]
    return alike[0] if len(alike) == 1 else None


def _choices(desk: Desk) -> str:
    return f"Write <llmi:output>VALUE</llmi:output> with exactly one of: {escape(' | '.join(allowed_values(desk)))}"
