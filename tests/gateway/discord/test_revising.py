"""What is edited or deleted in Discord."""

import json

import pytest

from kibitz.contracts.v1.privacy_rpc import PrivacyClient
from tests.support.simulated_discord import answer_of

pytestmark = [pytest.mark.asyncio(loop_scope="module"), pytest.mark.slow]


async def test_an_edit_is_updated_and_a_deletion_forgotten(world, server):
    ann = server.member("Ann").user
    home, pet = await ann.send_dm("I live in Oslo"), await ann.send_dm("I keep an axolotl")
    await ann.edit(home, "I live in Bergen")
    await ann.delete(pet)
    await ann.send_dm("Where do I live, and what do I keep?")

    prompt = world.model.requests[-1].prompt
    assert ("Bergen" in prompt, "Oslo" in prompt, "axolotl" in prompt) == (True, False, False)
    assert "nothing of yours" in answer_of(await ann.slash("memory", arguments="axolotl")).content


async def test_an_edit_and_a_deletion_while_it_was_away_are_found(world, server):
    channel, ann = server.channel(), server.member("Ann")
    home, pet = [await ann.send(channel, f"{world.bot} {text}") for text in ("I live in Oslo", "I keep an axolotl")]
    await ann.send(channel, f"{world.bot} I like rain")
    await world.stop()
    await ann.edit(home, f"{world.bot} I live in Bergen")
    await ann.delete(pet)

    await world.start()
    stored = await world.stored_in(channel)
    assert (stored[::2], len(stored)) == (["I live in Bergen", "I like rain"], 4)


async def test_a_deleted_answer_and_a_deleted_channel_are_forgotten(world, server):
    channel, ann = server.channel(), server.member("Ann")
    await ann.send(channel, f"{world.bot} hello")
    world.env.backend.delete_message(channel.id, world.said_in(channel)[0].id)
    await world.env.settle()
    assert await world.stored_in(channel) == ["hello"]

    world.env.backend.delete_channel(channel.id)
    await world.env.settle()
    assert await world.stored_in(channel) == []


async def test_revising_what_was_never_stored_touches_nothing(world, server, monkeypatch):
    channel, ann, bob, revised = server.channel(), server.member("Ann"), server.member("Bob"), []

    async def note(_, request):
        revised.append(request)

    await ann.send(channel, f"{world.bot} hello")
    monkeypatch.setattr(PrivacyClient, "blank", note)
    monkeypatch.setattr(PrivacyClient, "edit", note)
    aside = await bob.send(channel, "anyone for tenis?")
    await bob.edit(aside, "anyone for tennis?")
    await bob.delete(aside)
    assert revised == []


async def test_an_archived_thread_is_forgotten_with_its_channel(world, server):
    channel, ann = server.channel(), server.member("Ann")
    thread = await server.thread(channel, ann)
    await ann.send(thread, f"{world.bot} hello")
    world.env.backend.edit_channel(thread.id, {}, thread_metadata={"archived": True})
    await world.env.settle()
    assert await world.stored_in(thread) == ["hello", "Answer 1"]

    world.env.backend.delete_channel(channel.id)
    await world.env.settle()
    assert await world.stored_in(thread) == []


async def test_a_channel_and_a_thread_that_were_deleted_while_it_was_away_are_forgotten(world, server):
    kept, channel, ann = server.channel(), server.channel(), server.member("Ann")
    thread = await server.thread(kept, ann)
    for each in (kept, channel, thread):
        await ann.send(each, f"{world.bot} hello")
    await world.stop()
    for each in (channel, thread):
        world.env.backend.delete_channel(each.id)

    await world.start()
    assert [await world.stored_in(each) for each in (kept, channel, thread)] == [["hello", "Answer 1"], [], []]


async def test_a_file_that_is_taken_off_a_message_is_deleted_and_one_that_it_points_at_stays_its_authors(world, server):
    channel, ann, bob = server.channel(), server.member("Ann"), server.member("Bob")
    rules = await bob.send(channel, "Ours", attachments=[("rules.txt", b"No pets.")])
    asked = await ann.send(channel, f"{world.bot} read", attachments=[("lease.txt", b"Rent.")], reply_to=rules)
    world.env.backend.edit_message(channel.id, asked.id, {"content": f"{world.bot} read it", "attachments": []})
    await world.env.settle()
    for person, names in ((ann, []), (bob, ["rules.txt"])):
        export = answer_of(await person.slash(channel, "memory", arguments="export"))
        assert [each["name"] for each in json.loads(await export.attachments[0].read())["files"]] == names
