"""The real client over real sockets: rate limits, resumes, repeats, and what only the owner can mend."""

import asyncio
import logging
import threading
from contextlib import asynccontextmanager
from itertools import pairwise
from pathlib import Path

import pytest
import pytest_asyncio

from kibitz.cli.embedded import embedded
from kibitz.contracts.v1.state_pb2 import ListTurnsRequest
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.gateway.discord import connection
from kibitz.gateway.discord.connection import check_discord, discord_gateway
from kibitz.gateway.discord.inbound import commands, inbox
from kibitz.gateway.discord.outbound.writer import EDIT_SECONDS
from kibitz.shared.agents.turns.submission import channel_room
from kibitz.shared.platform.errors import InvalidInputError, UnavailableError
from tests.support.discord_server import BOT, CHANNELS, DiscordServer
from tests.support.model_server import STALL, ModelServer, Reply
from tests.support.waiting import until

pytestmark = [pytest.mark.asyncio(loop_scope="module"), pytest.mark.slow]

PIRATE = Path(__file__).parent / "agents/pirate.yaml"
ANN, BOB = 601, 602
_channels = iter(CHANNELS)


@pytest.fixture(scope="module")
def model():
    with ModelServer("Aye") as server:
        yield server


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def runtime(model, tmp_path_factory):
    settings = model.settings(data_dir=tmp_path_factory.mktemp("data"))
    async with embedded(settings, [PIRATE]) as opened:
        yield opened


@pytest.fixture
def discord(monkeypatch, caplog, model):
    caplog.set_level(logging.INFO, "kibitz")
    model.requests.clear()
    with DiscordServer() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def channel():
    return next(_channels)


@pytest.fixture
def connected(runtime, discord):
    @asynccontextmanager
    async def connect():
        async with discord_gateway(runtime, []):
            await until(lambda: discord.sessions and len(discord.sessions[0].events) > 1)
            yield

    return connect


async def test_two_replicas_run_a_typed_command_once(connected, discord, channel, monkeypatch):
    ran = []

    async def run_command(command, *arguments, **options):
        ran.append(command.name)
        return await really_run(command, *arguments, **options)

    really_run = commands.run_command
    monkeypatch.setattr(commands, "run_command", run_command)
    async with connected(), connected():
        await until(lambda: len(discord.sessions) == 2 and len(discord.sessions[1].events) > 1)
        discord.say(channel, BOB, "/help")
        discord.say(ANN, ANN, "/memory")
        await until(lambda: discord.said_in(ANN) and discord.said_in(BOB))
    assert sorted(ran) == ["help", "memory"]


async def test_a_reply_streams_through_429s_and_pings_nobody(connected, discord, model, channel, caplog):
    gates, refused = [threading.Event(), threading.Event()], set()
    model.script(Reply("@everyone ", gates[0], "<@&5> ", *["ho "] * 30, gates[1], "done"))

    async def limit_each_kind_once(request, handler):
        if request.path.count("/messages") and request.method != "GET" and request.method not in refused:
            refused.add(request.method)
            return discord.rate_limited(0.1)
        return await handler(request)

    discord.intercept = limit_each_kind_once
    async with connected():
        discord.say(channel, ANN, "hello")
        await until(lambda: discord.texts_in(channel) == ["@everyone …"])
        gates[0].set()
        await until(lambda: discord.texts_in(channel)[0].endswith("ho …"))
        gates[1].set()
        await until(lambda: discord.texts_in(channel) == [f"@everyone <@&5> {'ho ' * 30}done"])

    assert refused == {"POST", "PATCH"}
    assert f"POST /channels/{channel}/typing" in discord.requests
    assert [write.body["allowed_mentions"] for write in discord.writes] == [{"parse": []}] * len(discord.writes)
    # A lower bound, which no load on the machine can break.
    assert min(later.at - earlier.at for earlier, later in pairwise(discord.writes)) >= EDIT_SECONDS * 0.99
    assert f"https://discord.com/oauth2/authorize?client_id={BOT}" in caplog.text
    assert {"help", "forget"} <= {command["name"] for command in discord.commands}


async def test_a_repeated_event_a_resume_and_a_new_session_each_give_one_answer(connected, discord, model, channel):
    async with connected():
        asked = [discord.say(channel, ANN, "first")]
        discord.repeat(asked[0])
        await until(lambda: discord.said_in(channel))
        discord.repeat(asked[0])

        discord.drop()
        asked.append(discord.say(channel, ANN, "second"))
        await until(lambda: discord.resumes == 1 and len(discord.said_in(channel)) == 2)

        asked.append(discord.say(channel, ANN, "third", unheard=True))
        discord.drop(resumable=False)
        await until(lambda: len(discord.sessions) == 2)
        asked.append(discord.say(channel, ANN, "fourth"))
        await until(lambda: len(discord.said_in(channel)) == 4)

    answered = [str(each["message_reference"]["message_id"]) for each in discord.said_in(channel)]
    assert answered == [each["id"] for each in asked]
    assert len([write for write in discord.writes if (write.method, write.channel) == ("POST", channel)]) == 4


async def test_a_message_waits_out_an_outage_in_order_and_holds_up_no_other_channel(
    connected, runtime, discord, channel, monkeypatch
):
    submit, is_down = StateClient.submit, True

    async def flaky(client, request):
        if is_down and not request.room.owner:
            raise UnavailableError("down")
        return await submit(client, request)

    monkeypatch.setattr(StateClient, "submit", flaky)
    monkeypatch.setattr(inbox, "_MOST_WAITING", 1)
    async with connected():
        asked = [discord.say(channel, ANN, text) for text in ("one", "two", "three", "four")]
        discord.say(BOB, BOB, "elsewhere")
        await until(lambda: discord.said_in(BOB))
        assert discord.said_in(channel) == []
        is_down = False
        await until(lambda: len(discord.said_in(channel)) == len(asked))
    listing = ListTurnsRequest(room=channel_room("pirate", f"discord:{channel}"))
    turns = (await runtime.client(StateClient).list_turns(listing)).turns
    assert [each.turn.message.id for each in turns] == [each["id"] for each in asked]


async def test_a_reply_that_discord_is_slow_to_take_is_not_overtaken(connected, discord, model, channel):
    model.script("First " * 400, "Second")
    sends = []

    async def fail_the_first(request, handler):
        if (request.method, request.path.endswith("/messages")) == ("POST", True):
            sends.append(request)
            if len(sends) == 1:
                return discord.refused(502, 0)
        return await handler(request)

    discord.intercept = fail_the_first
    async with connected():
        discord.say(channel, ANN, "one")
        await until(lambda: sends)
        discord.say(channel, ANN, "two")
        await until(lambda: len(discord.said_in(channel)) == 3)
    assert [text.split()[0] for text in discord.texts_in(channel)] == ["First", "First", "Second"]


async def test_two_gateways_with_one_token_give_one_answer(connected, runtime, discord, model, channel):
    async with connected(), discord_gateway(runtime, []):
        await until(lambda: len(discord.sessions) == 2 and len(discord.sessions[1].events) > 1)
        discord.say(channel, ANN, "hello")
        await until(lambda: discord.said_in(channel))
    assert ([write.channel for write in discord.writes].count(channel), len(model.requests)) == (1, 1)


async def test_catching_up_reads_a_few_channels_at_a_time(connected, discord):
    people, reading, most = range(650, 662), set(), 0

    async def count(request, handler):
        nonlocal most
        reading.add(id(request))
        most = max(most, len(reading))
        await asyncio.sleep(0.05)
        reading.remove(id(request))
        return await handler(request)

    async with connected():
        for person in people:
            discord.say(person, person, "hello")
        await until(lambda: all(map(discord.said_in, people)))
    discord.requests.clear()
    discord.intercept = lambda request, handler: (
        count(request, handler) if "limit" in request.query else handler(request)
    )
    async with connected():
        await until(lambda: all(f"GET /channels/{person}/messages" in discord.requests for person in people))
    # The direct chats and the server each have one more, which looks for edits.
    assert 0 < most <= inbox.READS_AT_ONCE + 2


async def test_a_send_whose_answer_is_lost_is_not_shown_twice(connected, discord, channel):
    async def lose_the_first_answer(request, handler):
        response = await handler(request)
        return discord.refused(502, 0) if request.path.endswith("/messages") and len(discord.writes) == 1 else response

    discord.intercept = lose_the_first_answer
    async with connected():
        discord.say(channel, ANN, "hello")
        await until(lambda: len(discord.writes) > 1)
    assert discord.texts_in(channel) == ["Aye"]


async def test_deleting_the_question_stops_the_reply_and_takes_its_start_away(connected, discord, model, channel):
    model.script(Reply("Let me think", STALL))
    async with connected():
        question = discord.say(channel, ANN, "hello")
        await until(lambda: discord.said_in(channel))
        discord.delete(question)
        await until(lambda: not discord.said_in(channel))
        await until(model.requests[0].abandoned.is_set)


async def test_a_refused_reply_is_explained_and_not_tried_again(connected, discord, channel):
    async def forbid(request, handler):
        is_reply = (request.method, request.path.split("/", 3)[-1]) == ("POST", f"channels/{channel}/messages")
        return discord.refused(403, 50013) if is_reply else await handler(request)

    discord.intercept = forbid
    async with connected():
        discord.say(channel, ANN, "hello")
        [told] = await until(lambda: discord.texts_in(ANN))
    assert "Send Messages" in told
    assert discord.requests.count(f"POST /channels/{channel}/messages") == 1


async def test_a_person_over_their_budget_is_told_and_costs_nothing(discord, model, tmp_path):
    settings = model.settings(data_dir=tmp_path, daily_tokens_per_user=100)
    async with embedded(settings, [PIRATE]) as limited, discord_gateway(limited, []):
        await until(lambda: discord.sessions and len(discord.sessions[0].events) > 1)
        discord.say(ANN, ANN, "hello")
        await until(lambda: discord.texts_in(ANN) == ["Aye"])
        discord.say(ANN, ANN, "hello again")
        _, refusal = await until(lambda: len(discord.texts_in(ANN)) == 2 and discord.texts_in(ANN))
    assert ("tokens" in refusal, len(model.requests)) == (True, 1)


async def test_a_bad_token_is_named_once_and_ends_only_a_gateway_on_its_own(runtime, discord, monkeypatch, caplog):
    monkeypatch.setenv("DISCORD_TOKEN", "stale")
    monkeypatch.setattr(runtime, "stop", (stopped := asyncio.Event()).set)
    async with discord_gateway(runtime, []):
        await until(lambda: "Reset Token" in caplog.text)
    assert (discord.requests, stopped.is_set()) == (["GET /users/@me"], False)

    with pytest.raises(InvalidInputError, match="refuses DISCORD_TOKEN"):
        async with discord_gateway(runtime, [], alone=True):
            await stopped.wait()
    level, advice = await check_discord()
    assert (level, "Reset Token" in advice) == ("error", True)


async def test_without_the_intent_it_says_what_to_change_and_answers_mentions(connected, discord, channel, caplog):
    assert (await check_discord())[0] == "ok"
    discord.content_intent = False
    assert "switch on Message Content Intent" in (await check_discord())[1]
    async with connected():
        discord.say(channel, ANN, "hello")
        await until(lambda: discord.said_in(channel))
    assert caplog.text.count("switch on Message Content Intent") == 1
    assert discord.requests.count("GET /gateway") == 2


@pytest.mark.parametrize(
    ("code", "said"), [(4000, "again in 60 s. It keeps dropping"), (4011, "KIBITZ_DISCORD_SHARDS")]
)
async def test_a_gateway_that_keeps_closing_is_left_alone(runtime, discord, caplog, code, said):
    discord.close_code = code
    async with discord_gateway(runtime, []):
        await until(lambda: said in caplog.text)
    assert discord.requests.count("GET /gateway") <= connection._MOST_DROPS + 1


async def test_a_process_takes_the_shards_that_it_is_given(connected, discord, monkeypatch, channel):
    monkeypatch.setenv("KIBITZ_DISCORD_SHARDS", "3")
    monkeypatch.setenv("KIBITZ_DISCORD_SHARD_IDS", "0")
    async with connected():
        discord.say(channel, ANN, "hello")
        await until(lambda: discord.said_in(channel))
    assert [session.identify["shard"] for session in discord.sessions] == [[0, 3]]


async def test_an_event_that_comes_after_the_client_has_closed_is_harmless(connected, monkeypatch):
    clients, new_client = [], connection.new_client

    def recorded(*arguments, **options):
        clients.append(new_client(*arguments, **options))
        return clients[-1]

    monkeypatch.setattr(connection, "new_client", recorded)
    async with connected():
        [client] = clients
        assert hasattr(client, "on_ready")
    client.dispatch("ready")  # As discord.py's timer does. With a handler still in place, it raises.
    assert client.is_closed()
