"""Imports what the host asked for, and finds the tools in it."""

import importlib
import inspect
import sys
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any, Protocol

from kibitz.plugin_host.protocol import Entry, Reply, Request, Start
from kibitz.plugin_host.worker.base_tools import serve_base_tools
from kibitz.plugin_host.worker.execution import Served, as_text, finished
from kibitz.plugin_host.worker.host import Link
from kibitz.plugin_host.worker.typed_tools import serve_functions
from kibitz.shared.agents.tools import PluginSpec
from kibitz.shared.plugins import ToolError
from kibitz.shared.plugins.finding import BUILT_IN, ENTRY_POINTS

_PACKAGE = "kibitz_plugin"
_NOT_IMPORTED = ("test_*", "*_test.py", "tests/*", "conftest.py", "setup.py", "__main__.py")


class Tools(Protocol):
    def entries(self) -> list[Entry]: ...

    def relist(self, *, always: bool) -> list[Entry] | None:
        """None if they are taken to be the same."""

    def answer(self, request: Request) -> Reply: ...


class _ImportedTools:
    def __init__(self, served: list[Served], link: Link) -> None:
        self._served = {each.entry.name: each for each in served}
        self._link = link

    def entries(self) -> list[Entry]:
        return [each.entry for each in self._served.values()]

    def relist(self, *, always: bool) -> list[Entry] | None:
        return self.entries() if always else None

    def answer(self, request: Request) -> Reply:
        return self._link.reply(as_text(self._served[request.entry].answer(request)))


def load(start: Start, link: Link) -> Tools:
    folder = Path(start.folder, _PACKAGE)
    source = start.code or start.server
    for name, text in (source.files if source else {}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8", newline="")
    if start.code is None:
        from kibitz.plugin_host.worker.mcp.tools import McpTools  # The SDK is slow to import.

        assert start.server
        return McpTools(start.server, folder, link)
    # Its files may import each other by a relative name, or by a bare one.
    sys.path += [start.folder, str(folder)]
    return _ImportedTools(_module() if start.kind == "module" else _plugin(start.code, link), link)


def _module() -> list[Served]:
    members = inspect.getmembers(importlib.import_module(f"{_PACKAGE}.module"), callable)
    return [Served(Entry(name=name), partial(_call_in_module, function)) for name, function in members]


def _call_in_module(function: Callable[..., Any], request: Request) -> object:
    """SlashGPT's functions give a pair: the result, and a message for the transcript."""
    result = finished(function(**request.arguments))
    is_pair = isinstance(result, tuple) and len(result) == 2 and isinstance(result[1], str | None)
    return (result[1] if result[0] is None else result[0]) if is_pair else result


def _plugin(plugin: PluginSpec, link: Link) -> list[Served]:
    roots = list(_imported(plugin))
    members = [member for root in roots for member in (vars(root).values() if isinstance(root, ModuleType) else [root])]
    # A file that is imported under both of its names defines everything twice.
    defined = {
        (member.__module__.removeprefix(f"{_PACKAGE}."), member.__qualname__, member.__name__, _line(member)): member
        for member in members
        if inspect.isfunction(member) or inspect.isclass(member)
    }
    summary = next(filter(None, map(inspect.getdoc, roots)), "")
    found = list(defined.values())
    served = [*serve_functions(found, plugin, summary, link), *serve_base_tools(found, plugin, link)]
    if not served:
        raise ToolError("It has no function marked `@tool` or `@on`, and no subclass of `BaseTool`.")
    return served


def _line(member: object) -> int:
    return member.__code__.co_firstlineno if inspect.isfunction(member) else 0


def _imported(plugin: PluginSpec) -> Iterator[object]:
    if plugin.files:
        for path in map(Path, plugin.files):
            is_test = len(plugin.files) > 1 and any(map(path.match, _NOT_IMPORTED))
            if path.suffix == ".py" and not is_test:
                name = ".".join([_PACKAGE, *path.with_suffix("").parts])
                yield importlib.import_module(name.removesuffix(".__init__"))
    elif plugin.name in BUILT_IN:
        yield importlib.import_module(f"kibitz.plugin_host.builtin.{plugin.name}")
    elif installed := entry_points(group=ENTRY_POINTS, name=plugin.name):
        yield installed[plugin.name].load()
    else:
        raise ToolError("It is not installed where plugin-host runs.")
