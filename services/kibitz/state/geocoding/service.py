"""The servicer for the geocoders' queue and cache."""

import sqlalchemy as sa
from google.protobuf.empty_pb2 import Empty

from kibitz.contracts.v1.geocoding_pb2 import GeocoderAnswer, GeocoderPause, Permit, PermitRequest
from kibitz.contracts.v1.geocoding_rpc import GeocodingServicer
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.bus.payer import payer
from kibitz.state.geocoding import cache, queue

_TRIM_SECONDS = 300


class GeocodingService(GeocodingServicer):
    def __init__(self, runtime: Runtime) -> None:
        self._database = runtime.database
        self._now = runtime.clock

    async def request_permit(self, request: PermitRequest) -> Permit:
        if answer := await self._database.read(lambda db: cache.find(db, request.digest, self._now()), brief=True):
            return Permit(cached_answer=answer)
        account = payer.get()

        def permit(connection: sa.Connection) -> Permit:
            if not (wait := queue.seconds_to_wait(connection, request, account, self._now)):
                cache.expect(connection, request.digest, self._now())
            return Permit(wait_seconds=wait)

        return await self._database.transact(permit, brief=True)

    async def cache_answer(self, request: GeocoderAnswer) -> Empty:
        await self._database.transact(lambda db: cache.store(db, request))
        return Empty()

    async def pause(self, request: GeocoderPause) -> Empty:
        await self._database.transact(lambda db: queue.pause(db, request, self._now()), brief=True)
        return Empty()

    async def trim(self) -> None:
        await self._database.transact(lambda db: queue.drop_idle(db, self._now()))
        await self._database.transact(lambda db: cache.trim(db, self._now()))


async def start(runtime: Runtime) -> None:
    service = GeocodingService(runtime)
    await runtime.serve(service)
    runtime.every(_TRIM_SECONDS, "Trimming the geocoders' cache", service.trim)
