"""Serves the functions that are marked `@tool` or `@on`."""

import inspect
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from kibitz.plugin_host.protocol import Entry, Request
from kibitz.plugin_host.worker.execution import Served, as_text, finished
from kibitz.plugin_host.worker.host import Link
from kibitz.shared.agents.tools import PluginSpec
from kibitz.shared.plugins import Options
from kibitz.shared.plugins.declaring import EVENTS, IS_TOOL, Event
from kibitz.shared.plugins.signatures import Signature


class _Function:
    def __init__(self, function: Callable[..., Any], plugin: PluginSpec, link: Link) -> None:
        self.events: Sequence[Event] = getattr(function, EVENTS, ())
        self.signature = Signature(function)
        self._function = function
        self._link = link
        self._options = {
            name: kind.model_validate(plugin.options)
            for name, kind in self.signature.supplied.items()
            if issubclass(kind, Options)
        }

    def __call__(self, request: Request) -> object:
        supplied = dict.fromkeys(self.signature.supplied, self._link.context(request.scene)) | self._options
        return finished(self._function(**self.signature.arguments(request.arguments) | supplied))


def serve_functions(members: Sequence[Any], plugin: PluginSpec, summary: str, link: Link) -> list[Served]:
    """The listeners are switched together, under the plugin's name."""
    entries, tools = {}, {}
    for member in members:
        if hasattr(member, IS_TOOL):
            name, description = member.__name__, inspect.getdoc(member) or ""
            tools[name] = _Function(member, plugin, link)
            entries[name] = Entry(name=name, description=description, parameters=tools[name].signature.schema())
    listeners = [_Function(member, plugin, link) for member in members if hasattr(member, EVENTS)]
    if listeners:
        entry = entries.setdefault(plugin.name, Entry(name=plugin.name, description=summary, usable_by_bot=False))
        entry.events = sorted({event for listener in listeners for event in listener.events})
    return [Served(entry, partial(_answer, tools, listeners, link)) for entry in entries.values()]


def _answer(tools: dict[str, _Function], listeners: list[_Function], link: Link, request: Request) -> object:
    if request.event is None:
        return tools[request.entry](request)
    for listener in listeners:
        if request.event in listener.events:
            link.note(request, as_text(listener(request)))
    return None
