"""The body of a completion request, and who sends it."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, NotRequired, Self

from pydantic import BaseModel, Field, SkipValidation
from starlette.datastructures import Headers
from typing_extensions import TypedDict

from kibitz.shared.turns.resent import digest
from kibitz.shared.turns.submission import check_name
from kibitz.shared.users import anonymous_user

MAX_MESSAGES = 100_000

_USER_HEADERS = ("x-kibitz-user", "x-openwebui-user-id", "x-user-id")
_CHAT_HEADERS = ("x-kibitz-chat", "x-openwebui-chat-id", "x-chat-id", "x-conversation-id")
# Front ends give every chat that they have not saved one of these ids.
_UNSAVED_CHATS = ("new", "null", "None", "undefined", "local")

TokenLimit = Annotated[
    int | None, Field(ge=-1, le=2**31 - 1, description="For the call that writes the reply. 0 and -1 set no limit.")
]


class ChatMessage(TypedDict):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: NotRequired[str | list[dict[str, Any]] | None]


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class ResponseFormat(BaseModel):
    type: str = Field("text", description="A turn is answered only as `text`.")


class Account(BaseModel):
    id: str


class CompletionRequest(BaseModel):
    """Any other field is ignored."""

    model: str = Field(description="An agent's name.")
    # `Transcript` checks them as it reads them, at a fraction of the cost.
    messages: SkipValidation[list[ChatMessage]]
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    user: str | Account | None = None
    safety_identifier: str | None = Field(None, description="In place of `user`.")
    n: Literal[1] | None = None
    max_tokens: TokenLimit = None
    max_completion_tokens: TokenLimit = None
    response_format: ResponseFormat | None = None

    @property
    def token_limit(self) -> int:
        return max(self.max_completion_tokens or self.max_tokens or 0, 0)

    @property
    def wants_json(self) -> bool:
        return self.response_format is not None and self.response_format.type != "text"


@dataclass(frozen=True)
class Caller:
    user: str
    """Empty if anonymous."""
    chat: str
    idempotency_key: str
    is_retrying: bool
    names_task: bool

    @property
    def person(self) -> str:
        """With no user, a chat is a person of its own. Empty if neither is named."""
        return self.user or (self.chat and anonymous_user(digest(self.chat.encode()).hex()))

    @classmethod
    def of(cls, body: CompletionRequest, headers: Headers) -> Self:
        given = dict(headers.items())
        in_body = body.user.id if isinstance(body.user, Account) else body.user
        user = _first(given, *_USER_HEADERS) or in_body or body.safety_identifier or ""
        chat = _first(given, *_CHAT_HEADERS)
        for what, name in (("user", user), ("chat", chat)):
            if name:
                check_name(what, name)
        return cls(
            user,
            "" if chat in _UNSAVED_CHATS or chat.startswith("local:") else chat,
            _first(given, "idempotency-key"),
            is_retrying=given.get("x-stainless-retry-count", "0") != "0",
            names_task=bool(_first(given, "x-kibitz-task")),
        )


def _first(headers: dict[str, str], *names: str) -> str:
    """A placeholder that the front end did not fill in would make everyone one person."""
    values = (value for name in names if (value := headers.get(name)) and not value.startswith("{{"))
    return next(values, "").encode("latin-1").decode(errors="surrogateescape")
