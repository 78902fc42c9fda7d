"""Messages that their senders edit or delete."""

from kibitz.gateway.message_edits import edit_message, forget_messages
from kibitz.shared.agents.turns.submission import channel_room, private_room, utterance_of
from tests.support.memory import claim


async def test_an_edit_replaces_the_words_and_what_was_made_from_them(start, storage, mind):
    bot, room = await start(storage), private_room("pal", "ann", "chat")
    mind.claims = {"Oslo": [claim("Lives in Oslo")], "Bergen": [claim("Lives in Bergen")]}
    await bot.say("ann", "I live in Oslo", id="m1")
    await bot.sleep()
    assert list(await bot.memories("ann")) == ["Lives in Oslo"]

    await edit_message(bot.runtime, room, utterance_of("m1", "ann", "I live in Bergen"))
    assert await bot.recall("ann", "Where do I live?") == ["I live in Bergen"]
    await bot.sleep()
    assert list(await bot.memories("ann")) == ["Lives in Bergen"]
    await bot.say("ann", "Any tips?")
    assert "Bergen" in mind.prompts[-1]
    assert "Oslo" not in mind.prompts[-1]


async def test_a_deleted_message_is_forgotten_and_nobody_edits_anothers(bot):
    room = channel_room("pal", "general")
    await bot.record("general", ("m1", "ann", "The door code is 8642"), ("m2", "bob", "The door sticks"))
    await edit_message(bot.runtime, room, utterance_of("m2", "ann", "The door is mine"))
    await forget_messages(bot.runtime, room, ["m1", "never sent"])
    await edit_message(bot.runtime, room, utterance_of("m1", "ann", "The door code is back"))
    await forget_messages(bot.runtime, channel_room("pal", "unheard of"), ["m1"])
    assert await bot.recall("bob", "door", channel="general") == ["The door sticks"]
