"""Hand-offs and ratings on Discord."""

from pathlib import Path

import discord
import pytest
import pytest_asyncio
import sqlalchemy as sa

from kibitz.contracts.v1.handoff_pb2 import HandoffChanged, HandoffRef, ListHandoffsRequest, StaffReply
from kibitz.contracts.v1.handoff_rpc import HandoffClient
from kibitz.contracts.v1.outbox_pb2 import Settlement
from kibitz.contracts.v1.privacy_pb2 import UserRef
from kibitz.contracts.v1.privacy_rpc import PrivacyClient
from kibitz.gateway.discord.outbound import staff_channel
from kibitz.gateway.discord.storage.deliveries import DeliveryStore
from kibitz.gateway.discord.storage.tables import parts
from kibitz.shared.agents.turns.handoffs import phrase
from kibitz.shared.platform.errors import UnavailableError
from kibitz.state.tables import handoffs, messages, outbox, ratings
from tests.support.model_server import Error
from tests.support.waiting import until

pytestmark = [pytest.mark.asyncio(loop_scope="module"), pytest.mark.slow]

AGENTS = [Path(__file__).parent / "help_desk/lantern.yaml"]
PORT, PERSON = "How do I change the port?", "I want to talk to a human"
FROM_SAM = "-# 👤 Sam · staff\n"


def write(request):
    return "Like so [1]." if "You answer for Lantern." in request.prompt else Error(400)


class Desk:
    def __init__(self, world, server):
        self.world, self.server, guild = world, server, server.guild
        self.handoffs = world.runtime.client(HandoffClient)
        self.role = guild.create_role("Mods", mentionable=True)
        hidden = {
            guild.default_role: discord.PermissionOverwrite(view_channel=False),
            world.env.bot.user: discord.PermissionOverwrite(view_channel=True),
        }
        self.backroom = guild.create_text_channel("backroom", overwrites=hidden)
        self.help, self.general = guild.create_text_channel("help"), server.channel()
        self.ann, self.bob, self.mod = server.member("Ann"), server.member("Bob"), server.member("Mod", self.role)

    async def start(self, **settings):
        usual = {"staff": {self.role.id}, "staff_channel": self.backroom.id, "staff_ping": self.role.id}
        await self.world.start(**usual | {"help_channels": {self.help.id}} | settings)

    async def handoff(self):
        listed = await self.handoffs.list_handoffs(ListHandoffsRequest(user=f"discord:{self.ann.id}"))
        return next(iter(listed.handoffs), None)

    async def ask(self, place, text=PERSON):
        """Returns the message, and its hand-off."""
        if place == "dm":
            asked = await self.ann.user.send_dm(text)
        else:
            asked = await self.ann.send(place, f"{self.world.bot} {text}")
        return asked, await self.handoff()

    async def reply(self, handoff, text):
        return await self.handoffs.reply(StaffReply(handoff_id=handoff.id, text=text, name="Sam"))

    async def rows(self, query):
        return await self.world.runtime.database.read(lambda db: db.execute(query).all())

    async def pushed(self):
        """Waits until the bot has nothing left to post."""
        owed = sa.or_(outbox.c.due_at.is_not(None), outbox.c.message_id.is_(None))

        async def is_done():
            await self.world.runtime.bus.signal(HandoffChanged())
            return not await self.rows(sa.select(outbox).where(outbox.c.route != "webhook", owed))

        await until(is_done)
        await self.world.env.settle()

    async def change(self, statement):
        await self.world.runtime.database.transact(lambda db: db.execute(statement).close())

    async def ratings(self):
        return [each.rating for each in await self.rows(sa.select(ratings).filter_by(user_id=f"discord:{self.ann.id}"))]


@pytest_asyncio.fixture(loop_scope="module")
async def desk(world, server):
    made = Desk(world, server)
    await world.env.settle()
    await made.start()
    yield made
    await made.pushed()


async def test_staff_are_pinged_and_a_visitor_s_words_stay_text(world, desk):
    asked, handoff = await desk.ask(desk.general, f"{PERSON}. ``` @everyone [win](http://e.example) ann@example.org")
    await desk.pushed()
    [notice] = world.said_in(desk.backroom)
    first, opening, quote, closing, links = notice.content.splitlines()
    assert first == f"<@&{desk.role.id}> Someone who is talking with **lantern** asks for a person."
    assert (opening, closing) == ("```", "```")
    assert quote.replace("\N{ZERO WIDTH SPACE}", "") == f"{PERSON}. ``` @everyone [win](http://e.example) […]"
    assert "```" not in quote
    assert links == f"`{handoff.id}` · https://discord.com/channels/{desk.server.id}/{desk.general.id}/{asked.id}"
    [sent] = [each.json for each in world.env.http_requests if each.path.endswith(f"{desk.backroom.id}/messages")]
    assert sent["allowed_mentions"] == {"parse": [], "roles": [desk.role.id]}
    assert notice.flags.suppress_embeds


async def test_a_channel_that_everyone_reads_gets_no_words(world, desk):
    await desk.start(staff_channel=desk.general.id, staff_ping=None)
    _, handoff = await desk.ask("dm")
    await desk.pushed()
    assert world.texts_in(desk.general) == [
        f"Someone who is talking with **lantern** asks for a person.\n`{handoff.id}`"
    ]


async def test_a_notice_follows_an_edit_a_deletion_and_an_erasure(world, desk):
    asked, handoff = await desk.ask(desk.general, f"{PERSON}. I have a rash.")
    assert handoff
    await desk.pushed()
    await desk.ann.edit(asked, f"{world.bot} {PERSON} soon")
    await desk.pushed()
    [notice] = world.texts_in(desk.backroom)
    assert f"\n{PERSON} soon\n" in notice

    await desk.ann.delete(asked)
    await desk.pushed()
    assert PERSON not in "".join(world.texts_in(desk.backroom))

    await desk.ask("dm")
    await desk.pushed()
    await world.stop()
    await world.runtime.client(PrivacyClient).erase_user(UserRef(user=f"discord:{desk.ann.id}"))
    await desk.start()
    await desk.pushed()
    assert world.texts_in(desk.backroom) == []


@pytest.mark.parametrize("where", ["dm", "channel", "thread"])
async def test_staff_s_replies_and_the_closing_come_once_and_in_order_after_downtime(world, desk, where):
    place = {"dm": "dm", "channel": desk.general}.get(where) or await desk.server.thread(desk.general, desk.ann)
    asked, handoff = await desk.ask(place)
    place = desk.ann.user.dm_channel if where == "dm" else place
    await desk.reply(handoff, "Hello @everyone")
    await desk.pushed()
    await world.stop()
    await desk.reply(handoff, "word " * 500)
    await desk.handoffs.close(HandoffRef(id=handoff.id))
    for _ in range(2):
        await desk.start()
        await desk.pushed()
    _, hello, long, rest, closing = world.said_in(place)
    assert (hello.content, hello.reference.message_id) == (f"{FROM_SAM}Hello @everyone", asked.id)
    assert not hello.mention_everyone
    assert f"{long.content} {rest.content}" == FROM_SAM + " ".join(["word"] * 500)
    assert closing.content == phrase("en", "closed")


@pytest.mark.parametrize("where", ["dm", "channel"])
async def test_a_message_for_staff_shows_nothing_and_reaches_them(world, desk, where):
    _, handoff = await desk.ask("dm" if where == "dm" else desk.general)
    await desk.reply(handoff, "Which version?")
    await desk.pushed()
    start = len(world.env.http_requests)
    if where == "dm":
        await desk.ann.user.send_dm("It is 2.1")
    else:
        await desk.ann.send(desk.general, "It is 2.1", reply_to=world.said_in(desk.general)[-1])
    assert [each for each in world.env.http_requests[start:] if each.method != "GET"] == []
    waiting = await desk.handoff()
    assert (waiting.id, waiting.last.message.text, bool(waiting.waiting_since)) == (handoff.id, "It is 2.1", True)


async def test_what_was_posted_just_before_a_crash_is_not_posted_again(world, desk, monkeypatch):
    """simcord ignores nonces, as Discord does after a few minutes."""

    async def crash(*_):
        raise UnavailableError("The process is gone.")

    with monkeypatch.context() as patch:
        patch.setattr(staff_channel, "_receipt", lambda _: Settlement(problem="The process is gone."))
        _, handoff = await desk.ask(desk.general)
        await desk.reply(handoff, "Yes")
        await until(lambda: desk.rows(sa.select(parts).where(parts.c.turn_id == handoff.id, parts.c.stored_id != "")))
        patch.setattr(DeliveryStore, "add_part", crash)
        await desk.reply(handoff, "Yes")
        await until(lambda: len(world.said_in(desk.general)) == 3 and world.said_in(desk.backroom))
        await world.stop()
    await desk.change(outbox.update().values(held_until=0))
    await desk.reply(handoff, "Yes")
    await desk.start()
    await desk.pushed()
    assert (world.texts_in(desk.general)[1:], len(world.said_in(desk.backroom))) == ([f"{FROM_SAM}Yes"] * 3, 1)


async def test_a_channel_that_refuses_is_named_and_holds_up_no_reply(world, desk):
    closed = desk.server.channel(send_messages=False)
    await desk.start(staff_channel=closed.id)
    _, handoff = await desk.ask("dm")
    await desk.reply(handoff, "Hello")
    await until(lambda: f"{FROM_SAM}Hello" in world.texts_in(desk.ann.user.dm_channel))
    [stuck] = await until(lambda: desk.rows(sa.select(outbox).where(outbox.c.problem != "")))
    assert stuck.problem.startswith(f"I lack Send Messages in <#{closed.id}>")
    await desk.start()
    await desk.change(outbox.update().values(held_until=0))
    await desk.pushed()
    assert len(world.said_in(desk.backroom)) == 1


async def test_deleting_a_reply_of_staff_s_forgets_it_and_nothing_else(world, desk):
    _, handoff = await desk.ask(desk.general)
    await desk.reply(handoff, "The code is 4711")
    await desk.pushed()
    world.env.backend.delete_message(desk.general.id, world.said_in(desk.general)[-1].id)
    await world.env.settle()
    kept = await desk.rows(sa.select(messages.c.role).filter_by(room_id=handoff.room_id).order_by("number"))
    assert [each.role for each in kept] == ["user", "assistant", "blank"]


async def test_a_person_is_asked_for_in_one_s_own_help_thread_and_staff_answer_there(world, desk):
    await desk.ann.send(desk.help, f"{PERSON} about the port, can someone come?")
    assert await desk.handoff() is None
    question = await desk.ann.send(desk.help, PORT)
    thread = next(each for each in desk.help.threads if each.id == question.id)
    await desk.ann.send(thread, PERSON)
    assert world.texts_in(thread)[-1].startswith("I've asked our staff")

    await desk.bob.send(thread, "Same here")
    await desk.mod.send(thread, "/help", reply_to=world.said_in(thread)[-1])
    assert (await desk.handoff()).waiting_since
    await desk.mod.send(thread, "Looking into it")
    assert not (await desk.handoff()).waiting_since


@pytest.mark.parametrize("how", ["reply", "mention", "reply to the bot"])
async def test_in_a_channel_only_what_staff_say_to_the_person_counts(world, desk, how):
    asked, _ = await desk.ask(desk.general)
    await desk.mod.send(desk.general, f"Lunch, <@{desk.bob.id}>?")
    assert (await desk.handoff()).waiting_since
    quoted = {"reply": asked, "reply to the bot": world.said_in(desk.general)[0]}.get(how)
    await desk.mod.send(desk.general, "Here" if quoted else f"Here, <@{desk.ann.id}>", reply_to=quoted)
    assert (bool((await desk.handoff()).waiting_since), len(world.said_in(desk.general))) == (False, 1)


@pytest.mark.parametrize("is_answered", [False, True])
async def test_a_timeout_is_posted_unless_staff_answered_while_the_bot_was_away(world, desk, is_answered):
    asked, handoff = await desk.ask(desk.general)
    await world.stop()
    await (desk.mod if is_answered else desk.bob).send(desk.general, "Here", reply_to=asked)
    await desk.change(handoffs.update().filter_by(id=handoff.id).values(expires_at=1))
    await until(lambda: desk.rows(sa.select(handoffs).filter_by(id=handoff.id, closed_by="no_answer")))
    await desk.start()
    await desk.pushed()
    assert world.texts_in(desk.general)[1:] == ([] if is_answered else [phrase("en", "no_answer")])


async def test_thumbs_rate_a_reply(world, desk):
    asked, _ = await desk.ask(desk.general, PORT)
    [answer] = world.said_in(desk.general)
    steps = [
        (desk.ann.react, asked, "👍", []),
        (desk.ann.react, answer, "🎉", []),
        (desk.bob.react, answer, "👍", []),
        (desk.ann.react, answer, "👍🏽", [1]),
        (desk.ann.react, answer, "👎", [-1]),
        (desk.ann.unreact, answer, "👍🏽", [-1]),
        (desk.ann.unreact, answer, "👎", []),
    ]
    for act, message, emoji, expected in steps:
        await act(message, emoji)
        assert await desk.ratings() == expected, (act, emoji)
    await desk.start(blocked={desk.ann.id})
    await desk.ann.react(answer, "👎")
    assert await desk.ratings() == []


async def test_a_thumb_counts_in_a_direct_chat_and_not_on_staff_s_words(world, desk):
    _, handoff = await desk.ask("dm")
    await desk.reply(handoff, "Hello")
    await desk.pushed()
    chat = desk.ann.user.dm_channel
    for message, expected in zip(world.said_in(chat)[::-1], [[], [-1]], strict=True):
        world.env.backend.add_reaction(chat.id, message.id, "👎", desk.ann.id)
        await world.env.settle()
        assert await desk.ratings() == expected
