"""Cleans up after a turn whose client has disconnected, or a message that was refused."""

import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager, suppress

from kibitz.contracts.stored.v1.message_pb2 import File
from kibitz.contracts.v1.rooms_pb2 import DiscardUploadsRequest
from kibitz.contracts.v1.rooms_rpc import RoomClient
from kibitz.contracts.v1.state_pb2 import TurnRef
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.contracts.v1.turn_pb2 import TURN_STATUS_PENDING, Turn
from kibitz.gateway.turns.client import Updates
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.errors import KibitzError

log = logging.getLogger(__name__)


async def cancel_on_disconnect(runtime: Runtime, updates: Updates) -> Updates:
    """Passes the updates on. If they end or are closed before the turn has ended, it is cancelled."""
    pending = ""
    try:
        async with aclosing(updates):
            async for update in updates:
                if isinstance(update, Turn):
                    pending = update.id if update.status == TURN_STATUS_PENDING else ""
                yield update
    finally:
        if pending:
            # The follower's own task is being cancelled, or is past its deadline.
            runtime.spawn(_cancel(runtime, pending))


async def _cancel(runtime: Runtime, turn_id: str) -> None:
    try:
        await runtime.client(StateClient).cancel(TurnRef(id=turn_id))
    except KibitzError as error:
        log.warning("Turn %s goes on, though its client has left: %s", turn_id, error)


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
