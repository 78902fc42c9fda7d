"""What a stand-in is asked, and what a test has its model answer, in no provider's own shape."""

import json
import math
import string
from base64 import b64decode
from dataclasses import dataclass, field

CHARACTERS_IN_A_TOKEN = 4
_IMAGE_TOKENS = 800


def tokens_in(text):
    """Each digit is a token, as in the tokenizers of Gemini, Mistral and Qwen."""
    digits = sum(map(text.count, string.digits))
    return digits + math.ceil((len(text) - digits) / CHARACTERS_IN_A_TOKEN)


def parts_of(message):
    content = message.get("content") or []
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def text_of(message):
    return "".join(part.get("text", "") for part in parts_of(message))


@dataclass
class Answer:
    """Each call is (name, arguments)."""

    text: str = ""
    calls: tuple = ()


@dataclass
class Call:
    id: str
    name: str
    arguments: str


@dataclass
class Output:
    """An answer as far as the limit let it come. Only the provider that made a `signature` can make it."""

    text: str
    calls: list
    thought: str
    signature: str
    is_cut: bool
    tokens: int


class RefusalError(Exception):
    def __init__(self, status, body):
        super().__init__(status, body)
        self.status, self.body = status, body


@dataclass
class Request:
    """`body` is as it was sent. `chat` is the same in the shape of chat completions, whichever API was called."""

    api: str
    body: dict
    chat: dict
    refusal: RefusalError | None = None
    output: Output | None = None
    returned: list = field(default_factory=list)
    """The earlier outputs whose reasoning or signature came back intact."""

    @property
    def messages(self):
        return self.chat["messages"]

    def texts(self, *roles):
        return [text_of(message) for message in self.messages if not roles or message["role"] in roles]

    @property
    def prompt(self):
        return "\n".join(self.texts())

    @property
    def instructions(self):
        return "\n".join(self.texts("system", "developer"))

    @property
    def images(self):
        parts = [part for message in self.messages for part in parts_of(message) if part["type"] == "image_url"]
        return [b64decode(part["image_url"]["url"].partition(";base64,")[2]) for part in parts]

    @property
    def tools(self):
        return {tool["function"]["name"]: tool["function"] for tool in self.chat.get("tools") or []}

    @property
    def tool_choice(self):
        """`auto`, `none`, `required` or a tool's name."""
        choice = self.chat.get("tool_choice") or "auto"
        return choice if isinstance(choice, str) else choice["function"]["name"]

    @property
    def format(self):
        return (self.chat.get("response_format") or {}).get("type", "text")

    @property
    def schema(self):
        return self.chat["response_format"]["json_schema"] if self.format == "json_schema" else None

    @property
    def effort(self):
        return self.chat.get("reasoning_effort")

    @property
    def tokens(self):
        calls = [call for message in self.messages for call in message.get("tool_calls") or []]
        return tokens_in(self.prompt + json.dumps([*self.tools.values(), *calls])) + _IMAGE_TOKENS * len(self.images)

    def steps(self):
        """(position, message) of each assistant message that calls tools."""
        return [(at, message) for at, message in enumerate(self.messages) if message.get("tool_calls")]

    def unanswered_calls(self):
        """Ids of calls that no result follows at once, and of results that follow no call."""
        waiting, stray = set(), []
        for message in [*self.messages, {"role": "user"}]:
            if message["role"] != "tool":
                stray += waiting
                waiting = {call["id"] for call in message.get("tool_calls") or []}
            elif message.get("tool_call_id") in waiting:
                waiting.remove(message["tool_call_id"])
            else:
                stray.append(message.get("tool_call_id"))
        return stray
