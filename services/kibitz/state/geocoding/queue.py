"""Spaces the requests to each geocoder, in a short queue that people share."""

import math
from typing import Any

import sqlalchemy as sa

from kibitz.contracts.v1.geocoding_pb2 import GeocoderPause, PermitRequest
from kibitz.shared.platform.database import insert
from kibitz.shared.platform.errors import RateLimitedError
from kibitz.shared.platform.runtime import Clock
from kibitz.shared.web.geocoding import BUSY, LONGEST_WAIT_SECONDS
from kibitz.state.tables import geocoder_queues as queues


def seconds_to_wait(connection: sa.Connection, request: PermitRequest, payer: str, clock: Clock) -> float:
    """Zero lets the request go. A slot only says when to ask again, so a caller that is late cannot crowd the next."""
    queue = _locked(connection, request.server)
    now, interval = clock(), request.interval_seconds
    if (paused := queue.paused_until - now) > 0:
        message = f"The geocoder has failed, and is left alone for another {math.ceil(paused)} s."
        raise RateLimitedError(message).with_retry_after(paused)
    slots = [(at, holder) for at, holder in queue.slots if at > now]
    updating = queues.update().filter_by(server=request.server)
    if not request.has_waited and (wait := float(queue.ends_at - now)) > 0:
        own = sum(holder == payer for _, holder in slots)
        if wait > LONGEST_WAIT_SECONDS or (own and (own + 1) * interval > LONGEST_WAIT_SECONDS / 2):
            raise RateLimitedError(BUSY).with_retry_after(wait)
        connection.execute(updating.values(ends_at=queue.ends_at + interval, slots=[*slots, (queue.ends_at, payer)]))
        return wait
    if queue.free_at > now:
        return float(queue.free_at - now)
    ends_at = max(queue.ends_at, now + interval * (1 + len(slots)))
    connection.execute(updating.values(free_at=now + interval, ends_at=ends_at, slots=slots))
    return 0


def pause(connection: sa.Connection, request: GeocoderPause, now: float) -> None:
    until = max(_locked(connection, request.server).paused_until, now + request.seconds)
    connection.execute(queues.update().filter_by(server=request.server).values(paused_until=until))


def drop_idle(connection: sa.Connection, now: float) -> None:
    connection.execute(queues.delete().where(queues.c.ends_at < now, queues.c.paused_until < now))


def _locked(connection: sa.Connection, server: str) -> sa.Row[Any]:
    empty = insert(connection, queues).values(server=server, free_at=0, ends_at=0, paused_until=0, slots=[])
    locking = empty.on_conflict_do_update(index_elements=["server"], set_={"server": server})
    return connection.execute(locking.returning(queues)).one()
