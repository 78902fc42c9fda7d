"""Marker words go in by every way, a model repeats all that it is told, and afterwards none may be stored."""

import base64
import json
import random
import re
from collections import defaultdict
from importlib import import_module

import pytest
import sqlalchemy as sa
from alembic.migration import MigrationContext
from alembic.operations import Operations

from kibitz.gateway.message_edits import edit_message
from kibitz.shared.agents.turns.submission import channel_room, private_room, utterance_of
from kibitz.state.rooms.service import RoomService
from tests.support.clock import Clock
from tests.support.memory import DAY, Mind, claim, running_bot
from tests.support.model_server import ModelServer, Reply, calling
from tests.support.openai_chat import assistant, user
from tests.support.stored import everything_in
from tests.support.web_server import WebServer

MARKER = re.compile(r"zq\d+x", re.IGNORECASE)
PEOPLE = ["ann", "bob", "cy"]
MANIFEST = """
prompt: Be kind.
tags: [file]
memory: {{sleep_at: [], keep_messages_days: 30}}
functions: [{{name: find_order, description: Finds an order., parameters: {{type: object, properties: {{}}}}}}]
actions: {{find_order: {{url: "{url}/order"}}}}
"""


def markers_in(text):
    return {each.lower() for each in MARKER.findall(f"{text} {text[::-1]}")}


class Parrot(Mind):
    def __call__(self, request):
        task, newest = request.messages[0]["content"], request.messages[-1]
        if not task.startswith("Be kind"):
            return super().__call__(request)
        told = sorted(markers_in(json.dumps(request.messages)))
        if newest["role"] == "user" and newest["content"].endswith("my order?"):
            # Backwards, in place of a provider's encryption.
            return Reply({"reasoning": " ".join(told)[::-1]}, *calling(("find_order", {})).chunks)
        reply = " ".join(f"Noted {each}." for each in told) or "Noted."
        return reply + (f'<llmi:file name="list.txt">{reply}</llmi:file>' if "as a file" in newest["content"] else "")


class World:
    def __init__(self, bot, mind, shop):
        self.bot, self.mind, self.shop = bot, mind, shop
        self.planted = defaultdict(set)
        self.count = 0
        self.names = {person: self.marker(person).title() for person in PEOPLE}

    def marker(self, person):
        self.count += 1
        self.planted[person].add(f"zq{self.count}x")
        return f"zq{self.count}x"

    async def in_private(self, person):
        await self.bot.say(person, f"My locker code is {self.marker(person)}, save it as a file")

    async def in_channel(self, person, text=None, **more):
        text = text or f"My locker code is {self.marker(person)}"
        return await self.bot.say(person, text, channel="club", name=self.names[person], **more)

    async def answered_by_another(self, person, text=None):
        other = PEOPLE[PEOPLE.index(person) - 1]
        await self.in_channel(other, "Repeat that as a file", reply_to=(await self.in_channel(person, text))["turn"])

    async def overheard(self, person):
        marker = self.marker(person)
        said = {"id": f"m{self.count}", "user": person, "name": self.names[person], "text": f"My bike is {marker}"}
        await self.bot.call("POST", "/v1/channels/club/messages", {"agent": "pal", "messages": [said]})

    async def recalled_later(self, person):
        marker = self.marker(person)
        self.mind.claims[marker] = [claim(f"Keeps a parrot called {marker}")]
        await self.in_channel(person, f"I keep a parrot called {marker}")
        await self.bot.sleep()
        self.bot.clock.now += DAY
        await self.answered_by_another(person, "What is the parrot called?")

    async def upload(self, person):
        form = {"agent": "pal", "user": person, "conversation": "chat"}
        for is_sent in (True, False):
            file = (f"{self.marker(person)}.txt", f"The gate code is {self.marker(person)}.")
            stored = (await self.bot.http.post("/v1/files", data=form, files={"file": file})).json()
            if is_sent:
                await self.bot.say(person, "What is the gate code?", files=[stored["id"]])

    async def tool_result(self, person):
        self.shop.pages["/order"] = f"It goes to {self.marker(person)} street."
        await self.answered_by_another(person, "Where is my order?")

    async def resent_history(self, person):
        content = base64.b64encode(self.marker(person).encode()).decode()
        file = {"type": "file", "file": {"filename": "note.txt", "file_data": content}}
        messages = [
            user([{"type": "text", "text": f"I am {self.marker(person)}"}, file]),
            assistant("Hi"),
            user("Who?"),
        ]
        await self.bot.call("POST", "/v1/chat/completions", {"model": "pal", "user": person, "messages": messages})

    async def exported(self, person):
        return json.dumps(await self.bot.call("GET", f"/v1/users/{person}/export"))

    async def places_of(self, markers):
        """Where any of them can still be found."""
        texts = await everything_in(self.bot.host)
        for person in PEOPLE:
            texts[f"export of {person}"] = await self.exported(person)
            for where in ({}, {"channel": "club"}):
                recalled = await self.bot.recall(person, " ".join(markers), k=1000, **where)
                texts[f"recall of {person} {where}"] = " ".join(recalled)
        return {place: found for place, text in texts.items() if (found := markers_in(text) & markers)}


WAYS_IN = [
    *(World.in_private, World.in_channel, World.answered_by_another, World.overheard, World.recalled_later),
    *(World.upload, World.tool_result, World.resent_history),
]


@pytest.fixture
async def world(storage, tmp_path):
    mind = Parrot()
    with ModelServer(mind) as model, WebServer() as shop:
        (tmp_path / "pal.yaml").write_text(MANIFEST.format(url=shop.url))
        settings = model.settings(sandbox="off", trace_content=True, **storage)
        async with running_bot(settings, Clock(), tmp_path / "pal.yaml") as bot:
            yield World(bot, mind, shop)


@pytest.mark.parametrize("seed", [1, *(pytest.param(each, marks=pytest.mark.slow) for each in (2, 3, 4))])
async def test_an_erased_person_is_in_no_table_index_or_export(world, seed):
    chance = random.Random(seed)
    steps = [(way, person) for way in WAYS_IN for person in ("ann", chance.choice(PEOPLE[1:]))]
    for way, person in chance.sample(steps, len(steps)):
        await way(world, person)
    theirs = world.planted["ann"]
    assert markers_in(" ".join((await everything_in(world.bot.host)).values())) >= theirs
    assert markers_in(await world.exported("cy")) & theirs, "The bot repeated nothing to anyone else."
    assert markers_in(await world.exported("ann")) >= theirs

    await world.bot.erase("ann")
    assert await world.places_of(theirs) == {}
    others = world.planted["bob"] | world.planted["cy"]
    assert markers_in(await world.exported("bob") + await world.exported("cy")) >= others - {
        name.lower() for name in world.names.values()
    }
    await world.in_channel("bob", "What do you know?")


@pytest.mark.parametrize("how", ["forget", "edit", "expire"])
@pytest.mark.parametrize("where", [{}, {"channel": "club"}], ids=["private", "channel"])
async def test_a_word_that_goes_is_taken_out_of_the_replies_that_repeated_it(world, how, where):
    bot, gone, kept = world.bot, world.marker("ann"), world.marker("ann")
    first = await bot.say("ann", f"My locker code is {gone}", id="m1", **where)
    bot.clock.now += 20 * DAY
    answering = {"reply_to": first["turn"]} if where else {}
    later = [
        await bot.say("ann", f"My bike is {kept}, save it as a file", **where, **answering),
        await bot.say("ann", "What is my locker code?", "another", **where),
    ]
    assert all(gone in each["text"] for each in later)

    if how == "forget":
        assert gone in (await bot.say("ann", f"/forget {gone}"))["text"]
    elif how == "edit":
        room = channel_room("pal", "club") if where else private_room("pal", "ann", "chat")
        await edit_message(bot.runtime, room, utterance_of("m1", "ann", "My locker code is secret"))
    else:
        await bot.announced()
        bot.clock.now += 15 * DAY
        await bot.sleep()
    assert await world.places_of({gone}) == {}
    assert f"Noted {kept}." in await world.exported("ann")


async def test_forget_finds_what_memory_never_took(world):
    await world.resent_history("ann")
    await world.bot.say("ann", "/memory off")
    await world.bot.say("ann", f"My locker code is {world.marker('ann')}")
    await world.bot.say("ann", "Say it again")
    for marker in (f"zq{world.count - 1}x", f"zq{world.count}x"):
        assert (await world.bot.say("ann", f"/forget {marker}"))["text"].startswith("Forgotten")
        assert await world.places_of({marker}) == {}


async def test_an_export_has_files_and_tool_switches(world):
    await world.bot.say("ann", "/tools off find_order")
    form = {"agent": "pal", "user": "ann", "conversation": "chat"}
    await world.bot.http.post("/v1/files", data=form, files={"file": ("me.png", b"\x89PNG")})
    exported = json.loads(await world.exported("ann"))
    assert [(each["name"], base64.b64decode(each["base64"])) for each in exported["files"]] == [("me.png", b"\x89PNG")]
    assert [each["value"] for each in exported["settings"] if "find_order" in each["key"]] == ["off"]
    assert json.loads(await world.exported("bob"))["files"] == []


async def test_an_upload_that_no_message_took_is_deleted_after_a_day(world):
    await world.upload("ann")
    world.bot.clock.now += 2 * DAY
    await RoomService(world.bot.runtime, None).drop_unattached_uploads()
    assert [each["text"] for each in json.loads(await world.exported("ann"))["files"]] == ["The gate code is zq5x."]


async def test_a_file_that_is_edited_off_a_message_goes_with_what_was_repeated_of_it(world):
    bot, form = world.bot, {"agent": "pal", "user": "ann", "conversation": "chat"}
    files = [("zq8x.txt", "The gate code is zq9x."), ("kept.txt", "The gate is blue.")]
    ids = [(await bot.http.post("/v1/files", data=form, files={"file": each})).json()["id"] for each in files]
    assert "zq9x" in (await bot.say("ann", "What is the gate code?", id="m1", files=ids))["text"]
    await bot.say("ann", "Again")
    edited = utterance_of("m1", "ann", "What is the gate code?")
    await edit_message(bot.runtime, private_room("pal", "ann", "chat"), edited, ["kept.txt"])
    assert await world.places_of({"zq8x", "zq9x"}) == {}
    assert [each["name"] for each in json.loads(await world.exported("ann"))["files"]] == ["kept.txt"]


async def test_forgetting_reaches_replies_from_before_recalls_were_recorded(world):
    await world.bot.say("ann", "My locker code is zq9x", "one")
    assert "zq9x" in (await world.bot.say("ann", "What is my locker code?", "two"))["text"]

    def upgrade_again(connection):
        for table in ("memory_recalls", "memory_unrecorded_recalls", "memory_retractions", "unattached_uploads"):
            connection.execute(sa.text(f"DROP TABLE {table}"))
        with Operations.context(MigrationContext.configure(connection)):
            import_module("kibitz.state.migrations.versions.0015_forgetting").upgrade()

    await world.bot.host.database.transact(upgrade_again)
    await world.bot.say("ann", "/forget zq9x")
    assert await world.places_of({"zq9x"}) == {}


async def test_a_tool_result_that_shares_a_word_with_what_was_forgotten_can_still_be_erased(world):
    first = await world.in_channel("bob", "My street is zq8x")
    world.shop.pages["/order"] = "It goes to zq9x street."
    order = await world.in_channel("ann", "Where is my order?", reply_to=first["turn"])
    assert "zq9x" in (await world.in_channel("cy", "Say that again", reply_to=order["turn"]))["text"]
    await world.bot.erase("bob")
    await world.bot.erase("ann")
    assert await world.places_of({"zq8x", "zq9x"}) == {}


async def test_forget_finds_a_number_that_was_said_and_asks_first(world):
    await world.bot.say("ann", "My phone is 5550199")
    asked = (await world.bot.say("ann", "/forget 5550199"))["text"]
    assert asked.startswith("Which one?")
    assert "5550199" in await world.exported("ann")
    await world.bot.say("ann", f"/forget {re.search(r'`([0-9]+)`', asked)[1]}")
    assert "5550199" not in await world.exported("ann")
