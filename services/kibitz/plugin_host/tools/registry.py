"""Every tool of an agent under one name each, and which of them a person may and wants to use."""

import asyncio
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from kibitz.plugin_host.protocol import Entry, Start
from kibitz.plugin_host.supervisor.pool import Pool, Pools
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.tools import Action, Function, Toolkit
from kibitz.shared.plugins import ToolError

MAX_TOOLS = 128
ON, OFF = "on", "off"


@dataclass(frozen=True)
class Item:
    name: str
    """One that a model's API accepts. The entry has the name that its plugin knows."""
    entry: Entry
    action: Action | None = None
    pool: Pool | None = None

    @property
    def setting(self) -> str:
        return f"tool:{self.name}"


@dataclass
class Inventory:
    toolkit: Toolkit
    items: dict[str, Item] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)

    def allowed(self, roles: Iterable[str]) -> list[Item]:
        held, limits = set(roles), self.toolkit.roles
        return [
            item
            for item in self.items.values()
            if all(held.intersection(limits[name]) for name in _names(item) if name in limits)
        ]

    def enabled(self, roles: Iterable[str], settings: Mapping[str, str]) -> list[Item]:
        """A tool that shuts out the others is off until it is asked for."""
        chosen = [
            item
            for item in self.allowed(roles)
            if settings.get(item.setting, OFF if item.entry.exclusive else ON) == ON
        ]
        return [item for item in chosen if item.entry.exclusive][:1] or chosen

    def add(self, entry: Entry, pool: Pool | None, action: Action | None = None) -> None:
        name = _acceptable(entry.name)
        if name in self.items and pool:
            name = _prefixed(pool, name)
        self.items.setdefault(name, Item(name, entry, action, pool))


async def take_inventory(agent: Agent, pools: Pools, *, with_mcp: bool = True, relist: bool = False) -> Inventory:
    """A module is not started until it is called, since the manifest says what it offers."""
    toolkit = agent.tools or Toolkit()
    inventory = Inventory(toolkit)
    for function in toolkit.functions:
        action, pool = toolkit.actions.get(function.name), None
        if toolkit.module and not action:
            pool = pools.get(agent.name, Start(kind="module", name="module", code=toolkit.module), toolkit.secrets)
        inventory.add(_entry(function, action, agent.agents), pool, action)
    sources = [
        pools.get(agent.name, Start(kind="plugin", name=plugin.name, code=plugin), toolkit.secrets)
        for plugin in toolkit.plugins
    ] + [
        pools.get(agent.name, Start(kind="mcp", name=name, server=server), server.secrets)
        for name, server in toolkit.mcp.items()
        if with_mcp
    ]
    listed = await asyncio.gather(*(_entries(source, relist=relist) for source in sources))
    for source, entries in zip(sources, listed, strict=True):
        if isinstance(entries, ToolError):
            inventory.notices.append(str(entries))
            continue
        for entry in entries:
            inventory.add(entry, source)
    if not inventory.notices and (with_mcp or not toolkit.mcp):
        _check_roles(inventory)
    inventory.notices += [source.notice for source in sources if source.notice]
    if len(inventory.items) > MAX_TOOLS:
        inventory.notices.append(f"There are {len(inventory.items)} tools, and only the first {MAX_TOOLS} are offered.")
        inventory.items = dict(list(inventory.items.items())[:MAX_TOOLS])
    return inventory


async def _entries(pool: Pool, *, relist: bool) -> list[Entry] | ToolError:
    await pool.refresh(always=relist)
    try:
        return await pool.entries()
    except ToolError as error:
        return error


def _entry(function: Function, action: Action | None, agents: Sequence[str]) -> Entry:
    """An argument that names the next agent can be any of the manifest's `agents`, and no other."""
    entry = Entry(**function.model_dump())
    target = action.emit_data.agent or action.emit_data.manifest if action and action.type == "emit" else ""
    for name, declared in entry.parameters.get("properties", {}).items():
        if agents and target == f"{{{name}}}" and isinstance(declared, dict):
            declared["enum"] = list(agents)
    return entry


def _check_roles(inventory: Inventory) -> None:
    """A name that is misspelt, or that a server has since changed, would leave the tool open to all."""
    known = {name for item in inventory.items.values() for name in _names(item)}
    if unknown := [name for name in inventory.toolkit.roles if name not in known]:
        inventory.notices.append(f"No tool is offered, because `tool_roles` names “{unknown[0]}”, which is not one.")
        inventory.items.clear()


def _names(item: Item) -> set[str]:
    """Which name it is offered under depends on what other servers have just now. Its limits must not."""
    names = {item.entry.name, _acceptable(item.entry.name)}
    return names | {item.pool.name, _prefixed(item.pool, item.entry.name)} if item.pool else names


def _prefixed(pool: Pool, name: str) -> str:
    return _acceptable(f"{pool.name}_{name}")


def _acceptable(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)[:64]
