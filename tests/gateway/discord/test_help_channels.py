"""Questions that nobody put to the bot, and questions that someone points it to."""

import threading
from pathlib import Path

import discord
import pytest
import pytest_asyncio
import sqlalchemy as sa

from kibitz.contracts.stored.v1.events_pb2 import TurnCompleted
from kibitz.contracts.v1.privacy_pb2 import UserRef
from kibitz.contracts.v1.privacy_rpc import PrivacyClient
from kibitz.contracts.v1.state_pb2 import FileRef, ListTurnsRequest
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.gateway.discord.permissions import invite_link
from kibitz.gateway.discord.storage import tables
from kibitz.shared.agents.knowledge import TITLE_SEPARATOR
from kibitz.shared.agents.turns.submission import channel_room
from kibitz.shared.platform.errors import NotFoundError
from tests.support.model_server import Error, Reply
from tests.support.waiting import until

pytestmark = [pytest.mark.asyncio(loop_scope="module"), pytest.mark.slow]

HERE = Path(__file__).parent
AGENTS = [HERE / "help_desk/lantern.yaml", HERE.parents[1] / "system/agents/eateries.yaml"]
SETTINGS = {"help_channels": {"#Get help", "support"}}
PORT, BACKUP = "How do I change the port?", "How do I restore a backup?"


def write(request):
    """It cites the best section. The catalog agent is left to its templates."""
    return f"Like so, {len(request.messages) // 2} [1]." if "You answer for Lantern." in request.prompt else Error(400)


class HelpDesk:
    def __init__(self, world, server):
        self.world, self.server = world, server
        self.channel = server.guild.create_text_channel("❓┃get-help")
        self.forum = server.guild.create_forum_channel("support")
        self.ann, self.bob = server.member("Ann"), server.member("Bob")
        role = server.guild.create_role("Mods", permissions=discord.Permissions(manage_messages=True))
        self.mod = server.member("Mod", role)

    async def start(self, **settings):
        await self.world.start(**SETTINGS | settings)

    def thread_on(self, message):
        return next((each for each in self.channel.threads if each.id == message.id), None)

    def cited_in(self, place):
        """The last heading of the source of each answer."""
        texts = [each.content for each in self.world.said_in(place) if not each.is_system()]
        return [text.rpartition(TITLE_SEPARATOR)[2].partition(" (")[0] for text in texts]

    async def turns_in(self, place, agent="lantern"):
        request = ListTurnsRequest(room=channel_room(agent, f"discord:{place.id}"))
        return [each.turn for each in (await self.world.runtime.client(StateClient).list_turns(request)).turns]


@pytest_asyncio.fixture(loop_scope="module")
async def desk(world, server):
    made = HelpDesk(world, server)
    await world.env.settle()
    return made


@pytest.fixture
def writes(world):
    """What the bot has asked Discord to show or change since."""
    start = len(world.env.http_requests)
    return lambda: [each for each in world.env.http_requests[start:] if each.method != "GET"]


async def test_a_question_is_answered_in_a_thread_that_goes_on_as_one_conversation(world, desk):
    question = await desk.ann.send(desk.channel, BACKUP)
    thread = desk.thread_on(question)
    assert (thread.name, desk.cited_in(thread), desk.cited_in(desk.channel)) == (BACKUP, ["Restoring a backup"], [])

    await desk.start()
    await world.env.advance_time(5 * 3600)
    await desk.ann.send(thread, "thanks, restoring the backup worked")
    await desk.ann.send(thread, PORT)
    assert desk.cited_in(thread) == ["Restoring a backup", "Changing the port"]
    assert BACKUP in world.model.requests[-1].prompt
    assert "Like so, 1" in world.model.requests[-1].prompt


async def test_elsewhere_it_needs_a_mention(world, server, desk):
    channel, private = server.channel(), await server.thread(desk.channel, desk.ann, private=True)
    for place in (channel, private):
        await desk.ann.send(place, PORT)
        assert await world.stored_in(place) == []


@pytest.mark.parametrize("reply", [Reply("The manual does not say."), Error(401)])
async def test_with_no_good_answer_nothing_shows_and_no_reply_is_stored(world, desk, writes, reply):
    world.model.script(reply, reply)
    question = await desk.ann.send(desk.channel, PORT)
    post = await desk.server.post(desk.forum, desk.ann, BACKUP)
    assert (writes(), len(world.model.requests)) == ([], 2)
    assert [await world.stored_in(each) for each in (question, post)] == [[PORT], [BACKUP]]


async def test_talk_between_people_costs_no_call(world, desk, writes):
    await desk.ann.send(desk.channel, "hi")
    await desk.ann.send(desk.channel, "can someone help me?")
    await desk.ann.send(desk.channel, "never mind, I fixed the port")
    question = await desk.mod.send(desk.channel, PORT)
    await desk.bob.send(desk.channel, "change the port in lantern.toml and restart")
    await desk.bob.send(desk.channel, "did you restart after changing the port?")
    await world.env.advance_time(3600)
    await desk.bob.send(desk.channel, PORT, reply_to=question)
    await desk.bob.send(desk.channel, f"{desk.ann.mention} {PORT}")
    await world.env.advance_time(3600)
    await desk.bob.send(desk.channel, "I think you need to restore a backup")
    await desk.server.post(desk.forum, desk.bob, "good morning")
    await desk.server.post(desk.forum, desk.mod, "Read first: how to change the port")
    assert (writes(), world.model.requests) == ([], [])


async def test_a_problem_is_a_question_too(desk):
    await desk.bob.send(desk.channel, "hello")
    await desk.ann.send(desk.channel, "is anyone here?")
    report = await desk.ann.send(desk.channel, "thumbnails fail to load")
    assert desk.cited_in(desk.thread_on(report)) == ["Thumbnails fail to load"]


async def test_in_a_thread_people_may_help_each_other(world, desk):
    post = await desk.server.post(desk.forum, desk.ann, PORT)
    await desk.bob.send(post, BACKUP)
    await desk.ann.send(post, "ok, I restored a backup")
    assert len(world.model.requests) == 1
    await desk.ann.send(post, "why do thumbnails fail to load?")
    assert desk.cited_in(post) == ["Changing the port", "Thumbnails fail to load"]


async def test_the_same_answer_is_not_given_twice(world, desk):
    world.model.script("Set it [1].", "Set it [1].")
    post = await desk.server.post(desk.forum, desk.ann, PORT)
    await desk.ann.send(post, "but how do I change the port?")
    assert (len(world.model.requests), len(world.said_in(post))) == (2, 1)


@pytest.mark.parametrize(
    ("body", "files"),
    [("", []), ("see title", []), ("", [("screen.png", b"\x89PNG")]), ("", [("a.log", b"It broke.")])],
)
async def test_a_posts_title_is_part_of_its_question(desk, body, files):
    post = await desk.server.post(desk.forum, desk.ann, PORT, body, files)
    assert desk.cited_in(post) == ["Changing the port"]


async def test_a_new_title_replaces_the_stored_one(world, desk):
    post = await desk.server.post(desk.forum, desk.ann, "Port of 12 Elm Street", PORT)
    world.env.backend.edit_channel(post.id, {"name": "Port"})
    await world.env.settle()
    assert (await world.stored_in(post))[0] == f"Port\n{PORT}"


async def test_no_tool_or_tag_is_offered_unasked(world, desk):
    await desk.ann.send(desk.channel, PORT)
    await desk.bob.send(desk.channel, f"{world.bot} {PORT}")
    assert ["llmi:note" in each.prompt for each in world.model.requests] == [False, True]


async def test_once_staff_have_written_it_stays_out_until_mentioned(world, desk):
    post = await desk.server.post(desk.forum, desk.ann, PORT)
    [answer] = world.said_in(post)
    await desk.mod.send(post, "That port is wrong, let me look", reply_to=answer)
    await desk.start()
    await desk.ann.send(post, BACKUP)
    await desk.ann.send(post, BACKUP, reply_to=answer)
    assert len(world.model.requests) == 1

    await desk.ann.send(post, f"{world.bot} {BACKUP}")
    await desk.ann.send(post, "why do thumbnails fail to load?")
    assert desk.cited_in(post) == ["Changing the port", "Restoring a backup"]


async def test_the_owner_can_name_who_is_staff(desk, server):
    helper = server.member("Cy", server.guild.create_role("🛟 Helpers"))
    await desk.start(staff={"helpers"})
    posts = [await server.post(desk.forum, each, PORT) for each in (helper, desk.mod)]
    assert [desk.cited_in(each) for each in posts] == [[], ["Changing the port"]]


async def test_staff_who_come_while_it_writes_are_left_to_it(world, desk, writes):
    backend, asked = world.env.backend, threading.Event()

    def reply_as_staff():
        [question] = desk.channel.history()
        reference = {"channel_id": str(desk.channel.id), "message_id": str(question.id)}
        backend.create_message(desk.channel.id, desk.mod.id, "On it", reference=reference)
        asked.set()

    loop = world.env.bot.loop
    world.model.script(lambda _: (loop.call_soon_threadsafe(reply_as_staff), Reply(asked, "Set it [1]."))[1])
    question = await desk.ann.send(desk.channel, PORT)
    assert (writes(), len(world.model.requests), await world.stored_in(question)) == ([], 1, [PORT])


async def test_what_was_asked_while_it_was_away_is_answered_once_unless_staff_did(world, desk):
    await desk.ann.send(desk.channel, "hi")
    await world.stop()
    await world.env.advance_time(60)
    open_, taken = await desk.ann.send(desk.channel, PORT), await desk.bob.send(desk.channel, BACKUP)
    await desk.mod.send(desk.channel, f"{desk.bob.mention} I will look")
    post = await desk.server.post(desk.forum, desk.ann, BACKUP)
    for _ in range(2):
        await desk.start()
        world.env.backend.announce_message_create(world.env.backend.get_message(desk.channel.id, open_.id))
        await world.env.settle()
    assert (desk.cited_in(desk.thread_on(open_)), desk.cited_in(post)) == (
        ["Changing the port"],
        ["Restoring a backup"],
    )
    assert desk.thread_on(taken) is None


async def test_an_answer_that_was_sent_and_not_noted_before_a_crash_is_not_sent_again(world, desk):
    threads = [
        desk.thread_on(await desk.ann.send(desk.channel, PORT)),
        await desk.server.post(desk.forum, desk.ann, PORT),
    ]
    for thread in threads:
        [turn] = await desk.turns_in(thread)
        unnoted = tables.parts.delete().filter_by(turn_id=turn.id)
        lapsed = tables.replies.update().filter_by(turn_id=turn.id).values(delivered=False, held_until=0)
        delivered = sa.select(tables.replies.c.delivered).filter_by(turn_id=turn.id)
        for statement in (unnoted, lapsed):
            await world.runtime.database.transact(lambda db, statement=statement: db.execute(statement).close())
        await world.runtime.bus.publish(TurnCompleted(turn_id=turn.id, confirms_delivery=True))
        await until(lambda delivered=delivered: world.runtime.database.read(lambda db: db.scalar(delivered)))
        assert desk.cited_in(thread) == ["Changing the port"]


async def test_a_question_is_forgotten_with_its_message_or_its_channel(world, desk):
    world.model.script("Like so [1].", "No idea.", "No idea.")
    answered, unanswered, third = [await desk.ann.send(desk.channel, PORT) for _ in range(3)]
    await desk.ann.delete(answered)
    await world.stop()
    await desk.ann.delete(unanswered)
    await desk.start()
    assert [await world.stored_in(each) for each in (answered, unanswered, third)] == [[], [], [PORT]]

    world.env.backend.delete_channel(desk.channel.id)
    await world.env.settle()
    assert await world.stored_in(third) == []
    assert not any("change" in str(turn) for turn in await desk.turns_in(third))


async def test_whoever_has_opted_out_is_not_read(world, desk):
    await desk.ann.slash(desk.channel, "memory", arguments="off")
    assert await world.stored_in(await desk.ann.send(desk.channel, PORT)) == []


async def test_what_keeps_it_from_helping_is_named_to_the_owner(world, server, desk, caplog):
    closed = server.channel(create_public_threads=False)
    await desk.start(help_channels={closed.id, "suport"}, staff={"Moderatrs"})
    await desk.ann.send(closed, PORT)
    assert (world.model.requests, closed.threads, desk.ann.user.dm_channel.history()) == ([], [], [])
    assert all(each in caplog.text for each in ("I lack Create Public Threads", "'suport'", "'Moderatrs'"))
    asked = discord.Permissions(int(invite_link(1).rpartition("permissions=")[2].partition("&")[0]))
    assert asked.create_public_threads


@pytest.mark.parametrize("added", ["", "can you answer this?", "they have been stuck since Tuesday morning, poor soul"])
async def test_a_mention_in_reply_to_a_question_answers_it(world, server, desk, added):
    channel = server.channel()
    question = await desk.ann.send(channel, BACKUP)
    await desk.mod.send(channel, f"{world.bot} {added}", reply_to=question)
    assert desk.cited_in(channel) == ["Restoring a backup"]
    assert BACKUP in world.model.requests[-1].messages[-1]["content"]


async def test_a_mention_in_a_post_that_got_no_answer_answers_the_post(world, desk):
    world.model.script("No idea.")
    post = await desk.server.post(desk.forum, desk.ann, BACKUP)
    await desk.ann.send(post, f"{world.bot} any ideas?")
    assert desk.cited_in(post) == ["Restoring a backup"]


async def test_erasing_the_quoted_person_takes_their_words_and_file_from_the_mention(world, server, desk):
    channel, state = server.channel(), world.runtime.client(StateClient)
    question = await desk.ann.send(channel, BACKUP, attachments=[("elm-street.log", b"Disk of Quillfeather is full.")])
    await desk.mod.send(channel, f"{world.bot} can you answer this?", reply_to=question)
    assert "Quillfeather" in world.model.requests[-1].prompt
    [file] = (await desk.turns_in(channel))[0].options.attachments

    await world.runtime.client(PrivacyClient).erase_user(UserRef(user=f"discord:{desk.ann.id}"))
    [turn] = await desk.turns_in(channel)
    assert not any(each in str(turn) for each in (BACKUP, "Quillfeather", "elm-street"))
    with pytest.raises(NotFoundError):
        await state.get_file(FileRef(id=file.id))


async def test_a_catalog_agent_offers_items_and_a_quoted_request_stays_its_authors(world, server, desk):
    channel, request = server.channel(), "Japanese food in Oakford"
    await desk.start(agents={"default": "eateries"})
    thread = desk.thread_on(await desk.bob.send(desk.channel, request))
    wish = await desk.ann.send(channel, request)
    await desk.mod.send(channel, f"{world.bot} can you help?", reply_to=wish)
    assert all(any(each.embeds for each in world.said_in(place)) for place in (thread, channel))

    [turn] = await desk.turns_in(channel, "eateries")
    said = [each for each in turn.outcome.state.constraints if each.speaker]
    assert [(each.speaker, each.source_message_id) for each in said] == [(f"discord:{desk.ann.id}", str(wish.id))] * 2
