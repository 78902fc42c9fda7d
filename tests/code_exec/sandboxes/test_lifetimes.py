import asyncio
import subprocess
import sys
from contextlib import closing, suppress

import psutil
import pytest
from docker import DockerClient

from kibitz.code_exec import claims
from kibitz.code_exec.backends.docker import LABEL
from kibitz.code_exec.sandboxes.pool import WARM_SANDBOXES, SandboxOwner, SandboxPool
from kibitz.code_exec.sandboxes.protocol import Job
from kibitz.contracts.v1.code_exec_pb2 import RUN_STATUS_TIME_LIMIT, RUN_STATUS_UNAVAILABLE
from kibitz.contracts.v1.erasure_pb2 import Erasure
from kibitz.contracts.v1.erasure_rpc import ErasureClient
from kibitz.contracts.v1.turn_pb2 import Lease
from kibitz.shared.platform.errors import LeaseLostError, UnavailableError
from kibitz.shared.platform.settings import Settings
from kibitz.tag_interpreter.clients.sandbox import transcript
from tests.code_exec.conftest import variables_lost
from tests.support.clock import Clock
from tests.support.deployment import eventually

BUSY_UNTIL_KILLED = """
import asyncio, time
from kibitz.code_exec.sandboxes.protocol import Job
from kibitz.code_exec.sandboxes.pool import SandboxOwner, SandboxPool
from kibitz.shared.platform.settings import Settings

async def main():
    pool = SandboxPool(Settings(sandbox_seconds=600), time.time)
    async with pool, pool.borrow(SandboxOwner("ann", "chat")) as sandbox:
        run = asyncio.create_task(sandbox.run(Job("import time; time.sleep(200)")))
        await asyncio.sleep(0)
        print("busy", flush=True)
        await run

asyncio.run(main())
"""


def launchers():
    found = []
    for child in psutil.Process().children():
        with suppress(psutil.NoSuchProcess):
            found += [child] * (child.name() == "bwrap")
    return found


def is_sleeping():
    with suppress(psutil.NoSuchProcess):
        return any(each.name() == "sleep" for one in launchers() for each in one.children(recursive=True))


async def until(check):
    await asyncio.to_thread(eventually, check)


async def test_a_sandbox_belongs_to_one_person_in_one_conversation(backend, start):
    replica = await start()
    await replica.sandbox("ann", "chat").python("secret = 1; open('mine', 'w'); open('/tmp/mine', 'w')")
    look = "import os; 'secret' in globals(), os.path.exists('mine'), os.path.exists('/tmp/mine')"

    for other in (replica.sandbox("Ann", "chat"), replica.sandbox("ann", "other")):
        assert transcript(await other.python(look)) == "(False, False, False)"
    assert transcript(await replica.sandbox("ann", "chat").python(look)) == "(True, True, True)"


async def test_runs_at_once_share_the_owners_sandbox(bubblewrap, start):
    sandbox = (await start()).sandbox()

    results = await asyncio.gather(*(sandbox.python("n = globals().get('n', 0) + 1; n") for _ in range(5)))

    assert sorted(result.output for result in results) == ["1", "2", "3", "4", "5"]


async def test_sandboxes_are_warmed_by_the_first_run_and_reaped_when_idle(bubblewrap, start):
    replica = await start(sandbox_idle_seconds=0.05)
    assert not launchers()

    await replica.sandbox().python("x = 1")
    await until(lambda: len(launchers()) == 1 + WARM_SANDBOXES)
    assert (await replica.sandbox().python("x")).output == "1"
    replica.clock.now += 1
    await until(lambda: not launchers())

    assert variables_lost(await replica.sandbox().python("x"))


async def test_the_longest_idle_sandbox_makes_room(bubblewrap, start):
    replica = await start(max_sandboxes=2)
    for user in ("ann", "bob", "ann", "cy"):
        replica.clock.now += 1
        await replica.sandbox(user).python("x = 1")

    assert transcript(await replica.sandbox("ann").python("x")) == "1"
    assert variables_lost(await replica.sandbox("bob").python("x"))


async def test_a_busy_sandbox_is_neither_taken_nor_reaped(bubblewrap):
    clock = Clock()
    async with (
        SandboxPool(Settings(max_sandboxes=1), clock) as pool,
        pool.borrow(SandboxOwner("ann", "chat")) as sandbox,
    ):
        clock.now += 10_000
        await pool.reap()
        with pytest.raises(UnavailableError, match="Every sandbox is busy"):
            await pool.borrow(SandboxOwner("bob", "chat")).__aenter__()
        assert (await sandbox.run(Job("1"))).output == "1"


async def test_a_caller_who_leaves_stops_the_code(bubblewrap, start):
    sandbox = (await start()).sandbox()
    await sandbox.python("x = 1")
    run = asyncio.create_task(sandbox.shell("sleep 60"))

    await until(is_sleeping)
    run.cancel()

    after = await sandbox.python("6 * 7")
    assert (after.output, variables_lost(after)) == ("42", True)


async def test_sandboxes_that_died_while_waiting_are_replaced(bubblewrap, start):
    sandbox = (await start()).sandbox()
    await sandbox.python("x = 1")
    await until(lambda: len(launchers()) == 1 + WARM_SANDBOXES)
    doomed = [process for one in launchers() for process in (one, *one.children(recursive=True))]
    for process in doomed:
        with suppress(psutil.NoSuchProcess):
            process.kill()

    after = await sandbox.python("6 * 7")

    assert (after.output, variables_lost(after)) == ("42", True)


@pytest.mark.slow
async def test_every_replica_finds_the_sandbox_until_its_holder_stops(bubblewrap, start, nats_url, storage):
    holder = await start(nats_url=nats_url, **storage)
    await holder.sandbox().python("n = 0")
    other = await start(nats_url=nats_url, **storage)

    counts = [transcript(await other.sandbox().python("n += 1; n")) for _ in range(12)]
    await holder.stop()
    after = await other.sandbox().python("'n' in globals()")

    assert counts == [str(number) for number in range(1, 13)]
    assert (after.output, variables_lost(after)) == ("False", True)


@pytest.mark.slow
async def test_erasure_destroys_a_persons_sandboxes_on_every_replica(bubblewrap, start, nats_url):
    first = await start(nats_url=nats_url)
    await first.sandbox("ann", "0").python("x = 1")
    await first.sandbox("bob").python("x = 1")
    second = await start(nats_url=nats_url)
    conversations = 1
    while len(await second.runtime.database.read(lambda connection: claims.holders_for(connection, "ann"))) < 2:
        await second.sandbox("ann", str(conversations)).python("x = 1")
        conversations += 1

    await second.runtime.client(ErasureClient, address="code-exec").erase(Erasure(user="ann"))

    for number in range(conversations):
        assert transcript(await second.sandbox("ann", str(number)).python("'x' in globals()")) == "False"
    assert transcript(await second.sandbox("bob").python("x")) == "1"


async def test_erasure_stops_running_code(bubblewrap, start):
    replica = await start(sandbox_seconds=200)
    await replica.sandbox().python("1")
    run = asyncio.create_task(replica.sandbox().shell("sleep 201"))
    await until(is_sleeping)

    await replica.runtime.client(ErasureClient, address="code-exec").erase(Erasure(user="ann"))

    result = await run
    assert variables_lost(result)
    assert result.status != RUN_STATUS_TIME_LIMIT


async def test_a_turn_that_is_gone_leaves_no_sandbox_and_no_record(start):
    replica = await start()

    with pytest.raises(LeaseLostError):
        await replica.sandbox(lease=Lease(turn_id="erased", token=1)).python("1")

    assert not launchers()
    assert not await replica.runtime.database.read(lambda connection: claims.holders_for(connection, "ann"))


def crash_while_busy():
    """Gives the processes that were under it."""
    with subprocess.Popen([sys.executable, "-c", BUSY_UNTIL_KILLED], stdout=subprocess.PIPE) as replica:
        assert replica.stdout.readline() == b"busy\n"
        family = psutil.Process(replica.pid).children(recursive=True)
        replica.kill()
    return family


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.slow
def test_a_crash_leaves_no_process_behind(bubblewrap):
    family = crash_while_busy()

    assert family
    eventually(lambda: all(map(has_ended, family)))


@pytest.mark.slow
async def test_containers_stop_with_a_crash_and_the_next_replica_removes_them(docker, docker_host, start):
    with closing(DockerClient(docker_host)) as engine:

        def states():
            return {each["Id"]: each["State"] for each in engine.api.containers(all=True, filters={"label": LABEL})}

        await asyncio.to_thread(crash_while_busy)
        await until(lambda: list(states().values()) == ["exited"])
        (leftover,) = states()

        replica = await start()
        await replica.sandbox().python("1")
        assert leftover not in states()
        await replica.stop()
        assert not states()


@pytest.mark.slow
async def test_a_missing_image_is_named_with_the_command_that_builds_it(docker, start):
    result = await (await start(sandbox_image="absent")).sandbox().python("1")

    assert result.status == RUN_STATUS_UNAVAILABLE
    assert "docker build -t absent" in transcript(result)
