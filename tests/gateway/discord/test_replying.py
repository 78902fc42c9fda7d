"""What goes in with a message, and how a reply comes out."""

import base64

import pytest

from tests.support.model_server import Error, Reply

pytestmark = [pytest.mark.asyncio(loop_scope="module"), pytest.mark.slow]

PNG = b"\x89PNG\r\n\x1a\n not much of a picture"


async def test_a_document_can_be_asked_about_now_and_later(world, server):
    ann = server.member("Ann").user
    await world.send_files(ann, "", ("lease.txt", "The rent is 940 crowns.\n\nNo ferrets.".encode("utf-16")))
    assert "940 crowns" in world.model.requests[-1].prompt
    await ann.send_dm("How much is the rent?")
    assert "940 crowns" in world.model.requests[-1].prompt


async def test_a_catalog_agent_reads_a_document_too(world, server):
    await world.start(agents={"dm": "eateries"})
    ann = server.member("Ann").user
    await ann.send_dm("Japanese food in Oakford")
    await world.send_files(ann, "How much is the rent?", ("lease.txt", b"The rent is 940 crowns."))
    assert "940 crowns" in world.texts_in(ann.dm_channel)[-1]


async def test_an_image_goes_to_the_model_that_can_see(world, server):
    channel, ann, bob = server.channel(), server.member("Ann"), server.member("Bob")
    photo = await bob.send(channel, attachments=[("cat.png", PNG)])
    await ann.send(channel, f"{world.bot} what is this?", reply_to=photo)

    request = world.model.requests[-1]
    assert request.body["model"] == "scripted-vision"
    assert request.messages[-1]["content"][1]["image_url"]["url"].endswith(base64.b64encode(PNG).decode())


async def test_a_person_is_told_of_an_image_that_is_not_seen(world, server):
    ann, bob = server.member("Ann").user, server.member("Bob").user
    await world.send_files(ann, "Look", ("cat.png", PNG), ("logo.svg", b"<svg/>"))
    assert len(world.model.requests[-1].messages[-1]["content"]) == 2
    assert "logo.svg: I can see only PNG" in world.texts_in(ann.dm_channel)[-1]

    await world.start(agents={"dm": "pirate"})
    await world.send_files(bob, "Look", ("cat.png", PNG))
    assert "cat.png" in world.texts_in(bob.dm_channel)[-1]


async def test_the_remedy_is_shown_only_to_a_creator_in_a_direct_chat(world, server):
    channel, owner, bob = server.channel(), server.member("Owner"), server.member("Bob").user
    await world.start(creators=[owner], agents={"dm": "pirate", channel.id: "pirate"})
    for person in (owner.user, bob):
        await world.send_files(person, "Look", ("cat.png", PNG))
    await owner.send(channel, f"{world.bot} Look", attachments=[("cat.png", PNG)])
    told = [world.texts_in(place)[-1] for place in (owner.user.dm_channel, bob.dm_channel, channel)]
    assert [("cat.png" in text, "`vision" in text) for text in told] == [(True, True), (True, False), (True, False)]


async def test_a_file_that_is_too_large_is_refused_by_name(world, server):
    ann = server.member("Ann").user
    await world.send_files(ann, "Read this", ("big.txt", bytes(25 * 2**20 + 1)))
    assert world.texts_in(ann.dm_channel) == ["big.txt is too large. The limit is 25 MiB."]
    assert world.model.requests == []


async def test_a_large_video_in_its_opening_does_not_silence_a_thread(world, server):
    channel, ann = server.channel(), server.member("Ann")
    opening = await ann.send(channel, "My bike rattles", attachments=[("bike.mp4", bytes(25 * 2**20 + 1))])
    thread = await server.thread(channel, ann, on=opening)
    await ann.send(thread, f"{world.bot} why?")
    assert "rattles" in world.model.requests[-1].prompt


async def test_a_note_is_a_callout_and_a_file_an_attachment(world, server):
    world.model.script('Here. <llmi:note type="tip">Sift it.</llmi:note><llmi:file name="list.txt">flour</llmi:file>')
    ann = server.member("Ann").user
    await ann.send_dm("A shopping list, please")

    words, files = world.said_in(ann.dm_channel)
    assert "> **Tip**\n> Sift it." in words.content
    assert [(each.filename, (await each.read()).strip()) for each in files.attachments] == [("list.txt", b"flour")]


async def test_long_code_and_a_very_long_reply_are_attached(world, server):
    code = "\n".join(f"line_{number} = {number}" for number in range(200))
    endless = "Word after word. " * 1000
    world.model.script(Reply(f"{'Intro. ' * 220}\n```python\n{code}\n```\nDone."), Reply(endless))
    ann, bob = server.member("Ann").user, server.member("Bob").user
    await ann.send_dm("Write it")
    await bob.send_dm("Go on and on")

    text, file = world.said_in(ann.dm_channel)
    assert text.content.endswith("`code-1.python`\nDone.")
    assert (await file.attachments[0].read()).decode() == f"{code}\n"
    assert (await world.said_in(bob.dm_channel)[-1].attachments[0].read()).decode().split() == endless.split()


async def test_a_failed_turn_can_be_tried_again_by_its_sender(world, server):
    channel, ann, bob = server.channel(), server.member("Ann"), server.member("Bob")
    world.model.script(Error(401))
    await ann.send(channel, f"{world.bot} hello")
    [apology] = world.said_in(channel)
    assert "Only the person who asked" in (await bob.click(apology, label="Try again")).followups[0].content

    await ann.click(apology, label="Try again")
    apology, answer = world.said_in(channel)
    assert (apology.components, answer.content) == ([], "Answer 1")


async def test_where_it_cannot_speak_it_says_what_to_change_once_and_spends_nothing(world, server, caplog):
    channel, ann = server.channel(send_messages=False), server.member("Ann")
    await ann.send(channel, f"{world.bot} hello")
    await ann.send(channel, f"{world.bot} hello?")

    [told] = world.texts_in(ann.user.dm_channel)
    assert f"I lack Send Messages in {channel.mention}" in told
    assert (caplog.text.count("I lack Send Messages"), world.model.requests) == (1, [])


async def test_without_the_lesser_permissions_the_words_still_come(world, server):
    channel, ann = server.channel(embed_links=False, read_message_history=False), server.member("Ann")
    await world.start(agents={channel.id: "eateries"})
    await ann.send(channel, f"{world.bot} Italian food in Oakford under $20")

    [answer] = world.said_in(channel)
    assert "Casa Verde" in answer.content
    assert "I lack Read Message History, Embed Links" in answer.content


async def test_without_the_intent_mentions_work_and_nothing_is_listened_to(world, server):
    channel, ann = server.channel(), server.member("Ann")
    await world.start(reads_content=False, listen={channel.id})
    await ann.send(channel, f"{world.bot} hello")
    await ann.send(channel, "and then?")
    assert await world.stored_in(channel) == ["hello", "Answer 1"]
    assert world.texts_in(channel) == ["Answer 1"]


async def test_what_was_sent_while_it_was_away_is_caught_up_on_in_order(world, server):
    staff = server.guild.create_role("staff")
    used, unused, ann = server.channel(), server.channel(), server.member("Ann", staff)
    settings = {"allowed_users": {staff.id, server.member("Bob").id}, "creators": [creator := server.member("Cy")]}
    await world.start(**settings)
    await ann.send(used, f"{world.bot} first")
    await creator.user.send_dm("/help")
    await creator.user.send_dm("one")
    await world.stop()
    await world.env.advance_time(3600)
    await ann.send(unused, f"{world.bot} second")
    for text in ("two", "three"):
        await creator.user.send_dm(text)

    await world.start(**settings)
    await world.start(**settings)
    assert world.texts_in(used) == world.texts_in(unused) == ["Answer 1"]
    assert world.texts_in(creator.user.dm_channel)[1:] == ["Answer 1", "Answer 2", "Answer 3"]
