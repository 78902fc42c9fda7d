"""Manifests of one name, and commands that run beside a server."""

import shutil
import subprocess
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from kibitz.cli import registration
from kibitz.cli.backup.transfers import export_file, import_file
from kibitz.cli.environment import DEMO
from kibitz.cli.interactive import settings_for_chat, start_draft
from kibitz.cli.registration import OtherAgentError, marked_as_served
from kibitz.cli.services import running
from kibitz.cli.sources import AgentSource
from kibitz.contracts.v1.registry_pb2 import HeartbeatRequest
from kibitz.contracts.v1.registry_rpc import RegistryClient
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.gateway.publisher import Publisher
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.agents.turns.submission import private_message
from kibitz.shared.platform.errors import InvalidInputError
from kibitz.shared.platform.runtime import Host
from kibitz.shared.platform.settings import Settings
from tests.support.commanding import Commander
from tests.support.deployment import KIBITZ, Deployment


def manifest(folder, title="", name="stock"):
    Path(folder).mkdir(exist_ok=True)
    (path := Path(folder, f"{name}.yaml").absolute()).write_text(f"title: {title or folder}\nprompt: Be brief.\n")
    return path


@asynccontextmanager
async def process(settings=None):
    async with Host.open(settings or Settings()) as host, running(host, ["state"]), Runtime("test", host) as runtime:
        yield runtime


async def answering(runtime):
    turn = await runtime.client(StateClient).submit(private_message("stock", "ann", "chat", "hi"))
    return (await runtime.agents.get(turn.agent)).title


async def test_a_second_manifest_is_refused_until_it_takes_over(storage):
    async with process(Settings(**storage)) as runtime:
        first = AgentSource(manifest("shop"))
        await first.start(runtime)
        with pytest.raises(OtherAgentError, match=r"comes from .*shop/stock.yaml.*--take-over"):
            await AgentSource(manifest("draft")).start(runtime)
        assert await answering(runtime) == "shop"

        await AgentSource(manifest("draft")).publish(runtime, take_over=True)
        manifest("shop", "edited")
        with pytest.raises(OtherAgentError):
            await first.reload(runtime)
        assert await answering(runtime) == "draft"


async def test_a_moved_folder_keeps_its_agent_even_after_a_crash():
    async with process() as runtime:
        await AgentSource(manifest("shop")).start(runtime)
        await runtime.client(RegistryClient).heartbeat(HeartbeatRequest(agents=["stock"], seconds=0.3))
        shutil.move("shop", "moved")
        await AgentSource(manifest("moved")).start(runtime)
        assert await answering(runtime) == "moved"


async def test_a_server_on_another_machine_keeps_its_agent(monkeypatch):
    monkeypatch.setattr(registration, "HEARTBEAT_SECONDS", 2)
    async with process() as runtime:
        await AgentSource(manifest("shop")).start(runtime)
        shutil.rmtree("shop")
        async with marked_as_served(runtime, ["stock"]):
            with pytest.raises(OtherAgentError):
                await AgentSource(manifest("draft")).start(runtime)


async def test_a_link_may_lead_to_each_new_release():
    def deploy(release):
        Path("current").unlink(missing_ok=True)
        Path("current").symlink_to(manifest(release).parent)

    async with process() as runtime:
        for release in ("one", "two"):
            deploy(release)
            await AgentSource(Path("current/stock.yaml")).start(runtime)
        assert await answering(runtime) == "two"


async def test_the_demo_is_the_same_agent_in_another_installation(monkeypatch):
    async with process() as runtime:
        for installation in ("old", "new"):
            monkeypatch.setattr(registration, "DEMOS", [manifest(installation, name=DEMO.stem)])
            ref = await AgentSource(registration.DEMOS[0]).start(runtime)
        assert (await runtime.agents.get(ref)).title == "new"


async def test_a_restored_backup_serves_a_copy_of_the_project():
    async with process() as runtime:
        await AgentSource(manifest("shop")).start(runtime)
        async with marked_as_served(runtime, ["stock"]):
            await export_file(Settings(), Path("backup"))
    await import_file(restored := Settings(data_dir="restored"), Path("backup"))
    async with process(restored) as runtime:
        await AgentSource(manifest("copy")).start(runtime)
        assert await answering(runtime) == "copy"


@pytest.mark.parametrize("held", [["stock"], []])
async def test_beside_a_server_a_chat_has_its_own_version(storage, held):
    async with process(Settings(**storage)) as server, process(Settings(**storage)) as chat:
        await AgentSource(manifest("shop")).start(server)
        await server.client(RegistryClient).heartbeat(HeartbeatRequest(agents=held, seconds=60))
        draft = await start_draft(AgentSource(manifest("shop", "edited")), chat)
        with pytest.raises(InvalidInputError, match="Do it on the server"):
            await Publisher(chat).revise(await chat.agents.get(draft), lambda old: old)
        with pytest.raises(InvalidInputError, match="Do it on the server"):
            await Commander(chat, "stock", None).run("/learn We close at six.")
        assert (await answering(server), await answering(chat)) == ("shop", "edited")


async def test_the_chat_of_a_namesake_keeps_one_folder_of_its_own():
    async def folder(path):
        return (await settings_for_chat(Settings(), [AgentSource(path)]))[0].data_dir

    async with process() as runtime:
        await AgentSource(manifest("shop")).start(runtime)
    folders = [await folder(manifest(name)) for name in ("shop", "draft", "other")]
    assert folders[0] == Settings().data_dir
    assert len(set(folders)) == 3
    assert await folder(manifest("draft", "edited")) == folders[1]


@pytest.mark.slow
def test_no_command_changes_what_a_server_serves(tmp_path):
    live, other = manifest("shop"), manifest("draft")
    with Deployment(tmp_path, [live], {"KIBITZ_RELOAD_SECONDS": "1000"}) as server:
        manifest("shop", "edited")
        for arguments, shown in [
            (["chat", other], "keeps its data in"),
            (["chat", live], "edited"),
            (["sleep", "--dry-run", live], "dry run"),
            (["sleep", "--dry-run", other], "--take-over"),
            (["serve", other, "--port", "0"], "--take-over"),
        ]:
            environment = server.environment
            done = subprocess.run([KIBITZ, *arguments], input="", capture_output=True, text=True, env=environment)
            assert shown in done.stdout + done.stderr
            assert [agent["title"] for agent in server.http.get("/v1/agents").json()["agents"]] == ["shop"]
