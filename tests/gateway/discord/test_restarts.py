"""Real processes, killed or told to restart in the middle of a reply."""

import asyncio
import os
import signal
import threading
from pathlib import Path

import pytest

from kibitz.cli.embedded import embedded
from scripts.servers import running
from tests.support.deployment import KIBITZ, Deployment, eventually
from tests.support.discord_server import CHANNELS, OWNER, DiscordServer
from tests.support.model_server import STALL, ModelServer, Reply
from tests.support.waiting import until

pytestmark = pytest.mark.slow

PIRATE = Path(__file__).parent / "agents/pirate.yaml"
ANN, BOB = 601, 602
CHANNEL, QUIET_CHANNEL = CHANNELS[:2]
OPENING = "Yo ho. " * 320


def test_serve_killed_in_the_middle_of_a_reply_finishes_it_and_catches_up(tmp_path):
    with ModelServer("Aye") as model, DiscordServer() as discord:
        environment = model.environment | discord.environment
        environment |= {"KIBITZ_LEASE_SECONDS": "2", "KIBITZ_CREATORS": str(OWNER)}
        with Deployment(tmp_path, [PIRATE], environment) as kibitz:
            eventually(lambda: "Connected to Discord" in kibitz.log("serve"))
            model.script(Reply(OPENING, STALL))
            discord.say(CHANNEL, ANN, "sing")
            first, _second = eventually(lambda: len(discord.said_in(CHANNEL)) == 2 and discord.said_in(CHANNEL))
            kibitz.kill("serve")

            discord.say(QUIET_CHANNEL, BOB, "anyone there?")
            kibitz.start("serve")
            eventually(lambda: discord.texts_in(CHANNEL) == discord.texts_in(QUIET_CHANNEL) == ["Aye"])
            assert discord.said_in(CHANNEL)[0]["id"] == first["id"]

            model.script(Reply("Hold ", gate := threading.Event(), "fast"))
            discord.say(ANN, ANN, "hello")
            eventually(lambda: discord.said_in(ANN))
            discord.say(QUIET_CHANNEL, OWNER, "/restart")
            eventually(lambda: "Finishing the replies" in kibitz.log("serve"))
            gate.set()
            assert kibitz.processes["serve"].wait(60) == 0
            assert discord.texts_in(ANN) == ["Hold fast"]


async def test_a_gateway_killed_between_sending_and_noting_is_taken_over_after_the_nonce_has_lapsed(
    tmp_path, nats_url, new_database
):
    shared = {"nats_url": nats_url, "database_url": new_database(), "data_dir": tmp_path, "lease_seconds": 2}
    with ModelServer("Aye") as model, DiscordServer() as discord:
        environment = os.environ | discord.environment | {f"KIBITZ_{key.upper()}": str(shared[key]) for key in shared}

        def gateway(name):
            return running([KIBITZ, "run", "discord"], tmp_path / f"{name}.log", environment=environment)

        async def kill_before_it_hears_back(request, handler):
            response = await handler(request)
            if discord.writes:
                discord.intercept = None
                doomed.send_signal(signal.SIGKILL)
            return response

        async with embedded(model.settings(**shared), [PIRATE]):
            model.script(Reply("Half ", gate := threading.Event(), "and half"))
            with gateway("doomed") as doomed:
                await until(lambda: discord.sessions and len(discord.sessions[0].events) > 1)
                discord.intercept = kill_before_it_hears_back
                discord.say(ANN, ANN, "hello")
                await asyncio.to_thread(doomed.wait, 90)
            assert discord.texts_in(ANN) == ["Half …"]

            gate.set()
            discord.nonces.clear()
            with gateway("next"):
                await until(lambda: "Half and half" in discord.texts_in(ANN))
                assert (discord.texts_in(ANN), len(model.requests)) == (["Half and half"], 1)
