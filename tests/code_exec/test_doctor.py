import pytest
import typer
from typer.testing import CliRunner

from kibitz.cli.checkup import checks
from kibitz.cli.checkup.findings import examine
from kibitz.cli.doctor import doctor
from kibitz.shared.settings import Settings
from scripts import servers
from tests.support.model_server import Error, ModelServer


async def found(check, **settings):
    return " ".join(await examine(check, Settings(**settings)))


async def test_the_model_is_asked():
    with ModelServer() as server:
        server.script("OK", Error(401))
        working, refused = [await examine(checks.model, server.settings()) for _ in range(2)]

    assert working.level == "ok"
    assert refused.level == "error"
    assert "Check OPENAI_API_KEY" in refused.text
    assert (await found(checks.model)).startswith("off Only catalog agents reply. Set OPENAI_API_KEY")


async def test_the_bus_must_answer_and_have_jetstream(nats_url, tmp_path):
    port = servers.free_port()
    plain = [servers.program("nats-server"), "-a", "127.0.0.1", "-p", str(port), "--user", "ann", "--pass", "hush"]
    with servers.running(plain, tmp_path / "log", lambda: servers.is_listening(port)):
        assert "Start it with -js" in await found(checks.bus, nats_url=f"nats://ann:hush@127.0.0.1:{port}")
        refused = await found(checks.bus, nats_url=f"nats://ann:wrong@127.0.0.1:{port}")
    stopped = await found(checks.bus, nats_url=f"nats://ann:hush@127.0.0.1:{port}")

    assert await found(checks.bus, nats_url=nats_url) == "ok NATS, with JetStream."
    assert "Authorization" in refused
    assert stopped.startswith("error NATS cannot be used")
    assert "hush" not in stopped


async def test_the_database_is_read_and_not_made(storage):
    assert (await found(checks.database, **storage)).startswith("ok")
    assert not storage["data_dir"].exists()


async def test_a_missing_or_damaged_database_is_named(postgres_url, tmp_path):
    (tmp_path / "kibitz.db").write_text("This is no database. " * 100)

    missing = await found(checks.database, database_url=f"{postgres_url}_absent")

    assert missing.startswith("error")
    assert "KIBITZ_DATABASE_URL" in missing
    assert (await found(checks.database, data_dir=tmp_path)).startswith("error The database cannot be read")
    assert "Set KIBITZ_DATA_DIR" in await found(checks.data_folder, data_dir=tmp_path / "kibitz.db" / "data")


async def test_the_sandbox_is_tried(backend):
    assert await found(checks.sandbox) == f"ok {backend} runs code. It has numpy, pandas and matplotlib."


async def test_a_missing_sandbox_is_an_error_only_if_it_was_asked_for(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))

    assert (await found(checks.sandbox)).startswith("off Agents cannot run code. bwrap is not installed")
    assert (await found(checks.sandbox, sandbox="bubblewrap")).startswith("error")


@pytest.mark.parametrize(("is_broken", "exit_code"), [(False, 0), (True, 1)])
@pytest.mark.slow
def test_the_command_reports_every_check_and_fails_on_an_error(tmp_path, monkeypatch, is_broken, exit_code):
    monkeypatch.setenv("KIBITZ_SANDBOX", "off")
    if is_broken:
        monkeypatch.setenv("KIBITZ_ENCODER", str(tmp_path))
    app = typer.Typer()
    app.command()(doctor)

    result = CliRunner().invoke(app)

    levels = {line.split()[1]: line.split()[0] for line in result.stdout.splitlines()}
    assert result.exit_code == exit_code
    assert list(levels) == list(checks.CHECKS)
    assert (levels["encoder"], levels["sandbox"]) == ("error" if is_broken else "ok", "off")
