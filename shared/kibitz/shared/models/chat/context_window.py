"""Fits a prompt to a model's window."""

import json
import math
import string
from collections.abc import Sequence
from dataclasses import replace

from kibitz.shared.models.chat.messages import SYSTEM_ROLES, Message, Tool

CUT_MARK = "\n[… cut to fit …]\n"
# Every model has its own tokenizer, and many make a token of each digit. For prose, Markdown, JSON and figures these
# weights give 1 to 1.3 times SmolLM2's count. Newer tokenizers need fewer.
_TOKENS_PER_BYTE = 0.25
_MORE_TOKENS_PER_BYTE = {
    string.digits.encode(): 0.85,
    f"{string.punctuation}\n".encode(): 0.45,
    bytes(range(128, 256)): 0.08,
}
_TOKENS_PER_MESSAGE = 5
_TOKENS_PER_IMAGE = 1000
_SHORTEST_CUT = 32
_TOKENS_PER_TOOL = 36
# Beside the instructions, a window must hold this much of a message, and as much of a reply.
SHORTEST_MESSAGE = 256


def count_tokens(text: str) -> int:
    return math.ceil(fractional_tokens(text))


def fractional_tokens(text: str) -> float:
    """Not rounded, so that the pieces of a text add up."""
    content = text.encode()
    size = len(content)
    more = 0.0
    for kind, each in _MORE_TOKENS_PER_BYTE.items():
        more += (size - len(content.translate(None, kind))) * each
    return size * _TOKENS_PER_BYTE + more


def prompt_tokens(messages: Sequence[Message]) -> int:
    return sum(count_tokens(message.content) + _uncuttable_tokens(message) for message in messages)


def tool_tokens(tools: Sequence[Tool]) -> int:
    return sum(count_tokens(it.name + it.description + json.dumps(it.parameters)) + _TOKENS_PER_TOOL for it in tools)


def overflow_message(messages: Sequence[Message], tools: Sequence[Tool], window: int) -> str | None:
    """An error message if the instructions and tools leave no room for a conversation."""
    prompt, of_tools = fixed_tokens(messages), tool_tokens(tools)
    if prompt + of_tools + 2 * SHORTEST_MESSAGE <= window:
        return None
    and_tools = f" and the tools {of_tools:,}" if tools else ""
    return (
        f"The prompt takes about {prompt:,} tokens{and_tools}, which leaves no room in the model's window of "
        f"{window:,}. Shorten it, offer fewer tools, or give the model a larger window (on Ollama, "
        "OLLAMA_CONTEXT_LENGTH; also KIBITZ_MODEL_CONTEXT_TOKENS, if that is set or the server does not tell)."
    )


def fixed_tokens(messages: Sequence[Message]) -> int:
    return prompt_tokens([message for message in messages if message.role == "system"])


def cut(text: str, tokens: int) -> str:
    """Takes out the middle, because a long message often has its question at the end."""
    kept, length = text, len(text)
    while length and (count := count_tokens(kept)) > tokens:
        length = max(length * tokens // count, 0)
        kept = text[: length - length // 4] + CUT_MARK + text[len(text) - length // 4 :]
    return kept


def fit(messages: Sequence[Message], tokens: int) -> list[Message]:
    """Keeps the system text whole, and the context, newest user message, newest tool round and any reply to continue.

    Those four are cut if need be. The rest stays, newest first, while there is room.
    """
    if prompt_tokens(messages) <= tokens:
        return list(messages)
    units = _units(messages)
    newest_user = max((index for index, unit in enumerate(units) if unit[0].role == "user"), default=0)
    essential = {index for index, unit in enumerate(units) if unit[0].role in SYSTEM_ROLES}
    essential |= {newest_user, len(units) - 1}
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
    if not (message.tool_calls or message.reasoning or message.images):
        return _TOKENS_PER_MESSAGE
    calls = sum(count_tokens(call.name + call.arguments) + _TOKENS_PER_MESSAGE for call in message.tool_calls)
    reasoning = int(len(message.reasoning) * _TOKENS_PER_BYTE)
    return _TOKENS_PER_MESSAGE + calls + reasoning + _TOKENS_PER_IMAGE * len(message.images)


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
    cuttable = [message for message in messages if message.role != "system"]
    room = tokens - fixed_tokens(messages) - sum(map(_uncuttable_tokens, cuttable))
    sizes = sorted(count_tokens(message.content) for message in cuttable)
    for index, size in enumerate(sizes):
        share = room // (len(sizes) - index)
        if size > share:
            length = max(share, _SHORTEST_CUT)
            return [it if it.role == "system" else replace(it, content=cut(it.content, length)) for it in messages]
        room -= size
    return messages
