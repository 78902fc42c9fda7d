"""`remember` and `recall`: notes that stay with a conversation when its early messages no longer fit."""

from kibitz.contracts.v1.response_pb2 import ReplyPiece
from kibitz.shared.language.text import words
from kibitz.shared.models.markup.parser import Element
from kibitz.tag_interpreter.output import Gap
from kibitz.tag_interpreter.scope import TagScope

MAX_NOTES = 100
MAX_KEY_CHARACTERS = 60
MAX_NOTE_CHARACTERS = 2000
_WORDS_OF_A_DEFAULT_KEY = 4


def remember(scope: TagScope, element: Element) -> None:
    notes, note = scope.reply.notes, element.body.strip() or element.attributes.get("value", "")
    key = _key(element) or " ".join(words(note)[:_WORDS_OF_A_DEFAULT_KEY])[:MAX_KEY_CHARACTERS]
    scope.buffer.add(Gap.NONE)
    if len(note) > MAX_NOTE_CHARACTERS:
        scope.interrupt(element, f"That note was not kept, because it is over {MAX_NOTE_CHARACTERS} characters.")
    elif note and key not in notes and len(notes) >= MAX_NOTES:
        scope.interrupt(element, f"That note was not kept, because you have {MAX_NOTES}. An empty note drops one.")
    elif key:
        notes[key] = note
        if not note:
            del notes[key]
        scope.buffer.add(ReplyPiece(notes={key: note}))


def recall(scope: TagScope, element: Element) -> None:
    """By key or else by any word; with neither, every note."""
    notes, wanted = scope.reply.notes, _key(element) or element.body.strip().lower()

    async def work() -> str:
        terms = set(words(wanted))
        alike = [key for key, note in sorted(notes.items()) if not terms or terms.intersection(words(f"{key} {note}"))]
        found = [wanted] if wanted in notes else alike
        return "\n".join(f"{key}: {notes[key]}" for key in found) or "There is no such note."

    scope.buffer.add(Gap.NONE)
    scope.stop_for_result(element, work)


def _key(element: Element) -> str:
    given = element.attributes.get("key") or element.attributes.get("name", "")
    return " ".join(given.lower().split())[:MAX_KEY_CHARACTERS]
