"""The routes that make and fetch a response."""

from typing import Any

from fastapi import APIRouter, Request, Response

from kibitz.contracts.v1.state_pb2 import TurnRef
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.contracts.v1.turn_pb2 import TURN_STATUS_FAILED, TURN_STATUS_REPLIED, Turn
from kibitz.gateway.auth import bearer_key
from kibitz.gateway.http.context import GatewayContext, WithContext
from kibitz.gateway.http.errors import ERROR_EVENTS
from kibitz.gateway.http.openai.dispatch import OPENAPI_RESPONSES, answer
from kibitz.gateway.http.openai.parsed_request import ParsedRequest, history_route
from kibitz.gateway.http.openai.request import user_in
from kibitz.gateway.http.openai.responses.ids import IdSigner, ResponseId, not_found
from kibitz.gateway.http.openai.responses.request import ResponseRequest
from kibitz.gateway.http.openai.responses.serializer import ResponseSerializer
from kibitz.gateway.http.openai.turn_response import failure_of, footer_of
from kibitz.shared.platform.errors import InvalidInputError, NotFoundError


async def _respond(parsed: ParsedRequest[ResponseRequest], request: Request, context: GatewayContext) -> Response:
    body, signer = parsed.body, await _signer(request, context)
    context.check_served(body.model)
    chat = (body.model, parsed.caller.user, parsed.caller.chat)
    if previous := body.previous:
        signer.check(previous, chat)

    def serializer(turn: Turn, for_owner: bool) -> ResponseSerializer:
        # A command or a task is not recorded, so its id can stand only for what came before the request.
        is_stored = body.store is not False and (bool(turn.id) or parsed.adds_only_its_message)
        turn_id = turn.id or body.previous_turn_id
        response_id = signer.sign(turn_id, chat, is_turn=bool(turn.id)) if is_stored else ResponseId.unstored()
        settings = _echoed_fields(body) | {"store": is_stored}
        made = ResponseSerializer(
            response_id, turn.created_at or context.runtime.clock(), settings, for_owner=for_owner
        )
        request.scope[ERROR_EVENTS] = made.error_events
        return made

    return await answer(parsed, request, context, serializer)


def _echoed_fields(body: ResponseRequest) -> dict[str, Any]:
    return {
        "model": body.model,
        "instructions": body.instructions,
        "previous_response_id": body.previous and body.previous.with_prefix("resp"),
        "max_output_tokens": body.token_limit or None,
        "metadata": body.metadata or {},
    }


async def _signer(request: Request, context: GatewayContext) -> IdSigner:
    key = bearer_key(context.runtime.settings, request.headers.get("authorization", ""))
    return IdSigner(await context.signing_key("response ids"), key)


router = APIRouter(route_class=history_route(ResponseRequest, _respond))


@router.post("/v1/responses", response_class=Response, responses=OPENAPI_RESPONSES)
async def create_response(body: ResponseRequest, request: Request, context: WithContext) -> Response:
    """Answers the last message, after `previous_response_id` or the items before it."""
    return await _respond(ParsedRequest.of(body, request.headers), request, context)


@router.get("/v1/responses/{response_id}", response_class=Response)
async def get_response(response_id: str, request: Request, context: WithContext, stream: bool = False) -> Response:
    """Its status, output and usage, as the record has them now."""
    if stream:
        raise InvalidInputError("A stream cannot be resumed. Leave out `stream` to get the response whole.")
    runtime, given = context.runtime, ResponseId.parse(response_id)
    (await _signer(request, context)).check(given)
    try:
        turn = await runtime.client(StateClient).get_turn(TurnRef(id=given.turn_id)) if given.is_turn else None
    except NotFoundError:
        turn = None
    if turn is None or user_in(dict(request.headers)) not in ("", turn.room.owner) or not turn.message.text:
        raise not_found()
    context.check_served(turn.room.agent)
    serializer = ResponseSerializer(given, turn.created_at, {"model": turn.room.agent, "store": True}, for_owner=False)
    if turn.status == TURN_STATUS_REPLIED:
        content = serializer.whole(turn, turn.outcome.text + await footer_of(turn, request))
    else:
        content = serializer.unanswered(
            turn, failure_of(turn, for_owner=False) if turn.status == TURN_STATUS_FAILED else None
        )
    return Response(content, media_type="application/json")


@router.delete("/v1/responses/{response_id}", include_in_schema=False)
async def refuse_deletion() -> None:
    raise InvalidInputError("One response cannot be deleted. Erase its `kibitz.user` with DELETE /v1/users/{user}.")


@router.post("/v1/conversations", include_in_schema=False)
async def refuse_conversation() -> None:
    raise InvalidInputError(
        "Conversation objects are not supported. Send `previous_response_id`, or the whole history."
    )
