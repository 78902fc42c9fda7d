"""Each piece of code is bounded by itself, so that even a broken limit could not hurt the machine."""

import os
import socket
import sys
from pathlib import Path

import psutil
import pytest

from kibitz.contracts.v1 import code_exec_pb2 as contract
from kibitz.tag_interpreter.clients.sandbox import transcript
from tests.code_exec.conftest import variables_lost

SPIN = "import time\nend = time.time() + 60\nwhile time.time() < end: pass"
SLEEPERS = "import os, time\nfor _ in range(60):\n    if not os.fork():\n        time.sleep(60); os._exit(0)"
THREADS = "import threading, time\nfor _ in range(60): threading.Thread(target=time.sleep, args=[60]).start()"
HOGS = """
import os, subprocess, sys
hog = "import time; held = b'x' * 100 * 2**20; time.sleep(20)"
hogs = [subprocess.Popen([sys.executable, "-c", hog]) for _ in range(4)]
assert not os.wait()[1]
"""
SHARED_HOG = (
    "import mmap, time\nheld = mmap.mmap(-1, 2**29)\nfor _ in range(512): held.write(bytes(2**20))\ntime.sleep(20)"
)
FILL = "with open('big', 'wb') as file:\n    for _ in range(64): file.write(bytes(2**20))"


async def assert_stopped(sandbox, run, code, status, notice, keeps_variables):
    await sandbox.python("kept = True")

    result = await run(code)
    after = await sandbox.python("print(6 * 7, 'kept' in globals())")

    assert contract.RunStatus.Name(result.status) == f"RUN_STATUS_{status}", transcript(result)
    assert notice in result.notices[0]
    assert variables_lost(result) != keeps_variables
    assert (after.status, after.output) == (contract.RUN_STATUS_OK, f"42 {keeps_variables}\n")
    return result


@pytest.mark.slow
async def test_an_endless_loop_is_stopped(backend, start):
    sandbox = (await start(sandbox_seconds=0.5)).sandbox()

    result = await assert_stopped(sandbox, sandbox.python, f"print('so far')\n{SPIN}", "TIME_LIMIT", "0.5 s", True)
    await assert_stopped(sandbox, sandbox.shell, "sleep 60", "TIME_LIMIT", "0.5 s", True)

    assert result.output.startswith("so far\n")


@pytest.mark.slow
async def test_a_loop_that_ignores_the_alarm_is_killed(backend, start):
    sandbox = (await start(sandbox_seconds=0.5)).sandbox()
    deaf = "import signal, time; signal.signal(signal.SIGALRM, signal.SIG_IGN); time.sleep(60)"

    await assert_stopped(sandbox, sandbox.python, deaf, "TIME_LIMIT", "0.5 s", False)


@pytest.mark.slow
async def test_memory_hogs_are_stopped(backend, start):
    sandbox = (await start(sandbox_memory_mb=200)).sandbox()
    hogs = {
        "held = bytearray(2**29)": True,
        "held = []\nfor _ in range(512): held.append(b'x' * 2**20)": False,
        HOGS: False,
        SHARED_HOG: False,
    }
    for code, keeps_variables in hogs.items():
        await assert_stopped(sandbox, sandbox.python, code, "MEMORY_LIMIT", "200 MiB", keeps_variables)


async def test_too_many_processes_are_stopped_and_none_outlives_its_run(sandbox):
    await assert_stopped(sandbox, sandbox.python, SLEEPERS, "PROCESS_LIMIT", "32 processes", True)
    in_a_shell = "sh -c 'n=0; while [ $n -lt 60 ]; do sleep 60 & n=$((n+1)); done'"
    await assert_stopped(sandbox, sandbox.shell, in_a_shell, "PROCESS_LIMIT", "32 processes", True)

    left = await sandbox.python("import os; sorted(name for name in os.listdir('/proc') if name.isdigit())[2:]")
    assert left.output == "[]"
    await assert_stopped(sandbox, sandbox.python, THREADS, "PROCESS_LIMIT", "32 processes", True)


async def test_endless_output_is_stopped_and_long_output_is_shortened(sandbox):
    flood = "for _ in range(50_000): print('y' * 1000)"
    stopped = await assert_stopped(sandbox, sandbox.python, flood, "OUTPUT_LIMIT", "1 MiB", False)
    long = await sandbox.python("print('start' + '.' * 500_000 + 'end')")

    assert len(stopped.output) < 20_100
    assert long.status == contract.RUN_STATUS_OK
    assert [line.strip(".") for line in long.output.splitlines()] == ["start", "[480,009 characters left out]", "end"]


async def test_a_full_disk_is_reported_and_can_be_cleared(backend, start):
    sandbox = (await start(sandbox_disk_mb=4)).sandbox()

    await assert_stopped(sandbox, sandbox.python, FILL, "DISK_LIMIT", "4 MiB", True)
    assert (await sandbox.shell("rm big; echo room > small")).status == contract.RUN_STATUS_OK
    await assert_stopped(sandbox, sandbox.shell, "head -c 64M /dev/zero > /tmp/big", "DISK_LIMIT", "4 MiB", True)
    assert (await sandbox.shell("head -c 64M /dev/zero > /dev/shm/big")).status != contract.RUN_STATUS_OK
    for folder in ("", "/dev", "/usr/lib", Path(os.__file__).parent):
        assert (await sandbox.shell(f"echo > {folder}/new")).status != contract.RUN_STATUS_OK, folder


async def test_nothing_of_the_host_is_in_reach(backend, start, tmp_path, monkeypatch):
    monkeypatch.setenv("HOST_ONLY", "host-only-value")
    host_file = tmp_path / "host.txt"
    host_file.write_text("host-only-value")
    replica = await start()
    sandbox = replica.sandbox()
    hidden = [host_file, replica.runtime.settings.data_dir, Path.cwd(), __file__, Path(sys.prefix, "pyvenv.cfg")]

    read = await sandbox.python(f"open({str(host_file)!r}).read()")
    seen = await sandbox.python(f"import os; [path for path in {list(map(str, hidden))} if os.path.exists(path)]")
    environment = await sandbox.shell("env; cat /proc/[0-9]*/environ")
    with socket.create_server(("127.0.0.1", 0)) as server:
        connected = await sandbox.python(f"import socket; socket.create_connection({server.getsockname()}, 5)")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()

    assert "FileNotFoundError" in read.output
    assert seen.output == "[]"
    assert "LANG=" in environment.output
    assert "host-only-value" not in environment.output
    assert "ConnectionRefusedError" in connected.output
    assert (await sandbox.python("[name for _, name in socket.if_nameindex() if name.startswith('e')]")).output == "[]"


async def test_code_has_no_privilege(sandbox):
    status = (await sandbox.shell("cat /proc/self/status")).output

    for line in ("Uid:\t65534\t65534", "CapEff:\t0000000000000000", "NoNewPrivs:\t1", "Seccomp:\t2"):
        assert line in status


async def test_under_bubblewrap_code_is_not_root_on_the_host_either(bubblewrap, start):
    sandbox = (await start()).sandbox()

    hidden_memory = await sandbox.python("import os; os.memfd_create('unseen')")

    launchers = [child for child in psutil.Process().children() if child.name() == "bwrap"]
    guests = [guest for each in launchers for guest in each.children(recursive=True) if "python" in guest.name()]
    assert guests
    assert all(0 not in guest.uids() for guest in guests)
    assert "PermissionError" in hidden_memory.output
