"""The way from a request to its answer, which completions and responses share."""

from collections.abc import Awaitable, Callable, Coroutine
from functools import partial
from typing import Any

from fastapi import Request, Response
from fastapi.routing import APIRoute
from starlette.datastructures import Headers

from kibitz.contracts.v1.turn_pb2 import Turn
from kibitz.gateway.commands.command import is_creator
from kibitz.gateway.http.access import ClientRoute
from kibitz.gateway.http.bodies import MEBIBYTE, has_large_body
from kibitz.gateway.http.context import Context, context_of
from kibitz.gateway.http.openai.json_body import QuickJsonRoute
from kibitz.gateway.http.openai.parsed_request import Body, Question, question_in
from kibitz.gateway.http.openai.serializer import Wire
from kibitz.gateway.http.openai.tasks import run_task
from kibitz.gateway.http.openai.transcript import Transcript
from kibitz.gateway.http.openai.turn_response import TurnResponse
from kibitz.gateway.http.openai.turns import converse
from kibitz.shared.platform.errors import TooLargeError
from kibitz.shared.platform.telemetry import spans
from kibitz.shared.platform.workers.pools import BATCHES
from kibitz.shared.platform.workers.processes import TooHeavyError

ANSWERS: dict[int | str, dict[str, Any]] = {200: {"content": {"application/json": {}, "text/event-stream": {}}}}


def history_route(
    shape: type[Body], respond: Callable[[Question[Body], Request, Context], Awaitable[Response]]
) -> type[APIRoute]:
    """A class of routes that read a large body in a worker, and then go straight to `respond`."""

    class LongHistoryRoute(QuickJsonRoute):
        def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
            handle = super().get_route_handler()

            async def unless_long(request: Request) -> Response:
                is_json = request.headers.get("content-type", "").startswith("application/json")
                if not (self.body_field and is_json and await has_large_body(request)):
                    return await handle(request)
                context = context_of(request)
                reading = partial(question_in, shape, Headers(raw=request.headers.raw))
                try:
                    async with context.runtime.workers.short_jobs.worker(BATCHES) as worker:
                        question = await worker.run_on(reading, request.stream())
                except TooHeavyError as error:
                    raise TooLargeError(f"The request is too large: reading it {error}.") from None
                return await respond(question, request, context)

            return unless_long

    class HistoryRoute(ClientRoute, LongHistoryRoute):
        max_body_bytes = 64 * MEBIBYTE

    return HistoryRoute


async def answer(
    question: Question[Body], request: Request, context: Context, wire: Callable[[Turn, bool], Wire]
) -> Response:
    """`wire` gets the turn once it is stored, and whether the caller is the owner."""
    body, caller = question.body, question.caller
    context.check_served(body.model)
    if isinstance(question.subject, Transcript):
        updates = run_task(context.runtime, body, question.subject, caller)
    else:
        updates = await converse(context, question.subject, caller, spans.extract_context(request.headers))
    # Not by the key, which a front end uses for all of its people.
    for_owner = is_creator(context.runtime.settings, caller.user)
    return TurnResponse(updates, wire, streams=bool(body.stream), for_owner=for_owner)
