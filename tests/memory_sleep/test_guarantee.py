"""Guarantee 4, against a plain model of who may remember what."""

import random
import re
from dataclasses import dataclass

import pytest

from tests.support.memory import claim

USERS = ["ann", "anna", "Ann", "ann.*", "an%", "a_n", "ann b", "ann/memories", "ann\n", "añn"]
CHANNELS = ["ann", "ann/2", "news"]
SHARED = "news"
SECRET = re.compile(r"zq\d+x")


@dataclass(frozen=True)
class Said:
    secret: str
    user: str
    channel: str | None


def allowed(record, user, channel):
    if channel:
        return {each.secret for each in record if each.channel in (channel, SHARED)}
    return {each.secret for each in record if each.user == user and not each.channel}


@pytest.mark.parametrize("seed", [1, pytest.param(2, marks=pytest.mark.slow), pytest.param(3, marks=pytest.mark.slow)])
async def test_each_place_remembers_its_own_and_nothing_that_was_erased(start, storage, mind, seed):
    bot, chance = await start(storage, shared_channels=SHARED), random.Random(seed)
    record, erased, prompted = [], set(), set()

    async def check(user, channel):
        where = {"channel": channel} if channel else {}
        recalled = await bot.recall(user, "locker code", k=1000, **where)
        assert set(SECRET.findall(" ".join(recalled))) == allowed(record, user, channel)
        own = {each.secret for each in record if each.user == user}
        assert set(SECRET.findall(" ".join(await bot.memories(user)))) <= own

    for step in range(60):
        user, channel = chance.choice(USERS), chance.choice([None, None, None, *CHANNELS])
        secret = f"zq{step}x"
        text = f"My locker code is {secret}"
        mind.claims[secret] = [claim(f"Locker code is {secret}", "locker")]
        match chance.choices(["say", "record", "sleep", "erase", "check"], [8, 3, 1, 2, 3])[0]:
            case "record" if channel:
                record.append(Said(secret, user, channel))
                await bot.record(channel, (secret, user, text))
            case "say" | "record":
                record.append(Said(secret, user, channel))
                await bot.say(user, text, chance.choice(CHANNELS), **({"channel": channel} if channel else {}))
                told = set(SECRET.findall(mind.prompts[-1]))
                assert told <= allowed(record, user, channel)
                prompted |= told - {secret}
            case "sleep":
                await bot.sleep()
            case "erase" if record:
                user = chance.choice(record).user
                erased |= {each.secret for each in record if each.user == user}
                record = [each for each in record if each.user != user]
                await bot.erase(user)
                assert not erased & set(SECRET.findall(await bot.everything_stored()))
            case _:
                await check(user, channel)

    await bot.sleep()
    for user, channel in [*((user, None) for user in USERS), *((USERS[0], channel) for channel in CHANNELS)]:
        await check(user, channel)
    assert erased
    assert prompted
    assert not erased & set(SECRET.findall(await bot.everything_stored()))
