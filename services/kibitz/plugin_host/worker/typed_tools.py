"""Loads the functions that are marked `@tool` or `@on`."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from kibitz.plugin_host.protocol import ToolRequest, ToolSpec
from kibitz.plugin_host.worker.execution import LoadedTool, as_text, resolved
from kibitz.plugin_host.worker.host import HostConnection
from kibitz.shared.agents.tools import PluginSpec
from kibitz.shared.plugins import Options
from kibitz.shared.plugins.declarations import EVENTS, IS_TOOL, Event
from kibitz.shared.plugins.signatures import Signature


class _Function:
    def __init__(self, function: Callable[..., Any], plugin: PluginSpec, host: HostConnection) -> None:
        self.events: Sequence[Event] = getattr(function, EVENTS, ())
        self.signature = Signature(function)
        self._function = function
        self._host = host
        self._options = {
            name: kind.model_validate(plugin.options)
            for name, kind in self.signature.supplied.items()
            if issubclass(kind, Options)
        }

    def __call__(self, request: ToolRequest) -> object:
        supplied = dict.fromkeys(self.signature.supplied, self._host.plugin_context(request.context)) | self._options
        return resolved(self._function(**self.signature.arguments(request.arguments) | supplied))


def load_functions(members: Sequence[Any], plugin: PluginSpec, summary: str, host: HostConnection) -> list[LoadedTool]:
    """A plugin's listeners are enabled and disabled together, under the plugin's name."""
    specs, tools = {}, {}
    for member in members:
        if hasattr(member, IS_TOOL):
            name, description = member.__name__, inspect.getdoc(member) or ""
            tools[name] = _Function(member, plugin, host)
            specs[name] = ToolSpec(name=name, description=description, parameters=tools[name].signature.schema())
    listeners = [_Function(member, plugin, host) for member in members if hasattr(member, EVENTS)]
    if listeners:
        spec = specs.setdefault(plugin.name, ToolSpec(name=plugin.name, description=summary, usable_by_bot=False))
        spec.events = sorted({event for listener in listeners for event in listener.events})

    def answer(request: ToolRequest) -> object:
        if request.event is None:
            return tools[request.tool](request)
        for listener in listeners:
            if request.event in listener.events:
                host.note(request, as_text(listener(request)))
        return None

    return [LoadedTool(spec, answer) for spec in specs.values()]
