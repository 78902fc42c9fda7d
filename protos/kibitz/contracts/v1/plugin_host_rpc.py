# Generated from kibitz/contracts/v1/plugin_host.proto by `make contracts`. Do not edit.

from abc import ABC, abstractmethod

from kibitz.contracts.rpc import Client, Servicer
from kibitz.contracts.v1 import plugin_host_pb2, turn_pb2

_SERVICE = plugin_host_pb2.DESCRIPTOR.services_by_name["PluginHostService"]


class PluginHostClient(Client):
    async def open_turn(self, request: turn_pb2.TurnContext) -> plugin_host_pb2.Toolbox:
        return await self._caller.unary(_SERVICE.methods_by_name["OpenTurn"], request, plugin_host_pb2.Toolbox)

    async def call_tool(self, request: plugin_host_pb2.CallToolRequest) -> plugin_host_pb2.ToolResult:
        return await self._caller.unary(_SERVICE.methods_by_name["CallTool"], request, plugin_host_pb2.ToolResult)


class PluginHostServicer(Servicer, ABC):
    descriptor = _SERVICE

    @abstractmethod
    async def open_turn(self, request: turn_pb2.TurnContext) -> plugin_host_pb2.Toolbox: ...

    @abstractmethod
    async def call_tool(self, request: plugin_host_pb2.CallToolRequest) -> plugin_host_pb2.ToolResult: ...
