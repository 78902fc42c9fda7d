"""The command, as a person types it."""

import contextlib
import os
import pty
import signal
import subprocess

import pytest

from tests.support.deployment import KIBITZ, eventually
from tests.support.model_server import STALL, Reply


def kibitz(*arguments, typed="", **environment):
    command = [KIBITZ, *arguments]
    return subprocess.run(command, input=typed, capture_output=True, text=True, env=os.environ | environment)


def test_piped_input_is_one_message_a_line(agents):
    typed = f"Italian in Oakford\n\n/state\n/nonsense\n{'a' * 40_000}\n/reset\n/state\n/quit\nnever read\n"
    done = kibitz("chat", agents / "eateries.yaml", typed=typed)
    assert done.returncode == 0, done.stderr
    greeting, offer, state, unknown, oversized, _, afresh, _ = done.stdout.split("\n> ")
    assert "OPENAI_API_KEY" in greeting
    assert "  1. " in offer
    assert "cuisine: italian" in state
    assert "no command /nonsense" in unknown
    assert "The limit is 32,000" in oversized
    assert "Nothing yet" in afresh


def test_in_a_terminal_ctrl_c_stops_the_reply_and_ctrl_d_leaves(agents, model_server):
    model_server.script(Reply("Once upon a time", STALL), "Still here.")
    ours, theirs = pty.openpty()
    os.set_blocking(ours, False)
    environment = os.environ | model_server.environment | {"TERM": "xterm"}
    screen = bytearray()

    def shows(text):
        with contextlib.suppress(BlockingIOError):
            screen.extend(os.read(ours, 65536))
        return text.encode() in screen

    command = [KIBITZ, "chat", agents / "plain.yaml"]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment) as chat:
        try:
            for awaited, keys in [
                ("›", b"Tell a story\r"),
                ("Once upon a time", None),
                ("›", b"Hello?\r"),
                ("Still here.", b""),
            ]:
                eventually(lambda awaited=awaited: shows(awaited))
                del screen[: screen.index(awaited.encode())]
                if keys is None:
                    chat.send_signal(signal.SIGINT)
                else:
                    os.write(ours, keys)
            eventually(lambda: shows("›"))
            os.write(ours, b"\x04")
            eventually(lambda: shows("") and chat.poll() is not None)
        finally:
            chat.kill()
            os.close(ours)
            os.close(theirs)
    assert chat.returncode == 0
    assert model_server.requests[0].abandoned.wait(30)


@pytest.mark.parametrize(
    ("arguments", "environment", "cause"),
    [
        (["chat", "missing.yaml"], {}, "missing.yaml"),
        (["serve"], {"KIBITZ_MODEL_TIMEOUT": "soon"}, "KIBITZ_MODEL_TIMEOUT"),
        (["serve"], {"KIBITZ_HOST": "0.0.0.0"}, "KIBITZ_API_KEYS"),
        (["run", "state"], {}, "KIBITZ_NATS_URL"),
        (["run", "stat"], {}, "There are: state"),
    ],
)
def test_a_mistake_gets_one_line_that_names_the_cause(arguments, environment, cause):
    done = kibitz(*arguments, **environment)
    assert done.returncode == 1
    assert cause in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr
