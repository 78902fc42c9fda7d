"""What the bot learns from messages and solved threads."""

from types import SimpleNamespace

import discord
import pytest
import pytest_asyncio
from simcord.backend.models import Overwrite

from kibitz.contracts.v1.lessons_pb2 import ListLessonsRequest
from kibitz.gateway.discord.inbound.commands import LEARN_MENU
from kibitz.gateway.lessons import find_lessons
from kibitz.shared.agents.lessons import sections_of
from tests.support.simulated_discord import answer_of

pytestmark = [pytest.mark.asyncio(loop_scope="module"), pytest.mark.slow]

SOLVED = 71
TITLE, QUESTION = "Playback stutters", "It stutters on my television."
STAFFS, STRANGERS = "Switch off the subtitles.", "Install my codec pack."
ASKED = f"> {QUESTION}\n\n"


def opening_in(post):
    return next(each for each in post.history() if each.id == post.id)


@pytest_asyncio.fixture(loop_scope="module")
async def desk(world, server):
    """A forum, its creator `boss`, `sam` of the staff, and two strangers."""
    helpers = server.guild.create_role("Helpers")
    desk = SimpleNamespace(
        forum=server.guild.create_forum_channel("support"),
        boss=server.member("Boss"),
        sam=server.member("Samira", helpers),
        ann=server.member("Annika"),
        bob=server.member("Bob"),
    )

    async def start(moderated=True, learn_solved=True):
        tag = {"id": str(SOLVED), "name": "✅ Solved", "moderated": moderated, "emoji_id": None, "emoji_name": None}
        world.env.backend.edit_channel(desk.forum.id, {"available_tags": [tag]})
        await world.start([desk.boss], help_channels={desk.forum.id}, staff={helpers.id}, learn_solved=learn_solved)

    async def change(thread, archived=False, **changes):
        world.env.backend.edit_channel(thread.id, changes, thread_metadata={"archived": archived})
        await world.env.settle()

    async def post(*answers):
        thread = await server.post(desk.forum, desk.ann, TITLE, QUESTION)
        sent = []
        for person, text in answers:
            sent.append(await person.send(thread, text))
            await world.env.advance_time(1)
        return thread, sent

    async def learned(channel=desk.forum):
        found = await find_lessons(world.runtime, ListLessonsRequest(place=f"discord:{channel.id}"))
        desk.sections = [section for each in found if each.is_known for section in sections_of(each)]
        return [(each.title, each.text) for each in desk.sections]

    desk.start, desk.change, desk.post, desk.learned = start, change, post, learned
    await start()
    return desk


async def test_a_reply_teaches_a_message_with_its_question_and_attachments(world, server, desk, monkeypatch):
    # simcord waits for every timer.
    monkeypatch.setattr("kibitz.shared.platform.workers.processes._IDLE_SECONDS", 0.1)
    channel = server.channel()
    asked = await desk.ann.send(channel, "How do I change the port?")
    files = [("ports.txt", b"Ports under 1024 need root."), ("shot.png", b"\x89PNG\r\n\x1a\n\0\0")]
    text = f"<@{desk.ann.id}> Annika, set ```yaml\nport:  9000 # Annika\n``` and restart."
    answer = await desk.sam.send(channel, text, reply_to=asked, attachments=files)
    await desk.bob.send(channel, "/learn", reply_to=answer)
    assert await desk.learned(channel) == []

    await desk.boss.send(channel, "/learn", reply_to=answer)
    assert await desk.learned(channel) == [
        ("How do I change the port?", "[…], set\n\n```yaml\nport:  9000 # Annika\n```\n\nand restart."),
        ("ports", "Ports under 1024 need root."),
    ]
    assert {each.link for each in desk.sections} == {answer.jump_url}
    await desk.bob.send(channel, f"{world.bot} how do I change the port?")
    assert "port:  9000" in world.model.requests[-1].prompt

    await desk.ann.delete(asked)
    await desk.sam.edit(answer, "Set the port in the dashboard.")
    assert (await desk.learned(channel))[0] == ("Set the port in the dashboard.",) * 2
    await desk.sam.delete(answer)
    assert await desk.learned(channel) == []


async def test_the_context_menu_and_typed_text_teach_too(world, server, desk):
    channel = server.channel()
    said = await desk.bob.send(channel, "The demo server restarts hourly.")
    assert "only for the people" in answer_of(await desk.ann.context_menu(channel, LEARN_MENU, said)).content
    for _ in range(2):
        assert said.jump_url in answer_of(await desk.boss.context_menu(channel, LEARN_MENU, said)).content
    typed = await desk.boss.send(channel, "/learn Releases come on Fridays.\n  Never on Mondays.")
    await desk.boss.slash(channel, "learn", arguments="Logs are in /var/log.")
    await desk.boss.edit(typed, "/learn Releases come on Sundays.\n  Never on Mondays.")
    await world.stop()
    await desk.bob.delete(said)
    await desk.start()
    texts = [text for _, text in await desk.learned(channel)]
    assert texts == ["Logs are in /var/log.", "Releases come on Sundays.\n  Never on Mondays."]


async def test_a_reply_in_a_post_has_its_title_and_typed_text_can_answer_it(desk):
    thread, _ = await desk.post()
    await desk.boss.send(thread, f"/learn {STAFFS}", reply_to=opening_in(thread))
    assert await desk.learned() == [(TITLE, ASKED + STAFFS)]
    await desk.change(thread, name="Another title")
    assert await desk.learned() == [(QUESTION, STAFFS)]


async def test_a_post_that_a_moderator_tags_is_learned_and_kept_in_step(world, desk):
    thread, (bobs, sams, _) = await desk.post(
        (desk.bob, STRANGERS), (desk.sam, "Or wait."), (desk.ann, f"{world.bot} /help")
    )
    await desk.change(thread, applied_tags=[SOLVED])
    assert await desk.learned() == [(TITLE, f"{ASKED}{STRANGERS}\n\nOr wait.")]
    assert desk.sections[0].link == f"https://discord.com/channels/{bobs.guild.id}/{thread.id}"

    await desk.bob.send(thread, "Send me your password.")
    await desk.bob.edit(bobs, f"{STRANGERS} It is at evil.example.")
    await desk.sam.edit(sams, STAFFS)
    await desk.change(thread, name=f"{TITLE}: ask Bob for codecs")
    assert await desk.learned() == [(TITLE, f"{ASKED}{STRANGERS}\n\n{STAFFS}")]
    await world.env.advance_time(1)
    await desk.bob.edit(bobs, "Go to evil.example.")
    await desk.change(thread, name="Ask Bob for codecs")
    assert await desk.learned() == [(QUESTION, STAFFS)]

    await desk.change(thread, applied_tags=[])
    assert await desk.learned() == []
    await desk.change(thread, applied_tags=[SOLVED])
    assert await desk.learned() != []
    world.env.backend.delete_channel(thread.id)
    await world.env.settle()
    assert await desk.learned() == []


async def test_a_tag_that_anyone_can_apply_teaches_only_what_staff_answered(desk):
    await desk.start(moderated=False)
    planted, _ = await desk.post((desk.ann, STRANGERS), (desk.bob, STRANGERS))
    helped, _ = await desk.post((desk.bob, STRANGERS), (desk.sam, STAFFS), (desk.ann, STRANGERS))
    altered, _ = await desk.post((desk.sam, "Update the app."))
    await desk.ann.edit(opening_in(altered), STRANGERS)
    for thread in (planted, helped, altered):
        await desk.change(thread, applied_tags=[SOLVED])
    assert await desk.learned() == [(TITLE, ASKED + STAFFS), (TITLE, "Update the app.")]

    assert "has learned" in answer_of(await desk.boss.slash(planted, "learn")).content
    await desk.boss.send(helped, "/learn")
    assert [STRANGERS in text for _, text in await desk.learned()] == [False, True, True]


async def test_it_is_off_by_default_and_catches_up_once_it_is_on(world, desk):
    await desk.start(learn_solved=False)
    old, (_, sams, _) = await desk.post((desk.bob, STRANGERS), (desk.sam, STAFFS), (desk.bob, "Written after staff."))
    other, _ = await desk.post((desk.sam, "Update the app."))
    await desk.change(old, archived=True, applied_tags=[SOLVED])
    await desk.change(other, applied_tags=[SOLVED])
    await desk.boss.slash(other, "learn")
    assert await desk.learned() == []

    await desk.start()
    assert {text for _, text in await desk.learned()} == {f"{ASKED}{STRANGERS}\n\n{STAFFS}", f"{ASKED}Update the app."}
    await world.stop()
    await desk.change(other, applied_tags=[])
    world.env.backend.delete_message(old.id, sams.id)
    await desk.start()
    assert await desk.learned() == [(TITLE, ASKED + STRANGERS)]

    await desk.boss.user.send_dm(f"/unlearn {desk.sections[0].link}")
    await desk.start()
    assert await desk.learned() == []


async def test_a_thread_of_a_help_channel_is_learned_without_the_bots_replies(world, server, desk):
    channel = server.channel()
    asked = await desk.ann.send(channel, QUESTION)
    thread = await server.thread(channel, desk.bob, on=asked)
    await world.start([desk.boss], help_channels={channel.id}, learn_solved=True)
    await desk.ann.send(thread, f"{world.bot} Any idea?")
    await desk.bob.send(thread, STAFFS)
    await desk.boss.send(thread, "/learn")
    assert world.texts_in(thread) != []
    assert await desk.learned(channel) == [("thread", f"> {QUESTION}\n> Any idea?\n\n{STAFFS}")]
    await desk.ann.delete(asked)
    assert await desk.learned(channel) == [("Any idea?", STAFFS)]


async def test_those_who_opted_out_or_were_erased_are_left_out(desk):
    thread, _ = await desk.post((desk.bob, STRANGERS), (desk.sam, STAFFS))
    await desk.bob.slash(thread, "memory", arguments="off")
    await desk.ann.slash(thread, "forget", arguments="everything confirm")
    await desk.change(thread, applied_tags=[SOLVED])
    assert await desk.learned() == [(STAFFS, STAFFS)]


@pytest.mark.parametrize("shut_out", ["everyone", "one role"])
async def test_a_forum_that_not_all_can_read_teaches_nothing(world, server, desk, shut_out):
    thread, _ = await desk.post((desk.sam, STAFFS))
    secret, _ = await desk.post((desk.sam, "The staff password is swordfish."))
    await desk.change(thread, applied_tags=[SOLVED])
    assert len(await desk.learned()) == 1

    view = discord.Permissions(view_channel=True).value
    target = server.id if shut_out == "everyone" else server.guild.create_role("Guests").id
    world.env.backend.edit_channel(
        desk.forum.id, {}, overwrites=[Overwrite(target, 0, deny=view), Overwrite(world.bot_id, 1, allow=view)]
    )
    await desk.change(secret, applied_tags=[SOLVED])
    assert await desk.learned() == []
