# Generated from kibitz/contracts/v1/trace.proto by `make contracts`. Do not edit.

from abc import ABC, abstractmethod

from google.protobuf import empty_pb2

from kibitz.contracts.rpc import Client, Servicer
from kibitz.contracts.v1 import trace_pb2

_SERVICE = trace_pb2.DESCRIPTOR.services_by_name["TraceService"]


class TraceClient(Client):
    async def store_spans(self, request: trace_pb2.StoreSpansRequest) -> empty_pb2.Empty:
        return await self._caller.unary(_SERVICE.methods_by_name["StoreSpans"], request, empty_pb2.Empty)

    async def get_trace(self, request: trace_pb2.GetTraceRequest) -> trace_pb2.StoredTrace:
        return await self._caller.unary(_SERVICE.methods_by_name["GetTrace"], request, trace_pb2.StoredTrace)


class TraceServicer(Servicer, ABC):
    descriptor = _SERVICE

    @abstractmethod
    async def store_spans(self, request: trace_pb2.StoreSpansRequest) -> empty_pb2.Empty: ...

    @abstractmethod
    async def get_trace(self, request: trace_pb2.GetTraceRequest) -> trace_pb2.StoredTrace: ...
