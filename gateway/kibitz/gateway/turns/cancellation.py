"""Cancels a turn whose client has disconnected."""

import logging
from contextlib import aclosing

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
