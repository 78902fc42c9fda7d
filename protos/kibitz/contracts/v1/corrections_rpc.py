# Generated from kibitz/contracts/v1/corrections.proto by `make contracts`. Do not edit.

from abc import ABC, abstractmethod

from google.protobuf import empty_pb2

from kibitz.contracts.rpc import Client, Servicer
from kibitz.contracts.v1 import corrections_pb2

_SERVICE = corrections_pb2.DESCRIPTOR.services_by_name["CorrectionService"]


class CorrectionClient(Client):
    async def put_correction(self, request: corrections_pb2.PutCorrectionRequest) -> corrections_pb2.Correction:
        return await self._caller.unary(_SERVICE.methods_by_name["PutCorrection"], request, corrections_pb2.Correction)

    async def delete_correction(self, request: corrections_pb2.CorrectionRef) -> empty_pb2.Empty:
        return await self._caller.unary(_SERVICE.methods_by_name["DeleteCorrection"], request, empty_pb2.Empty)

    async def list_corrections(self, request: corrections_pb2.ListCorrectionsRequest) -> corrections_pb2.CorrectionList:
        return await self._caller.unary(
            _SERVICE.methods_by_name["ListCorrections"], request, corrections_pb2.CorrectionList
        )


class CorrectionServicer(Servicer, ABC):
    descriptor = _SERVICE

    @abstractmethod
    async def put_correction(self, request: corrections_pb2.PutCorrectionRequest) -> corrections_pb2.Correction: ...

    @abstractmethod
    async def delete_correction(self, request: corrections_pb2.CorrectionRef) -> empty_pb2.Empty: ...

    @abstractmethod
    async def list_corrections(
        self, request: corrections_pb2.ListCorrectionsRequest
    ) -> corrections_pb2.CorrectionList: ...
