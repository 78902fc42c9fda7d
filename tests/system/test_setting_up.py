"""The ways of getting Kibitz to run that the README gives."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import httpx2
import psutil
import pytest

from scripts import servers

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]

CHECKOUT = Path(__file__).parents[2]
UV = Path(sys.executable).with_name("uv")


def test_the_wheel_holds_all_that_the_demo_needs(tmp_path):
    subprocess.run([UV, "build", "--quiet", "--wheel", "--out-dir", tmp_path, CHECKOUT], check=True)
    subprocess.run([UV, "venv", "--quiet", "--python", sys.executable, tmp_path / "env"], check=True)
    install = [UV, "pip", "install", "--quiet", "--python", tmp_path / "env", "-c", CHECKOUT / "constraints.txt"]
    subprocess.run([*install, *tmp_path.glob("*.whl")], check=True)

    chat = subprocess.run([tmp_path / "env/bin/kibitz", "chat"], input="pizza\n", capture_output=True, text=True)
    assert chat.returncode == 0, chat.stderr
    assert "  1. " in chat.stdout


@pytest.mark.usefixtures("module_nats_url", "postgres_url")
def test_up_runs_a_process_for_each_service_and_ctrl_c_stops_them_all(tmp_path, agents):
    port, log = servers.free_port(), tmp_path / "up.log"
    command = [sys.executable, "-m", "scripts.up", agents, "--port", str(port), "--folder", tmp_path]
    environment = os.environ | {"PYTHONPATH": str(CHECKOUT)}
    with servers.running(command, log, lambda: "Ready on" in log.read_text(), environment) as up:
        turn = {"agent": "eateries", "user": "ann", "conversation": "chat", "text": "Italian in Oakford"}
        answer = httpx2.post(f"http://127.0.0.1:{port}/v1/turns", json=turn, timeout=120, trust_env=False)
        assert answer.json()["action"] == "recommend"

        started = psutil.Process(up.pid).children(recursive=True)
        up.send_signal(signal.SIGINT)
        assert up.wait(120) == 0
        assert psutil.wait_procs(started, timeout=30)[1] == []
