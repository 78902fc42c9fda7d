"""A server ends when it is told to, whatever it is doing."""

import subprocess
import sys

import pytest

SERVER = """
import asyncio, contextlib, threading
from kibitz.shared.platform import tasks
tasks.DRAIN_SECONDS, tasks._CANCEL_AGAIN_SECONDS = 4, 0.01
from kibitz.cli.server import until_stopped

async def finishes():
    await asyncio.sleep(0.5)
    print("finished", flush=True)

async def work(stack):
    stack.callback(print, "closed", flush=True)
    {}
    print("ready", flush=True)
    with contextlib.suppress(asyncio.CancelledError):
        await asyncio.Event().wait()
    await asyncio.Event().wait()

asyncio.run(until_stopped(work))
"""
FOR_EVER = "threading.Event().wait"


@pytest.mark.parametrize(
    ("doing", "printed"),
    [
        ("(await stack.enter_async_context(tasks.Tasks(60))).spawn(finishes())", ["finished", "closed"]),
        ("for _ in range(9): (await stack.enter_async_context(tasks.Tasks(60))).spawn(asyncio.sleep(99))", ["closed"]),
        (f"asyncio.get_running_loop().run_in_executor(None, {FOR_EVER})", ["closed"]),
        (f"stack.callback({FOR_EVER})", []),
    ],
    ids=["work that ends", "many parts that drain", "a busy thread", "a part that never closes"],
)
def test_sigterm_ends_the_process_though_its_first_cancellation_is_lost(doing, printed):
    with subprocess.Popen([sys.executable, "-c", SERVER.format(doing)], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout.readline() == "ready\n"
            server.terminate()
            assert (server.wait(30), server.stdout.read().split()) == (0, printed)
        finally:
            server.kill()
