# Generated from kibitz/contracts/v1/geocoding.proto by `make contracts`. Do not edit.

from abc import ABC, abstractmethod

from google.protobuf import empty_pb2

from kibitz.contracts.rpc import Client, Servicer
from kibitz.contracts.v1 import geocoding_pb2

_SERVICE = geocoding_pb2.DESCRIPTOR.services_by_name["GeocodingService"]


class GeocodingClient(Client):
    async def request_permit(self, request: geocoding_pb2.PermitRequest) -> geocoding_pb2.Permit:
        return await self._caller.unary(_SERVICE.methods_by_name["RequestPermit"], request, geocoding_pb2.Permit)

    async def cache_answer(self, request: geocoding_pb2.GeocoderAnswer) -> empty_pb2.Empty:
        return await self._caller.unary(_SERVICE.methods_by_name["CacheAnswer"], request, empty_pb2.Empty)

    async def pause(self, request: geocoding_pb2.GeocoderPause) -> empty_pb2.Empty:
        return await self._caller.unary(_SERVICE.methods_by_name["Pause"], request, empty_pb2.Empty)


class GeocodingServicer(Servicer, ABC):
    descriptor = _SERVICE

    @abstractmethod
    async def request_permit(self, request: geocoding_pb2.PermitRequest) -> geocoding_pb2.Permit: ...

    @abstractmethod
    async def cache_answer(self, request: geocoding_pb2.GeocoderAnswer) -> empty_pb2.Empty: ...

    @abstractmethod
    async def pause(self, request: geocoding_pb2.GeocoderPause) -> empty_pb2.Empty: ...
