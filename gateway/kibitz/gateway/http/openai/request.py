"""The fields that both kinds of request have, and who sends one."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field
from starlette.datastructures import Headers

from kibitz.gateway.http.openai.transcript import Transcript
from kibitz.shared.agents.turns.history_digests import digest
from kibitz.shared.agents.turns.submission import check_name
from kibitz.shared.platform.users import anonymous_user

_USER_HEADERS = ("x-kibitz-user", "x-openwebui-user-id", "x-user-id")
_CHAT_HEADERS = ("x-kibitz-chat", "x-openwebui-chat-id", "x-chat-id", "x-conversation-id")
# Front ends give every chat that they have not saved one of these ids.
_UNSAVED_CHATS = ("new", "null", "None", "undefined", "local")

TokenLimit = Annotated[
    int | None, Field(ge=-1, le=2**31 - 1, description="For the call that writes the reply. 0 and -1 set no limit.")
]


class ResponseFormat(BaseModel):
    type: str = Field("text", description="A turn is answered only as `text`.")


class Account(BaseModel):
    id: str


class AgentRequest(BaseModel):
    """What a request for a completion and one for a response have in common."""

    model: str = Field(description="An agent's name.")
    # `Transcript` checks them as it reads them, at a fraction of the cost.
    messages: Any
    stream: bool | None = None
    user: str | Account | None = None
    safety_identifier: str | None = Field(None, description="In place of `user`.")

    @property
    @abstractmethod
    def token_limit(self) -> int: ...

    @property
    @abstractmethod
    def json_field(self) -> str:
        """The name of the field that asks for JSON, if it does."""

    @property
    def previous_turn_id(self) -> str:
        """The turn that its messages come after, if it names one."""
        return ""

    @abstractmethod
    def transcript(self) -> Transcript: ...


@dataclass(frozen=True)
class Caller:
    user: str
    """Empty if anonymous."""
    chat: str
    idempotency_key: str
    is_retrying: bool
    has_task_header: bool

    @property
    def person(self) -> str:
        """With no user, a chat is a person of its own. Empty if neither is named."""
        return self.user or (self.chat and anonymous_user(digest(self.chat.encode()).hex()))

    @classmethod
    def of(cls, body: AgentRequest, headers: Headers) -> Self:
        given = dict(headers.items())
        in_body = body.user.id if isinstance(body.user, Account) else body.user
        user = user_in(given) or in_body or body.safety_identifier or ""
        chat = _first(given, *_CHAT_HEADERS)
        for what, name in (("user", user), ("chat", chat)):
            if name:
                check_name(what, name)
        return cls(
            user,
            "" if chat in _UNSAVED_CHATS or chat.startswith("local:") else chat,
            _first(given, "idempotency-key"),
            is_retrying=given.get("x-stainless-retry-count", "0") != "0",
            has_task_header=bool(_first(given, "x-kibitz-task")),
        )


def user_in(headers: dict[str, str]) -> str:
    return _first(headers, *_USER_HEADERS)


def _first(headers: dict[str, str], *names: str) -> str:
    """A placeholder that the front end did not fill in would make everyone one person."""
    values = (value for name in names if (value := headers.get(name)) and not value.startswith("{{"))
    return next(values, "").encode("latin-1").decode(errors="surrogateescape")
