"""`output`: a machine-readable answer, or a result that the model made up and that is replaced by the real one."""

import re

from kibitz.shared.language.text import fold
from kibitz.shared.models.markup.escaping import escape
from kibitz.shared.models.markup.parser import Element, Text
from kibitz.tag_interpreter.output import Gap
from kibitz.tag_interpreter.scope import TagScope

_DECORATION = " \t\r\n\"'“”«»*`.!"
_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)*")


def allowed_values(scope: TagScope) -> list[str]:
    return [] if scope.depth else list(scope.reply.context.options.allowed_values)


def read_output(scope: TagScope, element: Element) -> None:
    given_id, on = element.attributes.get("id"), scope.reply.enabled_tags
    newest = next(reversed(scope.results), "")
    if given_id in scope.results:
        _replace_guess(scope, element, given_id)
    elif newest and ("output" not in on or _stands_for(scope, element, newest)):
        _replace_guess(scope, element, newest)
    elif given_id and "code" in on:
        scope.interrupt(element, "No code has run with that id, so there is no output. Write the code first.")
    elif "output" in on:
        _answer(scope, element)
    else:
        _show(scope, element, element.body.strip())


def reminders(scope: TagScope, text: str) -> list[str]:
    """For a reply that has ended without the answer that the caller needs."""
    if scope.answered or not allowed_values(scope):
        return []
    if (value := _allowed(scope, text)) is not None:
        scope.answered = True
        scope.buffer.block("output", {}, value)
        return []
    return [_choices(scope)]


def _stands_for(scope: TagScope, element: Element, result_id: str) -> bool:
    """Whether an element that does not name the result is a guess at it, and not an answer drawn from it."""
    if result_id not in scope.shown or element.parts or allowed_values(scope):
        return False
    written, real = " ".join(element.body.split()), " ".join(scope.results[result_id].split())
    if written in real:
        return written in ("", real)
    return scope.reply.agent.tags.output is None or _NUMBER.sub("0", written) == _NUMBER.sub("0", real)


def _fill_in(scope: TagScope, result_id: str) -> None:
    """Shows the result again where the model's sentence leads up to it and would otherwise be incomplete."""
    shown, before = scope.shown.get(result_id), scope.buffer.own_text
    if shown is None or before.rstrip().endswith((shown.block.text, shown.phrase or shown.block.text)):
        scope.buffer.add(Gap.NONE)
    elif shown.phrase and not before.rstrip(" \t").endswith("\n"):
        scope.buffer.phrase(shown.phrase)
    else:
        scope.show_result(result_id, shown)


def _replace_guess(scope: TagScope, element: Element, result_id: str) -> None:
    """Shows the real result, and stops the model only if its guess differs."""
    _fill_in(scope, result_id)
    if element.body.split() not in ([], scope.results[result_id].split()):
        scope.interrupt(element, scope.output_tag(result_id), is_made_up=True)


def _answer(scope: TagScope, element: Element) -> None:
    value = _allowed(scope, element.body) if allowed_values(scope) else element.body.strip()
    if value is None:
        scope.interrupt(element, f"That value is not allowed. {_choices(scope)}")
        return
    scope.answered = True
    _show(scope, element, value)
    scope.buffer.block("output", element.attributes, value)
    for part in element.parts:
        scope.buffer.block(part.name, part.attributes, part.body.strip())


def _show(scope: TagScope, element: Element, value: str) -> None:
    scope.buffer.phrase(value)
    for part in element.parts:
        scope.buffer.add(Gap.PARAGRAPH, Text(part.body.strip()), Gap.NONE)


def _allowed(scope: TagScope, text: str) -> str | None:
    """The caller's own spelling of the value."""
    values, written = allowed_values(scope), text.strip()
    if written in values:
        return written
    alike = [value for value in values if fold(value).strip(_DECORATION) == fold(written).strip(_DECORATION)]
    return alike[0] if len(alike) == 1 else None


def _choices(scope: TagScope) -> str:
    return f"Write <llmi:output>VALUE</llmi:output> with exactly one of: {escape(' | '.join(allowed_values(scope)))}"
