"""What a refused message leaves behind."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress

from kibitz.contracts.stored.v1.message_pb2 import File
from kibitz.contracts.v1.rooms_pb2 import DiscardUploadsRequest
from kibitz.contracts.v1.rooms_rpc import RoomClient
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.errors import KibitzError


@asynccontextmanager
async def discarding_files_if_refused(runtime: Runtime, user: str, files: Sequence[File]) -> AsyncIterator[None]:
    """Those that cannot be deleted now go when they have waited too long for a message."""
    try:
        yield
    except KibitzError:
        if ids := [file.id for file in files]:
            discarding = DiscardUploadsRequest(user=user, file_ids=ids)
            with suppress(KibitzError):
                await runtime.client(RoomClient, retry_seconds=0).discard_uploads(discarding)
        raise
