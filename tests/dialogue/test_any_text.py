"""Any text gets a reply, and no stored message spoils a later turn."""

import random
import sys
import unicodedata
import uuid
from collections import defaultdict

import pytest
import pytest_asyncio

from kibitz.cli.environment import DEMO
from kibitz.contracts.v1.rooms_pb2 import RecordRequest
from kibitz.contracts.v1.rooms_rpc import RoomClient
from kibitz.contracts.v1.state_pb2 import SubmitRequest
from kibitz.gateway.turns.client import TurnClient
from kibitz.gateway.turns.result import turn_result
from kibitz.intent import understanding
from kibitz.shared.agents.turns.submission import channel_room, utterance_of
from kibitz.shared.language.text import fold
from kibitz.shared.platform.settings import Settings
from tests.support.shop import open_shop

pytestmark = pytest.mark.asyncio(loop_scope="module")

EMOTICONS = ["tacos ( ͡° ͜ʖ ͡°)", "\u0301", "near \u0301", "¯\\_(ツ)_/¯", "z\u0335a\u0336l \u0334\u0321go", "\u037a", "ﷺ"]
WORDS = (
    "tacos pizza jacket in near at on not no and or the second number under over between $ € km Street size "
    "is it open how many cheaper I want what about ship Canada 1 20 1/ /0 1e999 . ? - '"
)


def alphabets():
    """One for each category of Unicode, and for each way in which folding changes a character."""
    found = defaultdict(list)
    for character in map(chr, range(min(sys.maxunicode, 0x1FFFF))):
        folded = fold(character)
        found[unicodedata.category(character), min(len(folded), 2), " " in folded, folded.isascii()].append(character)
    return list(found.values())


ALPHABETS = alphabets()


def any_text(chance):
    def piece():
        if chance.random() < 0.5:
            return chance.choice(WORDS.split())
        return "".join(chance.choices(chance.choice(ALPHABETS), k=chance.choice([1, 1, 1, 2, 5])))

    text = "".join(piece() + chance.choice(["", " ", " "]) for _ in range(chance.randint(1, 6)))
    return text if text.strip() else any_text(chance)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def chat(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    async with open_shop(folder, Settings(data_dir=folder / "data", sandbox="off"), others=[DEMO]) as chat:
        yield chat


class Channel:
    def __init__(self, chat):
        self._runtime, self._room = chat().runtime, channel_room("demo", uuid.uuid4().hex)

    async def record(self, text, name):
        message = utterance_of(None, "ann", text, name)
        await self._runtime.client(RoomClient).record(RecordRequest(room=self._room, messages=[message]))
        return message.id

    async def say(self, text, reply_to):
        request = SubmitRequest(room=self._room, message=utterance_of(None, "bob", text, reply_to=reply_to))
        return turn_result(await TurnClient(self._runtime).take(request))


@pytest.mark.parametrize("text", EMOTICONS)
async def test_an_emoticon_gets_a_reply_and_leaves_its_channel_working(chat, text):
    assert (await chat("demo").say(text)).text
    channel = Channel(chat)
    assert (await channel.say("Pizza, please", await channel.record(text, "Ann"))).items


@pytest.mark.parametrize("agent", ["demo", "shop", "manual"])
async def test_any_text_gets_a_reply(chat, agent):
    chance = random.Random(agent)
    for _ in range(12):
        person = chat(agent)
        for text in [any_text(chance) for _ in range(8)]:
            assert (await person.say(text)).text, ascii(text)


async def test_any_text_in_a_channel_is_read_and_the_next_turn_has_a_reply(chat, caplog):
    chance, channel = random.Random(0), Channel(chat)
    for _ in range(40):
        said = await channel.record(any_text(chance), name=any_text(chance))
        assert (await channel.say(any_text(chance), said)).text
    assert [record.message for record in caplog.records if record.levelname == "ERROR"] == []


async def test_a_stored_message_that_cannot_be_read_is_passed_over(chat, monkeypatch):
    read = understanding.read
    monkeypatch.setattr(understanding, "read", lambda text, *rest: [][0] if text == "poison" else read(text, *rest))
    channel = Channel(chat)
    assert (await channel.say("Pizza, please", await channel.record("poison", "Ann"))).items
