import asyncio
from contextlib import suppress

from kibitz.shared import tasks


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
