# Generated from kibitz/contracts/v1/export.proto by `make contracts`. Do not edit.

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator

from kibitz.contracts.rpc import Client, Servicer
from kibitz.contracts.v1 import export_pb2, privacy_pb2

_SERVICE = export_pb2.DESCRIPTOR.services_by_name["ExportService"]


class ExportClient(Client):
    def export(self, request: privacy_pb2.UserRef) -> AsyncGenerator[export_pb2.ExportedRecord, None]:
        return self._caller.stream(_SERVICE.methods_by_name["Export"], request, export_pb2.ExportedRecord)


class ExportServicer(Servicer, ABC):
    descriptor = _SERVICE

    @abstractmethod
    def export(self, request: privacy_pb2.UserRef) -> AsyncGenerator[export_pb2.ExportedRecord, None]: ...
