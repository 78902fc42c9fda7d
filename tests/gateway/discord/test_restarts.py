"""Real processes, killed or told to restart in the middle of a reply."""

import asyncio
import json
import os
import re
import signal
import threading
from pathlib import Path

import pytest

from kibitz.cli.embedded import embedded
from kibitz.contracts.v1.handoff_pb2 import ListHandoffsRequest, StaffReply
from kibitz.contracts.v1.handoff_rpc import HandoffClient
from kibitz.state.tables import outbox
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


async def test_a_notice_and_a_reply_of_staff_s_come_once_though_the_gateway_is_killed_as_it_posts_them(
    tmp_path, nats_url, new_database
):
    shared = {"nats_url": nats_url, "database_url": new_database(), "data_dir": tmp_path}
    with ModelServer("Aye") as model, DiscordServer() as discord:
        environment = os.environ | discord.environment | {f"KIBITZ_{key.upper()}": str(shared[key]) for key in shared}
        environment["KIBITZ_DISCORD_STAFF_CHANNEL"] = str(QUIET_CHANNEL)

        def gateway(name):
            return running([KIBITZ, "run", "discord"], tmp_path / f"{name}.log", environment=environment)

        async def lose_the_answer(request, handler):
            response = await handler(request)
            is_message = request.method == "POST" and request.path.endswith("/messages")
            if is_message and re.search("👤|asks for a person", json.loads(response.body).get("content", "")):
                await asyncio.sleep(60)
            return response

        async with embedded(model.settings(**shared), [PIRATE]) as runtime:
            discord.intercept = lose_the_answer
            with gateway("doomed") as doomed:
                await until(lambda: discord.sessions and len(discord.sessions[0].events) > 1)
                discord.say(ANN, ANN, "Talk to a person")
                await until(lambda: discord.said_in(ANN))
                handoffs = runtime.client(HandoffClient)

                async def listed():
                    return (await handoffs.list_handoffs(ListHandoffsRequest())).handoffs

                # The reply is shown as it is written, before its turn's commit opens the hand-off.
                [handoff] = await until(listed)
                await handoffs.reply(StaffReply(handoff_id=handoff.id, text="Ahoy"))
                await until(lambda: len(discord.said_in(ANN)) == 2 and discord.said_in(QUIET_CHANNEL))
                doomed.send_signal(signal.SIGKILL)
            discord.intercept = None
            discord.nonces.clear()
            await runtime.database.transact(lambda db: db.execute(outbox.update().values(held_until=0)).close())
            await handoffs.reply(StaffReply(handoff_id=handoff.id, text="Anyone?"))
            with gateway("one"), gateway("other"):
                await until(lambda: "Anyone?" in discord.texts_in(ANN)[-1])
                posted = outbox.select().where(outbox.c.receipt != "")
                await until(lambda: runtime.database.read(lambda db: db.execute(posted).all()))
            assert discord.texts_in(ANN)[1:] == ["-# 👤 staff\nAhoy", "-# 👤 staff\nAnyone?"]
            assert len(discord.said_in(QUIET_CHANNEL)) == 1
