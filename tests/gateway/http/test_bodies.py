import asyncio
from contextlib import AsyncExitStack

import pytest
from fastapi import HTTPException, Request

from kibitz.gateway.http import bodies
from kibitz.shared.platform.workers.fair_queue import FairQueue

PIECE = b"x" * bodies.MEBIBYTE


async def body_of(pauses):
    pauses = list(pauses)

    async def receive():
        await asyncio.sleep(pauses.pop(0))
        return {"type": "http.request", "body": PIECE, "more_body": bool(pauses)}

    request = Request({"type": "http", "headers": [(b"transfer-encoding", b"chunked")]}, receive)
    async with AsyncExitStack() as stack:
        return await bodies.limit_body(request, 10 * len(PIECE), FairQueue(1), stack).body()


async def test_a_stalled_body_is_refused_and_leaves_its_room_to_others(monkeypatch):
    monkeypatch.setattr(bodies, "MAX_SPOOLED_BYTES", 4 * len(PIECE))
    monkeypatch.setattr(bodies, "STALL_SECONDS", 0.3)
    with pytest.raises(HTTPException, match="408"):
        await body_of([0, 0, 0, 3600])
    assert await body_of([0, 0, 0, 0]) == 4 * PIECE
