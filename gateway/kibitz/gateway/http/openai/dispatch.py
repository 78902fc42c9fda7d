"""Takes a request to its turn or its task. Chat completions and responses share it."""

from collections.abc import Awaitable, Callable, Coroutine
from functools import partial
from typing import Any

from fastapi import Request, Response
from fastapi.routing import APIRoute
from starlette.datastructures import Headers

from kibitz.contracts.v1.turn_pb2 import Turn
from kibitz.gateway.commands.command import is_creator
from kibitz.gateway.http.access import LimitedRoute
from kibitz.gateway.http.bodies import MEBIBYTE, has_large_body
from kibitz.gateway.http.context import GatewayContext, gateway_context
from kibitz.gateway.http.openai.parsed_request import Body, ParsedRequest, parse_json, parse_request
from kibitz.gateway.http.openai.serializer import Serializer
from kibitz.gateway.http.openai.tasks import run_task
from kibitz.gateway.http.openai.transcript import Transcript
from kibitz.gateway.http.openai.turn_response import TurnResponse
from kibitz.gateway.http.openai.turns import follow_submission
from kibitz.shared.platform.errors import TooLargeError
from kibitz.shared.platform.telemetry import spans
from kibitz.shared.platform.workers.pools import BATCHES
from kibitz.shared.platform.workers.processes import TooHeavyError

OPENAPI_RESPONSES: dict[int | str, dict[str, Any]] = {
    200: {"content": {"application/json": {}, "text/event-stream": {}}}
}


class _FastJsonRequest(Request):
    async def json(self) -> Any:
        return parse_json(await self.body())


def history_route(
    shape: type[Body], respond: Callable[[ParsedRequest[Body], Request, GatewayContext], Awaitable[Response]]
) -> type[APIRoute]:
    """A class of routes that read a large body in a worker, and then go straight to `respond`."""

    class LongHistoryRoute(APIRoute):
        def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
            handle = super().get_route_handler()

            async def handle_by_size(request: Request) -> Response:
                is_json = request.headers.get("content-type", "").startswith("application/json")
                if not (self.body_field and is_json and await has_large_body(request)):
                    return await handle(_FastJsonRequest(request.scope, request.receive))
                context = gateway_context(request)
                reading = partial(parse_request, shape, Headers(raw=request.headers.raw))
                try:
                    async with context.runtime.workers.short_jobs.worker(BATCHES) as worker:
                        parsed = await worker.run_on(reading, request.stream())
                except TooHeavyError as error:
                    raise TooLargeError(f"The request is too large: reading it {error}.") from None
                return await respond(parsed, request, context)

            return handle_by_size

    class HistoryRoute(LimitedRoute, LongHistoryRoute):
        max_body_bytes = 64 * MEBIBYTE

    return HistoryRoute


async def answer(
    parsed: ParsedRequest[Body],
    request: Request,
    context: GatewayContext,
    serializer: Callable[[Turn, bool], Serializer],
) -> Response:
    """`serializer` gets the turn once it is stored, and whether the caller is the owner."""
    body, caller = parsed.body, parsed.caller
    context.check_served(body.model)
    if isinstance(parsed.subject, Transcript):
        updates = run_task(context.runtime, body, parsed.subject, caller)
    else:
        updates = await follow_submission(context, parsed.subject, caller, spans.extract_context(request.headers))
    # Not by the key, which a front end uses for all of its people.
    for_owner = is_creator(context.runtime.settings, caller.user)
    return TurnResponse(updates, serializer, streams=bool(body.stream), for_owner=for_owner)
