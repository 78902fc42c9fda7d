import asyncio
from contextlib import aclosing, suppress

from kibitz.shared.platform import tasks
from kibitz.shared.platform.bus.local import LocalTransport
from kibitz.shared.platform.bus.transport import Packet


async def test_a_task_that_loses_its_cancellation_is_still_stopped(monkeypatch):
    async def loses_one():
        with suppress(asyncio.CancelledError):
            await asyncio.Event().wait()
        await asyncio.Event().wait()

    monkeypatch.setattr(tasks, "_CANCEL_AGAIN_SECONDS", 0.01)
    async with tasks.Tasks() as background:
        task = background.spawn(loses_one())
        await asyncio.sleep(0)
    assert task.cancelled()


async def test_a_call_that_loses_its_cancellation_stops_when_its_caller_leaves(monkeypatch):
    stopped = asyncio.Event()

    async def handler(_, send):
        await send(b"first")
        try:
            with suppress(asyncio.CancelledError):
                await asyncio.Event().wait()
            await asyncio.Event().wait()
        finally:
            stopped.set()

    monkeypatch.setattr(tasks, "_CANCEL_AGAIN_SECONDS", 0.01)
    transport = LocalTransport()
    async with transport.serve("subject", handler):
        async with aclosing(transport.call("subject", Packet(b"", {}))) as replies:
            await anext(replies)
        await asyncio.wait_for(stopped.wait(), 10)
