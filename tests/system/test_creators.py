"""Creator commands, across real processes."""

import asyncio
import os
import re
import socket
import subprocess

import httpx2
import pytest

from kibitz.cli.services import SERVICES, running
from kibitz.contracts.v1.agent_pb2 import AgentRef
from kibitz.contracts.v1.knowledge_pb2 import ConsultRequest
from kibitz.retrieval.knowledge.service import KnowledgeService
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.runtime import Host
from kibitz.shared.platform.settings import Settings
from scripts import servers
from tests.support.commanding import Commander
from tests.support.deployment import KIBITZ, eventually

pytestmark = pytest.mark.slow

PARKING = "The car park closes at nine."


@pytest.fixture
def manifest(tmp_path):
    path = tmp_path / "desk.yaml"
    path.write_text("prompt: Be kind.\nmemory: false")
    return path


def test_in_the_terminal_with_the_page_beside_it_on_another_port_than_a_busy_one(manifest, tmp_path):
    (document := tmp_path / "car park.txt").write_text(PARKING)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with (
        socket.create_server(("127.0.0.1", 0)) as busy,
        subprocess.Popen([KIBITZ, "chat", manifest, "--port", str(busy.getsockname()[1])], text=True, **pipes) as chat,
    ):
        try:
            address = re.fullmatch(r"The web page is at (\S+) \(port \d+ is not free\)\n", chat.stderr.readline())[1]
            assert "<html" in httpx2.get(address, trust_env=False, timeout=60).text
            print("/learn Dogs are welcome.\n/learn no such.pdf\n/learn", file=chat.stdin)
            print(f"/learn '{document}'\n--debug When does the car park close?\n/restart", file=chat.stdin, flush=True)
            assert chat.wait(120) == 0
        finally:
            chat.kill()
        transcript = chat.stdout.read()
    assert "web page" not in transcript
    assert "Cannot read no such.pdf" in transcript
    assert "1. Dogs are welcome. (text)" in transcript
    assert re.search(rf"{PARKING}.*Tokens.* ms ", transcript, re.DOTALL)


async def test_on_nats_the_files_may_be_with_another_process_and_restart_ends_only_its_own(
    manifest, tmp_path, nats_url, new_database
):
    settings = Settings(nats_url=nats_url, database_url=new_database(), sandbox="off")
    environment = os.environ | {
        "KIBITZ_NATS_URL": nats_url,
        "KIBITZ_DATABASE_URL": settings.database_url,
        "KIBITZ_RELOAD_SECONDS": "3600",
        "KIBITZ_CREATORS": "boss",
    }
    log, port = tmp_path / "http.log", servers.free_port()
    async with Host.open(settings) as host, running(host, SERVICES), Runtime("test", host) as runtime:
        bot = Commander(runtime, "desk", manifest)
        with servers.running(
            [KIBITZ, "run", "http", manifest, "--port", str(port)], log, environment=environment
        ) as holder:
            await asyncio.to_thread(eventually, lambda: "Ready: " in log.read_text())
            await bot.run("/learn", {"parking.txt": PARKING})
            manifest.write_text("title: Anew\nprompt: Be brief.")
            assert "is reloaded" in await bot.run("/reload")
            assert (await bot.in_service()).title == "Anew"

            turn = {"agent": "desk", "user": "boss", "conversation": "chat", "text": "/restart"}
            async with httpx2.AsyncClient(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as http:

                async def say(user, text):
                    return (await http.post("/v1/turns", json=turn | {"user": user, "text": text})).json()["text"]

                await say("boss", "/learn The gate code is 4711.")
                assert (await say("ann", "What is the gate code?")).startswith("The gate code is 4711. [1]")
                assert (await http.delete("/v1/users/boss")).is_success
                assert "4711" not in (await http.get("/v1/users/ann/export")).raise_for_status().text
                assert "4711" not in await say("ann", "What is the gate code?")
                assert (await http.post("/v1/turns", json=turn)).status_code == 200
            assert await asyncio.to_thread(holder.wait, 120) == 0

        # A replica that has never seen the agent finds the document too.
        async with Host.open(settings) as other, Runtime("retrieval", other) as replica:
            asked = ConsultRequest(agent=AgentRef(name="desk"), queries=["When does the car park close?"])
            (found,) = (await KnowledgeService(replica).consult(asked)).results
            assert [each.text for each in found.passages] == [PARKING]
        assert PARKING in (await bot.say("When does the car park close?")).outcome.text
