"""The queue that spaces the requests to each geocoder, and the cache of their answers, which are tied to no person."""

import math
from typing import Any

import sqlalchemy as sa
from google.protobuf.empty_pb2 import Empty

from kibitz.contracts.v1.geocoding_pb2 import GeocoderAnswer, GeocoderPause, Permit, PermitRequest
from kibitz.contracts.v1.geocoding_rpc import GeocodingServicer
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.bus.payer import payer
from kibitz.shared.platform.database import insert
from kibitz.shared.platform.errors import RateLimitedError
from kibitz.shared.platform.runtime import Clock
from kibitz.shared.web.geocoding import BUSY, LONGEST_WAIT_SECONDS
from kibitz.state.tables import geocoder_answers as answers
from kibitz.state.tables import geocoder_queues as queues

_TRIM_SECONDS = 300

KEPT_SECONDS = 7 * 24 * 3600
MAX_ANSWERS = 20_000
MAX_BYTES = 32 * 2**20


class GeocodingService(GeocodingServicer):
    def __init__(self, runtime: Runtime) -> None:
        self._database = runtime.database
        self._now = runtime.clock

    async def request_permit(self, request: PermitRequest) -> Permit:
        if answer := await self._database.read(lambda db: _cached_answer(db, request.digest, self._now()), brief=True):
            return Permit(cached_answer=answer)
        account = payer.get()

        def permit(connection: sa.Connection) -> Permit:
            if not (wait := _seconds_to_wait(connection, request, account, self._now)):
                _expect_answer(connection, request.digest, self._now())
            return Permit(wait_seconds=wait)

        return await self._database.transact(permit, brief=True)

    async def cache_answer(self, request: GeocoderAnswer) -> Empty:
        storing = answers.update().filter_by(digest=request.digest).values(encrypted=request.encrypted)
        await self._database.transact(lambda db: db.execute(storing))
        return Empty()

    async def pause(self, request: GeocoderPause) -> Empty:
        await self._database.transact(lambda db: _pause(db, request, self._now()), brief=True)
        return Empty()

    async def trim(self) -> None:
        idle = queues.delete().where(queues.c.ends_at < self._now(), queues.c.paused_until < self._now())
        await self._database.transact(lambda db: db.execute(idle))
        await self._database.transact(lambda db: _trim_cache(db, self._now()))


async def start(runtime: Runtime) -> None:
    service = GeocodingService(runtime)
    await runtime.serve(service)
    runtime.every(_TRIM_SECONDS, "Trimming the geocoders' cache", service.trim)


def _seconds_to_wait(connection: sa.Connection, request: PermitRequest, account: str, clock: Clock) -> float:
    """Zero lets the request go. A slot only says when to ask again, so a caller that is late cannot crowd the next."""
    queue = _locked_queue(connection, request.server)
    now, interval = clock(), request.interval_seconds
    if (paused := queue.paused_until - now) > 0:
        message = f"The geocoder has failed, and is left alone for another {math.ceil(paused)} s."
        raise RateLimitedError(message).with_retry_after(paused)
    slots = [(at, holder) for at, holder in queue.slots if at > now]
    updating = queues.update().filter_by(server=request.server)
    if not request.has_waited and (wait := float(queue.ends_at - now)) > 0:
        own = sum(holder == account for _, holder in slots)
        if wait > LONGEST_WAIT_SECONDS or (own and (own + 1) * interval > LONGEST_WAIT_SECONDS / 2):
            raise RateLimitedError(BUSY).with_retry_after(wait)
        connection.execute(updating.values(ends_at=queue.ends_at + interval, slots=[*slots, (queue.ends_at, account)]))
        return wait
    if queue.free_at > now:
        return float(queue.free_at - now)
    ends_at = max(queue.ends_at, now + interval * (1 + len(slots)))
    connection.execute(updating.values(free_at=now + interval, ends_at=ends_at, slots=slots))
    return 0


def _pause(connection: sa.Connection, request: GeocoderPause, now: float) -> None:
    until = max(_locked_queue(connection, request.server).paused_until, now + request.seconds)
    connection.execute(queues.update().filter_by(server=request.server).values(paused_until=until))


def _locked_queue(connection: sa.Connection, server: str) -> sa.Row[Any]:
    empty = insert(connection, queues).values(server=server, free_at=0, ends_at=0, paused_until=0, slots=[])
    locking = empty.on_conflict_do_update(index_elements=["server"], set_={"server": server})
    return connection.execute(locking.returning(queues)).one()


def _cached_answer(connection: sa.Connection, digest: str, now: float) -> bytes:
    fresh = sa.select(answers.c.encrypted).where(answers.c.digest == digest, answers.c.asked_at > now - KEPT_SECONDS)
    return connection.scalar(fresh) or b""


def _expect_answer(connection: sa.Connection, digest: str, now: float) -> None:
    """Adds an empty row for the answer to fill, so that one which arrives after an erasure is not stored."""
    empty = {"asked_at": now, "encrypted": b""}
    adding = insert(connection, answers).values(digest=digest, **empty)
    connection.execute(adding.on_conflict_do_update(index_elements=["digest"], set_=empty))


def clear_cache(connection: sa.Connection) -> None:
    connection.execute(answers.delete())


def _trim_cache(connection: sa.Connection, now: float) -> None:
    newest_first = (answers.c.asked_at.desc(), answers.c.digest)
    running = sa.select(
        answers.c.digest,
        sa.func.count().over(order_by=newest_first).label("answers"),
        sa.func.sum(sa.func.length(answers.c.encrypted)).over(order_by=newest_first).label("size"),
    ).subquery()
    surplus = sa.select(running.c.digest).where((running.c.answers > MAX_ANSWERS) | (running.c.size > MAX_BYTES))
    connection.execute(
        answers.delete().where(answers.c.digest.in_(surplus) | (answers.c.asked_at <= now - KEPT_SECONDS))
    )
