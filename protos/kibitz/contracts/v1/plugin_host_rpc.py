# Generated from kibitz/contracts/v1/plugin_host.proto by `make contracts`. Do not edit.

from abc import ABC, abstractmethod

from google.protobuf import empty_pb2

from kibitz.contracts.rpc import Client, Servicer
from kibitz.contracts.stored.v1 import steps_pb2
from kibitz.contracts.v1 import plugin_host_pb2, turn_pb2

_SERVICE = plugin_host_pb2.DESCRIPTOR.services_by_name["PluginHostService"]


class PluginHostClient(Client):
    async def open_turn(self, request: turn_pb2.TurnContext) -> steps_pb2.Toolbox:
        return await self._caller.unary(_SERVICE.methods_by_name["OpenTurn"], request, steps_pb2.Toolbox)

    async def call_tool(self, request: plugin_host_pb2.CallToolRequest) -> steps_pb2.ToolResult:
        return await self._caller.unary(_SERVICE.methods_by_name["CallTool"], request, steps_pb2.ToolResult)

    async def list_switches(self, request: plugin_host_pb2.ToolUser) -> plugin_host_pb2.ToolSwitchList:
        return await self._caller.unary(
            _SERVICE.methods_by_name["ListSwitches"], request, plugin_host_pb2.ToolSwitchList
        )

    async def set_switch(self, request: plugin_host_pb2.SetSwitchRequest) -> plugin_host_pb2.ToolSwitchList:
        return await self._caller.unary(_SERVICE.methods_by_name["SetSwitch"], request, plugin_host_pb2.ToolSwitchList)

    async def announce(self, request: plugin_host_pb2.SessionEvent) -> empty_pb2.Empty:
        return await self._caller.unary(_SERVICE.methods_by_name["Announce"], request, empty_pb2.Empty)


class PluginHostServicer(Servicer, ABC):
    descriptor = _SERVICE

    @abstractmethod
    async def open_turn(self, request: turn_pb2.TurnContext) -> steps_pb2.Toolbox: ...

    @abstractmethod
    async def call_tool(self, request: plugin_host_pb2.CallToolRequest) -> steps_pb2.ToolResult: ...

    @abstractmethod
    async def list_switches(self, request: plugin_host_pb2.ToolUser) -> plugin_host_pb2.ToolSwitchList: ...

    @abstractmethod
    async def set_switch(self, request: plugin_host_pb2.SetSwitchRequest) -> plugin_host_pb2.ToolSwitchList: ...

    @abstractmethod
    async def announce(self, request: plugin_host_pb2.SessionEvent) -> empty_pb2.Empty: ...
