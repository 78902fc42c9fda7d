import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from kibitz.code_exec.backends import launch
from kibitz.code_exec.limits import SandboxLimits
from kibitz.code_exec.probe import probe
from kibitz.contracts.v1.code_exec_pb2 import RUN_STATUS_UNAVAILABLE
from kibitz.contracts.v1.turn_pb2 import TurnContext
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.errors import UnavailableError
from kibitz.shared.platform.runtime import Host
from kibitz.shared.platform.settings import Settings
from kibitz.tag_interpreter.clients.sandbox import SandboxClient, transcript


@pytest.mark.parametrize(
    ("backend_name", "advice"),
    [("off", "KIBITZ_SANDBOX is off"), ("bubblewrap", "install bubblewrap"), ("docker", "Check that Docker runs")],
)
async def test_with_no_back_end_nothing_runs(start, tmp_path, monkeypatch, backend_name, advice):
    monkeypatch.setenv("PATH", str(tmp_path))
    sandbox = (await start(sandbox=backend_name)).sandbox()

    result = await sandbox.python(f"open({str(tmp_path / 'ran')!r}, 'w')")

    assert result.status == RUN_STATUS_UNAVAILABLE
    assert advice in transcript(result)
    assert not (tmp_path / "ran").exists()


async def test_a_bubblewrap_that_fails_is_quoted_and_tried_again_later(bubblewrap, start, tmp_path, monkeypatch):
    stand_in = tmp_path / "bwrap"
    stand_in.write_text("#!/bin/sh\necho 'bwrap: No permissions to create a namespace' >&2; exit 1")
    stand_in.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    sandbox = (await start()).sandbox()

    first = await sandbox.python("1")
    stand_in.write_text("#!/bin/sh\necho 'bwrap: Unknown option' >&2; exit 1")
    second = await sandbox.python("1")

    assert first.status == RUN_STATUS_UNAVAILABLE
    assert "No permissions to create a namespace. It needs bubblewrap" in transcript(first)
    assert "Unknown option" in transcript(second)


async def test_a_data_folder_that_code_could_read_is_refused(bubblewrap):
    with pytest.raises(UnavailableError, match="which sandboxes can read"):
        await probe(Settings(data_dir=Path(sysconfig.get_path("purelib"), "data")))


def test_the_guest_refuses_to_run_bare():
    rlimits = launch.python_arguments(SandboxLimits(1, 2**30, 2**20))[2]
    guest = "from kibitz.code_exec.guest.supervisor import main; main()"

    ended = subprocess.run([sys.executable, "-c", guest, rlimits], input="", capture_output=True, text=True)

    assert (ended.returncode, ended.stderr) == (1, "This is no sandbox.\n")


async def test_a_missing_service_costs_only_the_run():
    async with Host.open(Settings()) as host, Runtime("test", host) as runtime:
        result = await SandboxClient(runtime, TurnContext()).python("1")

    assert (result.status, transcript(result)) == (RUN_STATUS_UNAVAILABLE, "[The code-exec service is not running.]")
