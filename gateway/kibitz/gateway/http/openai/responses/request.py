"""The body of a request for a response, whose `input` is read as chat messages."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, Field, SkipValidation, model_validator

from kibitz.gateway.http.openai.request import AgentRequest, ResponseFormat, TokenLimit
from kibitz.gateway.http.openai.responses.ids import ResponseId
from kibitz.gateway.http.openai.transcript import Transcript, check_count
from kibitz.shared.platform.errors import InvalidInputError

# To ignore one of these would give something other than what was asked for.
_UNSUPPORTED = {
    "background": "Wait for the response, or stream it.",
    "conversation": "Send `previous_response_id`, or the whole history.",
    "prompt": "Send `instructions`.",
    "moderation": "Moderate the text before you send it.",
}

Metadata = Annotated[
    dict[Annotated[str, Field(max_length=64)], Annotated[str, Field(max_length=512)]], Field(max_length=16)
]
_SYSTEM_ROLES = ("system", "developer")


class TextOptions(BaseModel):
    format: ResponseFormat | None = None


class ResponseRequest(AgentRequest):
    """`background`, `conversation`, `prompt`, `moderation` and a forced tool call are refused. The rest is ignored."""

    messages: SkipValidation[str | list[dict[str, Any]]] = Field(alias="input")
    instructions: str | None = Field(None, description="For this response alone.")
    previous_response_id: str | None = None
    store: bool | None = Field(None, description="If false, its id cannot be used. The turn is still recorded.")
    max_output_tokens: TokenLimit = None
    text: TextOptions | None = None
    metadata: Metadata | None = Field(None, description="Given back, and not stored.")

    @model_validator(mode="before")
    @classmethod
    def _refuse_unsupported(cls, body: Any) -> Any:
        if isinstance(body, dict):
            for name, advice in _UNSUPPORTED.items():
                if body.get(name):
                    raise InvalidInputError(f"`{name}` is not supported. {advice}")
            match body.get("tool_choice"):
                case None | "auto" | "none" | {"type": "allowed_tools", "mode": "auto"}:
                    pass
                case _:
                    raise InvalidInputError("An agent never calls the client's tools, so `tool_choice` must be `auto`.")
        return body

    @model_validator(mode="after")
    def _read_input(self) -> Self:
        self.messages, reference = _read_items(self.messages)
        if reference and self.previous_response_id:
            raise InvalidInputError("Send `previous_response_id` or an `item_reference`, and not both.")
        self.previous_response_id = self.previous_response_id or reference
        return self

    @property
    def previous(self) -> ResponseId | None:
        return ResponseId.parse(self.previous_response_id) if self.previous_response_id else None

    @property
    def previous_turn_id(self) -> str:
        return previous.turn_id if (previous := self.previous) else ""

    @property
    def token_limit(self) -> int:
        return max(self.max_output_tokens or 0, 0)

    @property
    def json_field(self) -> str:
        return "text.format" if self.text and self.text.format and self.text.format.type != "text" else ""

    def transcript(self) -> Transcript:
        return Transcript(self.messages, self.instructions or "")


def _read_items(items: Any) -> tuple[list[Any], str | None]:
    """Gives the messages, and the id of the last reply that is only referred to.

    That reply stands for the conversation up to it, so of the messages before it only the system's are kept.
    """
    if isinstance(items, str):
        return [{"role": "user", "content": items}], None
    if not isinstance(items, list) or not items:
        raise InvalidInputError("`input` must be text, or a list of at least one item.")
    check_count(items)
    system: list[Any] = []
    messages: list[Any] = []
    reference = None
    for item in items:
        if type(item) is dict and "role" in item:
            messages.append(item)
            continue
        match item:
            case {"id": str(item_id)} if item.get("type") in (None, "item_reference"):
                reference = item_id
                system += [each for each in messages if each["role"] in _SYSTEM_ROLES]
                messages.clear()
            case {"type": str(kind)} if kind.endswith("_call_output"):
                output = item.get("output")
                messages.append({"role": "tool", "content": output if isinstance(output, str | list) else None})
            case {"type": str(kind)} if kind.endswith("_call") or kind.startswith(("reasoning", "mcp_")):
                pass
            case _:
                raise InvalidInputError(
                    "An item of `input` must be a message with a `role`, an `item_reference`, reasoning, "
                    "or a tool's call or output."
                )
    if not messages:
        raise InvalidInputError("`input` must end with a message of the user's.")
    return system + messages, reference
