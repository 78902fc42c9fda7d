"""A request's messages, read once. A long chat passes through here at every turn, so it keeps to plain lists."""

from collections.abc import Iterable
from typing import Any

from kibitz.contracts.stored.v1.message_pb2 import ROLE_ASSISTANT, ROLE_USER, Utterance
from kibitz.gateway.http.openai.content_parts import EncodedFile, read_parts
from kibitz.shared.agents.turns.history_digests import FILES_MARK, HISTORY_MESSAGES
from kibitz.shared.agents.turns.submission import MAX_MESSAGE_CHARACTERS
from kibitz.shared.models.chat.context_window import cut
from kibitz.shared.platform.errors import InvalidInputError, TooLargeError
from kibitz.shared.platform.storable import storable

MAX_MESSAGES = 100_000
USER, ASSISTANT = "user", "assistant"
_LONGEST_CARRIED_TOKENS = 10_000
_MOST_CARRIED_CHARACTERS = 400_000


def check_count(messages: list[Any]) -> None:
    if len(messages) > MAX_MESSAGES:
        raise TooLargeError(f"There are {len(messages):,} messages. The limit is {MAX_MESSAGES:,}.")


class Transcript:
    """The user's and the assistant's messages by position, and the system messages as one text."""

    def __init__(self, messages: Any, instructions: str = "") -> None:
        """`instructions` go before the system messages."""
        if not isinstance(messages, list) or not messages:
            raise InvalidInputError("`messages` must be a list of at least one message.")
        check_count(messages)
        self.roles: list[str] = []
        self.texts: list[str] = []
        self.files: dict[int, list[EncodedFile]] = {}
        self._system = [instructions.strip()]
        self.own_instructions = len(self._system[0])
        add_role, add_text = self.roles.append, self.texts.append
        for message in messages:
            if type(message) is dict and type(text := message.get("content")) is str:
                role = message.get("role")
                if role == USER or (role == ASSISTANT and text and FILES_MARK not in text):
                    add_role(role)
                    add_text(text)
                    continue
            self._add(message, is_newest=message is messages[-1])
        self.instructions = "\n\n".join(filter(None, self._system))
        if len(self.instructions) > MAX_MESSAGE_CHARACTERS:
            raise TooLargeError(f"The system message is too long. The limit is {MAX_MESSAGE_CHARACTERS:,} characters.")
        self.instructions = storable(self.instructions)

    def _add(self, message: Any, is_newest: bool) -> None:
        if not isinstance(message, dict) or not isinstance(content := message.get("content") or "", str | list):
            raise InvalidInputError("A message must be an object whose `content` is text, a list of parts, or null.")
        text, files = (content, []) if isinstance(content, str) else read_parts(content, is_newest=is_newest)
        match message.get("role"):
            case "system" | "developer":
                self._system.append(text.strip())
            case "user":
                if files:
                    self.files[len(self.texts)] = files
                self.roles.append(USER)
                self.texts.append(text)
            case "assistant" | "tool" | "function" as role:
                if text := text.partition(FILES_MARK)[0]:
                    self.roles.append(ASSISTANT)
                    self.texts.append(text if role == ASSISTANT else f"[The result of a tool: {text}]")
            case _:
                raise InvalidInputError("A message's `role` must be system, developer, user, assistant or tool.")

    def keep_only_the_end(self) -> None:
        """Drops all but the messages that a task reads."""
        del self.roles[:-HISTORY_MESSAGES], self.texts[:-HISTORY_MESSAGES]
        self.files.clear()

    def utterances(self, positions: Iterable[int]) -> list[Utterance]:
        """Takes the newest first, and gives the oldest first, as many as a prompt could use."""
        kept, room = [], _MOST_CARRIED_CHARACTERS
        for position in positions:
            text = cut(storable(self.texts[position]), _LONGEST_CARRIED_TOKENS)
            if (room := room - len(text)) < 0:
                break
            kept.append(Utterance(role=ROLE_USER if self.roles[position] == USER else ROLE_ASSISTANT, text=text))
        return kept[::-1]
