"""Applies a sender's edit or deletion of a message, to the archive and then to memory."""

from collections.abc import Sequence

from kibitz.contracts.stored.v1.message_pb2 import Utterance
from kibitz.contracts.v1.memory_sleep_pb2 import RereadRequest
from kibitz.contracts.v1.memory_sleep_rpc import MemorySleepClient
from kibitz.contracts.v1.privacy_pb2 import BlankRequest, EditRequest
from kibitz.contracts.v1.privacy_rpc import PrivacyClient
from kibitz.contracts.v1.turn_pb2 import Room
from kibitz.shared.agents.runtime import Runtime


async def forget_messages(runtime: Runtime, room: Room, message_ids: Sequence[str]) -> None:
    """Also forgets the replies to them, and all that was derived from them. It is safe to retry."""
    await runtime.client(PrivacyClient).blank(BlankRequest(room=room, message_ids=message_ids))
    await runtime.client(MemorySleepClient).reread(RereadRequest(room=room, message_ids=message_ids))


async def edit_message(
    runtime: Runtime, room: Room, message: Utterance, file_names: Sequence[str] | None = None
) -> None:
    """Replies lose the words that were edited away. It is safe to retry."""
    files = None if file_names is None else EditRequest.FileNames(names=file_names)
    await runtime.client(PrivacyClient).edit(EditRequest(room=room, message=message, files=files))
    await runtime.client(MemorySleepClient).reread(RereadRequest(room=room, message_ids=[message.id]))
