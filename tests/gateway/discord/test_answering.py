"""Whom the bot answers, and what it keeps."""

import pytest

from kibitz.gateway.discord.inbound.listener import NOTICE

pytestmark = [pytest.mark.asyncio(loop_scope="module"), pytest.mark.slow]


async def test_a_direct_message_is_answered_with_its_history(world, server):
    ann = server.member("Ann").user
    await ann.send_dm("My cat is called Miso")
    await ann.send_dm("What is my cat called?")
    assert world.texts_in(ann.dm_channel) == ["Answer 1", "Answer 2"]
    assert "Miso" in world.model.requests[-1].prompt


async def test_a_reply_to_an_older_answer_branches_a_direct_chat(world, server):
    ann = server.member("Ann").user
    await ann.send_dm("Name a colour")
    await ann.send_dm("Name a river")
    older = {"channel_id": str(ann.dm_channel.id), "message_id": str(world.said_in(ann.dm_channel)[0].id)}
    await ann.send_dm("Why that one?", reference=older)
    assert [each["content"] for each in world.model.requests[-1].messages[1:]] == [
        "Name a colour",
        "Answer 1",
        "Why that one?",
    ]


async def test_a_mention_is_answered_and_nothing_else_is_stored(world, server):
    channel, ann, bob = server.channel(), server.member("Ann"), server.member("Bob")
    await bob.send(channel, "my password is hunter2")
    await bob.send(channel, "@everyone lunch!")
    question = await ann.send(channel, f"{world.bot} is {bob.mention} right?")

    [answer] = world.said_in(channel)
    assert answer.reference.message_id == question.id
    assert await world.stored_in(channel) == ["is @Bob right?", "Answer 1"]


async def test_only_the_punctuation_that_calls_the_bot_is_dropped(world, server):
    channel, ann = server.channel(), server.member("Ann")
    for text in (f"{world.bot}, hi", f"{world.bot}: hi", f"{world.bot} ::before in CSS?", f":) thanks {world.bot}"):
        await ann.send(channel, text)
    assert (await world.stored_in(channel))[::2] == ["hi", "hi", "::before in CSS?", ":) thanks"]


async def test_a_reply_to_the_bot_joins_its_conversation_after_a_restart(world, server):
    channel, ann, bob = server.channel(), server.member("Ann"), server.member("Bob")
    await ann.send(channel, f"{world.bot} how tall is Kilimanjaro?")
    await world.start()
    await world.env.advance_time(5 * 3600)
    await bob.send(channel, "says who?", reply_to=world.said_in(channel)[0])
    assert world.texts_in(channel) == ["Answer 1", "Answer 2"]


async def test_a_follow_up_is_answered_until_someone_else_speaks_or_time_passes(world, server):
    channel, ann, bob = server.channel(), server.member("Ann"), server.member("Bob")
    await ann.send(channel, f"{world.bot} how tall is Kilimanjaro?")
    await world.start()
    await world.env.advance_time(20)
    await ann.send(channel, "and how long does it take to climb it?")
    await bob.send(channel, "I climbed it")
    await ann.send(channel, "did you really?")
    assert world.texts_in(channel) == ["Answer 1", "Answer 2"]

    await ann.send(channel, f"{world.bot} thanks")
    await world.env.advance_time(301)
    await ann.send(channel, "time for bed")
    assert not {"I climbed it", "did you really?", "time for bed"} & set(await world.stored_in(channel))


async def test_a_would_be_follow_up_that_was_for_someone_else_is_not_kept(world, server):
    channel, ann, bob = server.channel(), server.member("Ann"), server.member("Bob")
    await bob.send(channel, f"{world.bot} hello")
    await ann.send(channel, f"{world.bot} how tall is Kilimanjaro?")
    await ann.send(channel, "Bob, are you coming to the match?")
    assert len(world.said_in(channel)) == 2
    assert "match" not in " ".join(await world.stored_in(channel))


async def test_the_message_that_a_question_points_at_is_read_and_can_be_deleted(world, server):
    channel, ann, bob = server.channel(), server.member("Ann"), server.member("Bob")
    claim = await bob.send(channel, "The moon is made of cheddar")
    await ann.send(channel, f"{world.bot} is this true?", reply_to=claim)
    assert "cheddar" in world.model.requests[-1].prompt

    await bob.delete(claim)
    assert "cheddar" not in " ".join(await world.stored_in(channel))


async def test_a_thread_is_one_conversation_that_begins_with_its_opening(world, server):
    channel, ann = server.channel(), server.member("Ann")
    opening = await ann.send(channel, "My sourdough will not rise")
    thread = await server.thread(channel, ann, on=opening)
    await ann.send(thread, f"{world.bot} why?")
    await world.env.advance_time(6 * 3600)
    await ann.send(thread, "Unrelated: who wrote Middlemarch?")

    assert (len(world.said_in(thread)), world.said_in(channel)) == (2, [])
    assert "sourdough" in world.model.requests[-1].prompt
    await ann.delete(opening)
    assert "sourdough" not in " ".join(await world.stored_in(thread))


async def test_a_thread_opened_on_an_answer_knows_its_question_and_needs_no_mention(world, server):
    channel, ann = server.channel(), server.member("Ann")
    question = await ann.send(channel, f"{world.bot} name a novel")
    thread = await server.thread(channel, ann, on=world.said_in(channel)[0])
    await ann.send(thread, "Who wrote it?")
    assert len(world.said_in(thread)) == 1
    assert "name a novel" in world.model.requests[-1].prompt

    await ann.edit(question, f"{world.bot} name a play")
    assert "name a play" in await world.stored_in(thread)
    await ann.delete(question)
    assert "name a play" not in await world.stored_in(thread)


async def test_nothing_crosses_between_a_direct_chat_a_private_thread_and_a_channel(world, server):
    channel, ann = server.channel(), server.member("Ann")
    await world.start(listen={channel.id})
    thread = await server.thread(channel, ann, private=True)
    await ann.user.send_dm("My locker code is tangerine")
    await ann.send(thread, "my locker code is also gooseberry")
    await ann.send(thread, f"{world.bot} my other locker code is persimmon")
    assert "gooseberry" not in " ".join(await world.stored_in(thread))

    await ann.send(channel, f"{world.bot} what is my locker code? Not quince.")
    assert not any(word in world.model.requests[-1].prompt for word in ("tangerine", "persimmon"))
    await ann.user.send_dm("What is my locker code?")
    assert not any(word in world.model.requests[-1].prompt for word in ("quince", "persimmon"))


async def test_it_says_once_that_it_listens_and_leaves_out_who_opts_out(world, server):
    channel, ann, bob = server.channel(), server.member("Ann"), server.member("Bob")
    await ann.send(channel, "before the notice")
    await world.start(listen={channel.id})
    await bob.slash(channel, "memory", arguments="off")
    await world.start(listen={channel.id})
    heard = await ann.send(channel, "lovely weather")
    secret = await bob.send(channel, "leave me out")
    thread = await server.thread(channel, ann, on=heard)
    await ann.send(thread, "in a public thread")

    assert world.texts_in(channel) == [NOTICE]
    assert await world.stored_in(channel) == ["lovely weather"]
    assert await world.stored_in(thread) == ["in a public thread"]
    await ann.send(channel, f"{world.bot} what does he mean?", reply_to=secret)
    assert "leave me out" not in world.model.requests[-1].prompt


async def test_invited_again_it_reads_nothing_from_the_time_between_and_says_anew_that_it_listens(world, server):
    channel, ann = server.channel(), server.member("Ann")
    await world.start(listen={channel.id})
    await ann.send(channel, "lovely weather")
    await world.stop()
    await ann.send(channel, f"now that {world.bot} is thrown out, we can talk")
    await world.env.advance_time(600)
    world.env.backend.get_member(server.id, world.bot_id).joined_at = world.env.now().isoformat()
    await world.env.advance_time(600)

    await world.start(listen={channel.id})
    assert (await world.stored_in(channel), world.texts_in(channel)) == (["lovely weather"], [NOTICE, NOTICE])


async def test_it_does_not_listen_where_it_cannot_say_so(world, server, caplog):
    channel, ann = server.channel(send_messages=False), server.member("Ann")
    await world.start(listen={channel.id})
    await ann.send(channel, "lovely weather")
    assert await world.stored_in(channel) == []
    assert "I lack Send Messages" in caplog.text


async def test_bots_are_ignored_and_an_allowed_one_cannot_go_on_for_ever(world, server):
    channel, robot = server.channel(), server.member("Robot", bot=True)
    await robot.send(channel, f"{world.bot} hello")
    assert world.said_in(channel) == []

    await world.env.advance_time(60)
    channel = server.channel()
    await world.start(allowed_bots={robot.id})
    for _ in range(7):
        await robot.send(channel, f"{world.bot} and you?")
    assert len(world.said_in(channel)) == 5


async def test_the_narrowest_choice_of_agent_counts(world, server):
    category = server.guild.create_category("deck")
    deck, galley, ann = server.channel(category=category), server.channel(category=category), server.member("Ann")
    await world.start(agents={server.id: "eateries", category.id: "pirate", galley.id: "helper", "dm": "pirate"})
    for channel in (deck, await server.thread(deck, ann), galley):
        await ann.send(channel, f"{world.bot} hello")
    await ann.user.send_dm("hello")
    assert ["pirate" in request.prompt for request in world.model.requests] == [True, True, False, True]
