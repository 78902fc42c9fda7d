"""Stops a turn whose reply nobody is waiting for."""

import logging
from collections.abc import AsyncGenerator
from contextlib import aclosing

from kibitz.contracts.v1.state_pb2 import TurnRef
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.contracts.v1.turn_pb2 import TURN_STATUS_PENDING, Turn
from kibitz.gateway.turns.client import Delta
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.errors import KibitzError

log = logging.getLogger(__name__)


async def cancelled_if_left(
    runtime: Runtime, updates: AsyncGenerator[Turn | Delta, None]
) -> AsyncGenerator[Turn | Delta, None]:
    """The same updates. If they end or are closed before the turn has ended, it is cancelled."""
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
