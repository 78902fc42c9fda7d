"""Turns Discord's messages into parts of a lesson, with nobody named in them."""

import re
from collections.abc import Iterable

import discord

from kibitz.contracts.stored.v1.lesson_pb2 import LessonPart
from kibitz.gateway.discord.channels import Person, kibitz_name
from kibitz.gateway.discord.inbound.messages import text_of
from kibitz.shared.language.text import fold
from kibitz.shared.language.wordlists import stop_words

_GAP = "[…]"
_SHORTEST_NAME = 3
_CODE_OR_URL = re.compile(r"(```.*?```|`[^`\n]+`|\w+://\S+)", re.DOTALL)
_RAW_MENTION = r"<@[!&]?\d+>|(?<![\w/])@(?:everyone|here)\b"
# Discord opens and closes a block anywhere in a line, and takes a first line of one word for its language.
_BLOCK = re.compile(r"\s*```(?:([\w+#.-]*)\n)?(.+?)\n?```\s*", re.DOTALL)


def edited_at(message: discord.Message) -> float:
    return message.edited_at.timestamp() if message.edited_at else 0


def part_of(message: discord.Message, kind: LessonPart.Kind, text: str) -> LessonPart:
    return LessonPart(
        kind=kind,
        user=kibitz_name(message.author.id),
        message_id=str(message.id),
        sent_at=message.created_at.timestamp(),
        edited_at=edited_at(message),
        text=text,
    )


def said_in(message: discord.Message, bot_id: int, people: Iterable[Person] = ()) -> str:
    """As Markdown, without its mentions, and without the names of those people. Empty if it has only files."""
    has_text = message.content or message.message_snapshots or (message.author.bot and message.embeds)
    text = text_of(message, bot_id, with_title=False) if has_text else ""
    mentioned = [each.display_name for each in message.mentions] + [each.name for each in message.role_mentions]
    mention = "|".join([*(f"@{each}" for each in _patterns(mentioned)), _RAW_MENTION])
    text = re.sub(mention, _GAP, re.sub(rf"^(?:(?:{mention})[,:]?\s*)+", "", text))
    return as_markdown(without_names(text, [*people, *message.mentions]))


def without_names(text: str, people: Iterable[Person]) -> str:
    """A name counts only as its owner writes it, and not in code or a link: someone may be called "docker"."""
    names = {name for each in people if not each.bot for name in (each.name, each.global_name, each.display_name)}
    telling = [name for name in names if name and len(name) >= _SHORTEST_NAME and fold(name) not in stop_words()]
    if not telling:
        return text
    name = re.compile(rf"@?(?<![\w/.-])(?:{'|'.join(_patterns(telling))})(?![\w/-]|\.\w)")
    return "".join(each if at % 2 else name.sub(_GAP, each) for at, each in enumerate(_CODE_OR_URL.split(text)))


def _patterns(names: Iterable[str]) -> list[str]:
    return [re.escape(each) for each in sorted(names, key=len, reverse=True)]


def as_markdown(text: str) -> str:
    """Puts each fence on a line of its own, and escapes one that is not closed, which would swallow later answers."""
    pieces = _BLOCK.split(text)
    prose = [each.replace("```", r"\`\`\`") for each in pieces[::3]]
    blocks = [f"```{language or ''}\n{code}\n```" for language, code in zip(pieces[1::3], pieces[2::3], strict=True)]
    return "\n\n".join(filter(None, (each for pair in zip(prose, [*blocks, ""], strict=True) for each in pair)))
