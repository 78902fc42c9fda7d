import random

import pytest
import sqlalchemy as sa

from kibitz.contracts.v1.state_pb2 import FileRef, PutFileRequest
from kibitz.contracts.v1.turn_pb2 import Room
from kibitz.shared.agents.turns.file_parts import PART_BYTES, all_parts, get_first_part, put_in_parts
from kibitz.shared.platform.database import open_database
from kibitz.shared.platform.errors import NotFoundError, RateLimitedError
from kibitz.shared.platform.settings import Settings
from kibitz.state import files as file_rows
from kibitz.state.files import get_file
from kibitz.state.migrations.upgrade import upgrade
from kibitz.state.rooms.store import lock_room
from kibitz.state.tables import file_parts, files

ROOM = Room(agent="bot", owner="ann", name="chat")


def upload(size):
    return PutFileRequest(room=ROOM, user="ann", name="scan.bin", content=random.Random(size).randbytes(size))


async def test_a_file_of_any_size_comes_back_whole_and_leaves_no_part(runtime, state):
    for sent in map(upload, (0, PART_BYTES, PART_BYTES + 1, 12 * PART_BYTES)):
        file = await put_in_parts(state, upload(len(sent.content)), sent.content)
        assert b"".join([part async for part in all_parts(state, await get_first_part(state, file.id))]) == sent.content
        assert await state.put_file(sent) == file
        assert (await state.get_file(FileRef(id=file.id))).content == sent.content
    await runtime.database.transact(lambda db: db.execute(files.delete()))
    assert await runtime.database.read(lambda db: db.execute(sa.select(file_parts)).all()) == []


async def test_a_file_that_a_crash_cut_short_is_not_served_until_it_is_sent_again(runtime, state):
    file = await state.put_file(sent := upload(3 * PART_BYTES))
    await runtime.database.transact(lambda db: db.execute(file_parts.delete().filter_by(start=2 * PART_BYTES)))
    with pytest.raises(NotFoundError):
        await state.get_file(FileRef(id=file.id))
    assert await state.put_file(sent) == file
    assert (await state.get_file(FileRef(id=file.id))).content == sent.content


async def test_a_large_file_of_an_earlier_release_opens_whole(storage):
    content = upload(2 * PART_BYTES + 5).content

    def store_and_upgrade(db):
        upgrade(db, "0012")
        described = {"id": "old", "user_id": "ann", "name": "scan.bin", "media_type": "", "size": len(content)}
        db.execute(files.insert().values(**described, room_id=lock_room(db, ROOM), stored_at=0, content=content))
        upgrade(db)
        return get_file(db, FileRef(id="old")).content, db.scalar(sa.select(sa.func.length(files.c.content)))

    async with open_database(Settings(**storage)) as database:
        assert await database.transact(store_and_upgrade) == (content, PART_BYTES)


async def test_a_persons_large_files_are_limited_by_the_hour(state, clock, monkeypatch):
    monkeypatch.setattr(file_rows, "MAX_BYTES_AN_HOUR", 4 * PART_BYTES)
    await state.put_file(upload(3 * PART_BYTES))
    with pytest.raises(RateLimitedError, match="2 MiB an hour"):
        await state.put_file(upload(2 * PART_BYTES))
    clock.now += 3601
    assert await state.put_file(upload(2 * PART_BYTES))
