import asyncio

import psutil
import pytest

from tests.support.plugin_host import eventually

UNRULY = """
    import os, pathlib, time
    from kibitz.shared.plugins import Context, tool

    @tool
    def pid() -> int:
        print("Printing is harmless." * 50_000)
        return os.getpid()

    @tool
    def hang():
        while True:
            time.sleep(1)

    @tool
    def crash():
        os._exit(3)

    @tool
    def flood():
        return "x" * 50_000_000

    @tool
    def flood_the_pipe():
        while True:
            os.write(4, b"x" * 2**20)

    @tool
    def fail():
        raise KeyError(os.environ["NAMED"])

    @tool
    def variables():
        return [os.environ.get(name) for name in ("NAMED", "UNNAMED")]

    @tool
    def wait_for(path: pathlib.Path):
        path.with_suffix(".waiting").touch()
        while not path.exists():
            time.sleep(0.02)
        return "waited"
"""


@pytest.fixture
def unruly(workshop, monkeypatch):
    monkeypatch.setenv("NAMED", "hush-hush")
    monkeypatch.setenv("UNNAMED", "not for plugins")
    workshop.write("unruly.py", UNRULY)
    return {"plugins": "unruly.py", "secrets": "NAMED"}


async def test_a_plugin_gets_only_its_secrets_and_cannot_show_them(workshop, unruly, caplog):
    await workshop.agent(**unruly)
    assert (await workshop.call("variables")).text == '["[secret]",null]'
    assert (await workshop.call("fail")).text == "KeyError: '[secret]'"
    assert "in fail" in caplog.text
    assert "hush" not in caplog.text


async def test_a_hang_ends_its_process_and_costs_one_call(workshop, unruly):
    await workshop.agent(**unruly)
    first = int((await workshop.call("pid")).text)
    await workshop.agent(**unruly, tool_seconds=0.2)
    assert (await workshop.call("hang")).text == "The tool took longer than 0.2 s."
    assert not psutil.pid_exists(first)
    await workshop.agent(**unruly)
    assert int((await workshop.call("pid")).text) != first


@pytest.mark.slow
async def test_a_crash_or_a_flood_spares_a_call_that_is_under_way(workshop, unruly):
    await workshop.agent(**unruly, tool_seconds=200)
    signal = workshop.folder / "go"
    waiting = asyncio.create_task(workshop.call("wait_for", {"path": str(signal)}))
    await eventually(signal.with_suffix(".waiting").exists)
    assert "crashed" in (await workshop.call("crash")).text
    assert (await workshop.call("flood")).text.endswith("[Cut after 50,000 characters.]")
    assert "too large" in (await workshop.call("flood_the_pipe")).text
    signal.touch()
    assert (await waiting).text == "waited"


async def test_a_plugin_that_cannot_start_costs_only_its_tools(workshop, unruly):
    workshop.write("broken.py", "import not_installed_anywhere")
    await workshop.agent(**unruly | {"plugins": ["broken.py", "unruly.py"]})
    result = await workshop.say("Hello")
    assert "pid" in workshop.asked.tool_names
    assert result.notices == ["“broken” did not start. ModuleNotFoundError: No module named 'not_installed_anywhere'"]


async def test_a_worker_starts_when_needed_and_stops_when_idle(workshop, unruly, monkeypatch):
    monkeypatch.setattr("kibitz.plugin_host.service.SWEEP_SECONDS", 0.05)
    before = set(psutil.Process().children())
    await workshop.agent(**unruly)
    assert set(psutil.Process().children()) <= before
    worker = int((await workshop.call("pid")).text)
    workshop.seconds_skipped = 3601
    await eventually(lambda: not psutil.pid_exists(worker))
    assert int((await workshop.call("pid")).text) != worker


LISTENER = """
    from kibitz.shared.plugins import on

    @on("message")
    def hear(context: Context):
        pathlib.Path(context.text).touch()
"""


async def test_a_busy_listener_holds_up_no_reply_and_hears_afterwards(workshop, monkeypatch):
    monkeypatch.setattr("kibitz.plugin_host.events.dispatcher.REPLY_WAITS_SECONDS", 0.05)
    workshop.write("busy.py", UNRULY + LISTENER)
    await workshop.agent(plugins="busy.py", tool_seconds=200)
    signal, heard = workshop.folder / "go", workshop.folder / "heard"
    waiting = asyncio.create_task(workshop.call("wait_for", {"path": str(signal)}))
    await eventually(signal.with_suffix(".waiting").exists)
    assert (await workshop.say(str(heard), user="bob")).text == "Done."
    signal.touch()
    assert (await waiting).text == "waited"
    await eventually(heard.exists)
