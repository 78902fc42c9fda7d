"""`POST /v1/turns`."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from fastapi import APIRouter, Request
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from kibitz.contracts.v1.turn_pb2 import Turn
from kibitz.gateway.http.access import ClientRoute
from kibitz.gateway.http.context import WithContext
from kibitz.gateway.http.errors import error_body
from kibitz.shared.errors import KibitzError
from kibitz.shared.telemetry.spans import context_of
from kibitz.shared.turns.following import Piece
from kibitz.shared.turns.result import TurnResult, turn_result
from kibitz.shared.turns.submission import MAX_MESSAGE_CHARACTERS, private_message

router = APIRouter(route_class=ClientRoute, tags=["turns"])


class TurnRequest(BaseModel):
    agent: str
    user: str = Field(description="Opaque and case-sensitive.")
    conversation: str = Field(description="A name of the client's choice, private to this agent and user.")
    text: str = Field(description=f"At most {MAX_MESSAGE_CHARACTERS:,} characters.")
    id: str | None = Field(None, description="Sending an id again returns that turn's result, and does nothing twice.")
    stream: bool = False


class Delta(BaseModel):
    delta: str
    restart: bool


def _event(name: str, data: BaseModel) -> str:
    return f"event: {name}\ndata: {data.model_dump_json()}\n\n"


async def _events(updates: AsyncGenerator[Turn | Piece, None]) -> AsyncGenerator[str, None]:
    async with aclosing(updates):
        try:
            async for update in updates:
                if isinstance(update, Piece):
                    yield _event("delta", Delta(delta=update.text, restart=update.restarts))
                else:
                    yield _event("result", turn_result(update))
        except KibitzError as error:
            yield _event("error", error_body(error))


@router.post("/v1/turns", response_model=TurnResult, responses={200: {"content": {"text/event-stream": {}}}})
async def take_turn(body: TurnRequest, request: Request, context: WithContext) -> TurnResult | StreamingResponse:
    """Answers one message. With `stream`, sends `delta` events and then one `result` or `error`."""
    context.check_served(body.agent)
    message = private_message(body.agent, body.user, body.conversation, body.text, body.id)
    caller_trace = context_of(request.headers)
    if not body.stream:
        return turn_result(await context.turns.take(message, caller_trace))
    updates = context.turns.follow(message, caller_trace)
    # The status line is the acknowledgement, so it waits until the message is stored.
    await anext(updates)
    headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
    return StreamingResponse(_events(updates), media_type="text/event-stream", headers=headers)
