import asyncio
from pathlib import Path

import pytest_asyncio

from tests.support.model_server import Error, ModelServer
from tests.support.simulated_discord import World

HERE = Path(__file__).parent
AGENTS = [*sorted((HERE / "agents").iterdir()), HERE.parents[1] / "system/agents/eateries.yaml"]


def echo(request):
    """The catalog agent is left to its own understanding and wording."""
    if not any(prompt in request.prompt for prompt in ("You are terse.", "You are a pirate.")):
        return Error(400)
    return f"Answer {len(request.messages) // 2}"


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def _shared_world(tmp_path_factory, request):
    """In a task of its own, for simcord must be left in the context in which it was entered.

    A module may bring its own `AGENTS`, Discord `SETTINGS`, and `write` for the model.
    """
    agents, write = getattr(request.module, "AGENTS", AGENTS), getattr(request.module, "write", echo)
    opened, done = asyncio.get_running_loop().create_future(), asyncio.Event()

    async def hold(model):
        async with World.open(model.settings(data_dir=tmp_path_factory.mktemp("data")), agents, model) as world:
            opened.set_result(world)
            await done.wait()

    with ModelServer(write) as model:
        holding = asyncio.create_task(hold(model))
        await asyncio.wait([opened, holding], return_when=asyncio.FIRST_COMPLETED)
        yield opened.result() if opened.done() else holding.result()
        done.set()
        await holding


@pytest_asyncio.fixture(loop_scope="module")
async def world(_shared_world, caplog, request):
    await _shared_world.start(**getattr(request.module, "SETTINGS", {}))
    _shared_world.model.requests.clear()
    yield _shared_world
    await _shared_world.stop()
    assert [record.exc_info for record in caplog.get_records("call") if record.exc_info] == []
    assert _shared_world.env.errors == []


@pytest_asyncio.fixture(loop_scope="module")
async def server(world):
    made = world.server()
    await world.env.settle()
    return made
