"""Fits a prompt to a model's window."""

from collections.abc import Sequence
from dataclasses import replace

from kibitz.shared.model.messages import Message

CUT_MARK = "\n[… cut to fit …]\n"
# Every model has its own tokenizer. English prose takes about 4.2 bytes a token, so this errs on the safe side.
_BYTES_PER_TOKEN = 3.5
_TOKENS_PER_MESSAGE = 5
_TOKENS_PER_IMAGE = 1000
_SHORTEST_CUT = 32


def count_tokens(text: str) -> int:
    return int(len(text.encode()) / _BYTES_PER_TOKEN + 0.999)


def prompt_tokens(messages: Sequence[Message]) -> int:
    return sum(count_tokens(message.content) + _uncuttable_tokens(message) for message in messages)


def cut(text: str, tokens: int) -> str:
    """Takes out the middle, because a long message often has its question at the end."""
    if count_tokens(text) <= tokens:
        return text
    content = text.encode()
    room = max(int(tokens * _BYTES_PER_TOKEN) - len(CUT_MARK.encode()), 0)
    head, tail = content[: room - room // 4], content[len(content) - room // 4 :]
    return head.decode(errors="ignore") + CUT_MARK + tail.decode(errors="ignore")


def fit(messages: Sequence[Message], tokens: int) -> list[Message]:
    """Keeps the system text, the newest user message, the newest tool round and any reply to continue.

    Those are cut if need be. The rest stays, newest first, while there is room.
    """
    if prompt_tokens(messages) <= tokens:
        return list(messages)
    units = _units(messages)
    newest_user = max((index for index, unit in enumerate(units) if unit[0].role == "user"), default=0)
    essential = {index for index, unit in enumerate(units) if unit[0].role == "system"} | {newest_user, len(units) - 1}
    if messages[-1].role == "assistant":
        essential.add(max(len(units) - 2, 0))
    kept = {index: units[index] for index in essential}
    room = tokens - sum(map(prompt_tokens, kept.values()))
    if room < 0:
        return _shrink([message for index in sorted(kept) for message in kept[index]], tokens)

    for index in sorted(set(range(len(units))) - essential, reverse=True):
        # One huge message must not push the rest of the history out.
        unit = _shrink(units[index], tokens // 2)
        room -= prompt_tokens(unit)
        if room < 0:
            break
        kept[index] = unit
    # Some chat templates refuse a history that opens with the assistant.
    first_user = min((index for index, unit in kept.items() if unit[0].role == "user"), default=0)
    return [message for index in sorted(kept) if index >= first_user or index in essential for message in kept[index]]


def _uncuttable_tokens(message: Message) -> int:
    calls = sum(count_tokens(call.name + call.arguments) + _TOKENS_PER_MESSAGE for call in message.tool_calls)
    return _TOKENS_PER_MESSAGE + calls + _TOKENS_PER_IMAGE * len(message.images)


def _units(messages: Sequence[Message]) -> list[list[Message]]:
    """A tool call and its results stay or go together."""
    units: list[list[Message]] = []
    for message in messages:
        if message.role == "tool" and units:
            units[-1].append(message)
        else:
            units.append([message])
    return units


def _shrink(messages: list[Message], tokens: int) -> list[Message]:
    """Cuts the longest messages to one length, and leaves the short ones whole."""
    room = tokens - sum(map(_uncuttable_tokens, messages))
    sizes = sorted(count_tokens(message.content) for message in messages)
    for index, size in enumerate(sizes):
        share = room // (len(sizes) - index)
        if size > share:
            return [replace(message, content=cut(message.content, max(share, _SHORTEST_CUT))) for message in messages]
        room -= size
    return messages
