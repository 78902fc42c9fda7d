"""Deletes the uploads of a message that was refused."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress

from kibitz.contracts.stored.v1.message_pb2 import File
from kibitz.contracts.v1.rooms_pb2 import DiscardUploadsRequest
from kibitz.contracts.v1.rooms_rpc import RoomClient
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.errors import KibitzError


@asynccontextmanager
async def discarding_files_if_refused(runtime: Runtime, user: str, files: Sequence[File]) -> AsyncIterator[None]:
    """If the deletion fails, they expire later, like any upload that no message uses."""
    try:
        yield
    except KibitzError:
        if ids := [file.id for file in files]:
            discarding = DiscardUploadsRequest(user=user, file_ids=ids)
            with suppress(KibitzError):
                await runtime.client(RoomClient, retry_seconds=0).discard_uploads(discarding)
        raise
