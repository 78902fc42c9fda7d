"""What becomes of a lesson, its vectors and the replies that drew on it, on both databases."""

import asyncio
import io
import threading
from contextlib import asynccontextmanager
from functools import partial

import pytest
import sqlalchemy as sa

from kibitz.cli.backup.dump import export_to
from kibitz.cli.backup.restore import import_from
from kibitz.cli.embedded import embedded
from kibitz.contracts.stored.v1.lesson_pb2 import LessonPart
from kibitz.contracts.v1.agent_pb2 import AgentRef
from kibitz.contracts.v1.knowledge_pb2 import ConsultRequest
from kibitz.contracts.v1.lessons_pb2 import Lesson
from kibitz.contracts.v1.privacy_pb2 import UserRef
from kibitz.contracts.v1.privacy_rpc import PrivacyClient
from kibitz.contracts.v1.state_pb2 import TurnRef
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.gateway.lessons import known_lessons, teach, unlearn
from kibitz.gateway.message_edits import forget_messages
from kibitz.gateway.personal_data import export
from kibitz.retrieval.knowledge import lesson_vectors, lessons
from kibitz.retrieval.knowledge.service import KnowledgeService
from kibitz.shared.agents.turns.submission import channel_room
from kibitz.shared.platform.database import open_database
from kibitz.shared.platform.settings import Settings
from tests.support.commanding import Commander
from tests.support.model_server import ModelServer
from tests.support.stored import everything_in

ROOM = channel_room("desk", "thread")
ASKED = "Why does playback stutter on my television?"
BOBS = "Switch off the zanzibar overlay. Then set `quokka=77k41`."
CATS = "Playback stutters when subtitles are burned in."


def thread():
    said = [
        ("ann", LessonPart.KIND_QUESTION, ASKED),
        ("bob", LessonPart.KIND_ANSWER, BOBS),
        ("cat", LessonPart.KIND_ANSWER, CATS),
    ]
    parts = [
        LessonPart(user=user, message_id=f"m-{user}", sent_at=1, kind=kind, text=text) for user, kind, text in said
    ]
    return Lesson(id="stutter", agent="desk", room=ROOM, origin="tag", link="https://chat.example/1", parts=parts)


@pytest.fixture
def desk(tmp_path):
    (tmp_path / "hours.txt").write_text("The office opens at nine.")
    (tmp_path / "desk.yaml").write_text("knowledge: [hours.txt]")

    @asynccontextmanager
    async def opened(settings):
        async with embedded(settings, [tmp_path / "desk.yaml"]) as runtime:
            yield Commander(runtime, "desk", None)

    return opened


@pytest.fixture
def settings(storage):
    return Settings(sandbox="off", _env_file=None, **storage)


async def found_by(service):
    found = await service.consult(ConsultRequest(agent=AgentRef(name="desk"), queries=[ASKED]))
    return " ".join(each.text for each in found.results[0].passages)


async def places_with(bot, *words):
    return [name for name, text in (await everything_in(bot.runtime)).items() if any(it in text for it in words)]


async def erase(bot):
    await bot.runtime.client(PrivacyClient).erase_user(UserRef(user="bob"))


async def forget(bot):
    assert "Forgotten" in await bot.run("/forget zanzibar overlay", user="bob")


async def delete(bot):
    await forget_messages(bot.runtime, ROOM, ["m-bob"])


async def unlearn_and_erase(bot):
    await unlearn(bot.runtime, *await known_lessons(bot.runtime, "desk"))
    await erase(bot)


@pytest.mark.parametrize("remove", [erase, forget, delete, unlearn_and_erase])
async def test_a_persons_words_leave_every_table_and_do_not_come_back(desk, settings, remove):
    async with desk(settings) as bot:
        await teach(bot.runtime, thread())
        turn = await bot.say(ASKED, "dan")
        assert BOBS in turn.outcome.text
        assert turn.outcome.citations[0].link == "https://chat.example/1"
        assert [each["text"] for each in (await export(bot.runtime, "bob")).lessons] == [BOBS]

        await remove(bot)
        assert await places_with(bot, "zanzibar", "quokka", "77k41") == []
        assert "subtitles" in (await bot.runtime.client(StateClient).get_turn(TurnRef(id=turn.id))).outcome.text
        assert (await export(bot.runtime, "bob")).lessons == []
        assert [each.user for each in (await teach(bot.runtime, thread())).parts] == ["ann", "cat"]


async def test_a_replica_that_lags_gives_no_erased_words_and_no_vector_stays(desk, settings, monkeypatch):
    def vectors(db):
        tables = ("embeddings", "lesson_vectors")
        return [db.scalar(sa.text(f"SELECT count(*) FROM {name}")) for name in tables]

    async def lagging(_):
        pass

    async with desk(settings) as bot:
        before, replica = await bot.runtime.database.read(vectors), KnowledgeService(bot.runtime)
        await teach(bot.runtime, thread())
        assert BOBS in await found_by(replica)
        assert await bot.runtime.database.read(vectors) == [before[0], 1]

        with monkeypatch.context() as patched:
            patched.setattr(lessons.LessonIndex, "_read_changes", lagging)
            await erase(bot)
            assert await bot.runtime.database.read(vectors) == before
            assert "zanzibar" not in await found_by(replica)
        monkeypatch.setattr(lessons, "_UPDATE_WAIT_SECONDS", None)
        assert await found_by(replica) == CATS


async def test_a_model_that_repeated_a_lesson_without_citing_it_is_redacted(desk, storage):
    with ModelServer(lambda _: "Good question. Get rid of that Zanzibar overlay.") as model:
        async with desk(model.settings(sandbox="off", **storage)) as bot:
            await teach(bot.runtime, thread())
            assert "Zanzibar" in (await bot.say(ASKED, "dan")).outcome.text
            await erase(bot)
            assert await places_with(bot, "zanzibar", "Zanzibar") == []
            assert "messages" in await places_with(bot, "Good question.")


async def test_a_reply_that_is_being_written_starts_again_without_the_erased_words(desk, storage):
    is_asked, is_erased = threading.Event(), threading.Event()

    def answer(request):
        if "zanzibar" not in request.prompt:
            return "Try the subtitles."
        is_asked.set()
        is_erased.wait(60)
        return "Try the zanzibar overlay."

    with ModelServer(answer) as model:
        async with desk(model.settings(sandbox="off", lease_seconds=2, **storage)) as bot:
            await teach(bot.runtime, thread())
            saying = asyncio.create_task(bot.say(ASKED, "dan"))
            assert await asyncio.to_thread(is_asked.wait, 60)
            await erase(bot)
            is_erased.set()
            assert (await saying).outcome.text.startswith("Try the subtitles.")
            assert await places_with(bot, "zanzibar") == []


async def test_a_lesson_goes_with_its_last_answer_and_its_name_with_its_asker(desk, settings):
    async with desk(settings) as bot:
        await teach(bot.runtime, thread())
        await erase(bot)
        await bot.runtime.client(PrivacyClient).erase_user(UserRef(user="ann"))
        assert await bot.choices("unlearn") == [CATS]
        await bot.run("/learn The wombat room is upstairs.", user="cat")
        await bot.run("/forget everything confirm", user="cat")
        assert (await bot.choices("unlearn"), await places_with(bot, "television", "subtitles", "wombat")) == ([], [])
        assert not (await bot.in_service()).has_lessons


async def test_a_backup_carries_lessons_and_only_a_new_one_is_embedded(desk, settings, tmp_path, monkeypatch):
    backup, restored = io.BytesIO(), Settings(data_dir=tmp_path / "restored", sandbox="off", _env_file=None)
    async with desk(settings) as bot:
        await teach(bot.runtime, thread())
        await bot.say(ASKED, "dan")
        await bot.runtime.database.read(partial(export_to, backup))
    async with open_database(restored) as database:
        await database.transact(partial(import_from, io.BytesIO(backup.getvalue())))

    embedded_texts, encode = [], lesson_vectors.encode
    monkeypatch.setattr(lesson_vectors, "encode", lambda it, texts: embedded_texts.extend(texts) or encode(it, texts))
    async with desk(restored) as bot:
        await bot.run("/learn The wombat room is upstairs.")
        assert BOBS in (await bot.say(ASKED, "eve")).outcome.text
        assert {"wombat" in text for text in embedded_texts} == {True}
        await erase(bot)
        assert await places_with(bot, "zanzibar") == []
