"""Sends and fetches files in parts, because copying or writing a whole file at once would hold up turns."""

import asyncio
import hashlib
from collections.abc import AsyncIterator

from kibitz.contracts.stored.v1.message_pb2 import File
from kibitz.contracts.v1.state_pb2 import FilePart, FileRef, PutFileRequest, StoredFile
from kibitz.contracts.v1.state_rpc import StateClient

PART_BYTES = 512 * 1024


def later_starts(size: int) -> range:
    return range(PART_BYTES, size, PART_BYTES)


async def put_in_parts(state: StateClient, described: PutFileRequest, content: bytes) -> File:
    described.content, described.size = content[:PART_BYTES], len(content)
    described.digest = (await asyncio.to_thread(hashlib.sha256, content)).digest()
    file = await state.put_file(described)
    for start in later_starts(file.size):
        await state.put_file_part(FilePart(file_id=file.id, start=start, content=content[start : start + PART_BYTES]))
    return file


async def get_first_part(state: StateClient, file_id: str) -> StoredFile:
    return await state.get_file(FileRef(id=file_id, part_start=0))


async def all_parts(state: StateClient, first: StoredFile) -> AsyncIterator[bytes]:
    yield first.content
    for start in later_starts(first.file.size):
        yield (await state.get_file(FileRef(id=first.file.id, part_start=start))).content
