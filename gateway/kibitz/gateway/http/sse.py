"""Responses that are streams of server-sent events."""

from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing

from fastapi.sse import format_sse_event
from pydantic import BaseModel
from sse_starlette import EventSourceResponse

from kibitz.gateway.http.errors import error_body
from kibitz.shared.platform.errors import KibitzError

Events = AsyncGenerator[bytes, None]


def event(name: str, data: BaseModel) -> bytes:
    return format_sse_event(event=name, data_str=data.model_dump_json())


def error_event(error: KibitzError) -> bytes:
    return event("error", error_body(error))


def event_stream(
    events: Events, on_error: Callable[[KibitzError], bytes] = error_event, *, ping_seconds: float = 0
) -> EventSourceResponse:
    """An error in `events` becomes the last event. One that needs its HTTP status must be raised before this call."""

    async def until_error() -> Events:
        async with aclosing(events):
            try:
                async for each in events:
                    yield each
            except KibitzError as error:
                yield on_error(error)

    return EventSourceResponse(until_error(), headers={"Cache-Control": "no-cache"}, ping=ping_seconds, sep="\n")
