"""Responses that are streams of server-sent events.

An error among the events becomes the last event. One that needs its HTTP status must be raised before they begin.
"""

from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing

from fastapi.responses import StreamingResponse
from fastapi.sse import format_sse_event
from pydantic import BaseModel
from sse_starlette import EventSourceResponse
from starlette.types import Send

from kibitz.gateway.http.errors import error_body
from kibitz.shared.platform.errors import KibitzError

Events = AsyncGenerator[bytes, None]

_HEADERS = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}


def event(name: str, data: BaseModel) -> bytes:
    return format_sse_event(event=name, data_str=data.model_dump_json())


def error_event(error: KibitzError) -> bytes:
    return event("error", error_body(error))


def event_stream(events: Events, *, ping_seconds: float = 0) -> EventSourceResponse:
    return EventSourceResponse(_until_error(events, error_event), headers=_HEADERS, ping=ping_seconds, sep="\n")


async def send_events(events: Events, on_error: Callable[[KibitzError], bytes], send: Send) -> None:
    """For a caller that watches for a disconnect itself, and so needs none of `event_stream`'s three tasks."""
    async with aclosing(_until_error(events, on_error)) as body:
        await StreamingResponse(body, headers=_HEADERS, media_type="text/event-stream").stream_response(send)


async def _until_error(events: Events, on_error: Callable[[KibitzError], bytes]) -> Events:
    async with aclosing(events):
        try:
            async for each in events:
                yield each
        except KibitzError as error:
            yield on_error(error)
