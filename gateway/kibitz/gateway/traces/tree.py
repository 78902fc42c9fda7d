"""Loads a turn's stored spans as a tree."""

import asyncio
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from kibitz.contracts.v1.trace_pb2 import GetTraceRequest, SpanGroup, SpansWanted
from kibitz.contracts.v1.trace_rpc import TraceClient
from kibitz.contracts.v1.turn_pb2 import Turn
from kibitz.gateway.turns.result import trace_id_of
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.telemetry import names

_LATE_SECONDS = 2
"""By this long after a turn's end, every process has stored its spans unasked."""
_POLL_SECONDS = 0.05
_CONTRACTS = "kibitz.contracts.v1."


@dataclass
class SpanNode:
    id: str
    service: str
    name: str
    kind: str
    start_ms: float
    """From the start of the turn's first span."""
    duration_ms: float
    failed: bool
    attributes: dict[str, Any]
    content: dict[str, Any]
    """What people wrote, with `KIBITZ_TRACE_CONTENT`. It is for the owner alone: a prompt holds others' words too."""
    children: list["SpanNode"] = field(default_factory=list)


@dataclass(frozen=True)
class SpanTree:
    turn: Turn
    trace_id: str
    roots: Sequence[SpanNode]
    """One, unless a process died with a span open. Empty once the trace has expired."""
    other_turn_ids: Sequence[str]
    ended_at: float
    is_whole: bool
    """It has the gateway's span, an attempt, and both sides of every call."""


def walk(nodes: Sequence[SpanNode], depth: int = 0) -> Iterator[tuple[int, SpanNode]]:
    for node in nodes:
        yield depth, node
        yield from walk(node.children, depth + 1)


async def load_span_tree(runtime: Runtime, turn: str = "") -> SpanTree:
    """Takes a turn's id, a trace's, the start of either, or nothing for the newest turn.

    For a turn that has only just ended, it waits a moment for the spans that are still on their way.
    """
    client = runtime.client(TraceClient)
    await runtime.bus.signal(SpansWanted())
    stored = await client.get_trace(GetTraceRequest(id=turn))
    others = list(stored.other_turn_ids)
    for _ in range(int(_LATE_SECONDS / _POLL_SECONDS)):
        if runtime.clock() > stored.ended_at + _LATE_SECONDS or _is_whole(_roots(stored.groups)):
            break
        await runtime.bus.signal(SpansWanted())
        await asyncio.sleep(_POLL_SECONDS)
        stored = await client.get_trace(GetTraceRequest(id=stored.turn.id))
    roots = _roots(stored.groups)
    is_whole = _is_whole(roots)
    return SpanTree(stored.turn, trace_id_of(stored.turn), _merge_calls(roots), others, stored.ended_at, is_whole)


def _roots(groups: Sequence[SpanGroup]) -> list[SpanNode]:
    rows = sorted((row for group in groups for row in json.loads(group.spans)), key=lambda row: row[5])
    content = {key: words for group in groups for key, words in json.loads(group.content or "{}").items()}
    nodes, parents = {}, {}
    for own, parent, service, name, kind, start, end, failed, attributes in rows:
        start_ms, duration_ms = (start - rows[0][5]) / 1e6, (end - start) / 1e6
        name = name.removeprefix(_CONTRACTS)
        nodes[own] = SpanNode(own, service, name, kind, start_ms, duration_ms, failed, attributes, content.get(own, {}))
        parents[own] = parent
    roots: list[SpanNode] = []
    for own, parent in parents.items():
        (nodes[parent].children if parent in nodes else roots).append(nodes[own])
    return roots


def _is_call(node: SpanNode) -> bool:
    return node.kind == "client" and names.RPC_METHOD in node.attributes


def _merge_calls(nodes: Sequence[SpanNode]) -> list[SpanNode]:
    """A call over NATS has a span on each side. If all went well, the serving side's stands for both."""
    for node in nodes:
        node.children = _merge_calls(node.children)
    return [_served(node) if _is_call(node) and len(node.children) == 1 and not node.failed else node for node in nodes]


def _served(call: SpanNode) -> SpanNode:
    (served,) = call.children
    served.attributes[names.TRANSIT] = max(0, call.duration_ms - served.duration_ms) / 1000
    return served


def _is_whole(roots: Sequence[SpanNode]) -> bool:
    nodes = [node for _, node in walk(roots)]
    has_attempt = any(names.TURN_ATTEMPT in node.attributes for node in nodes)
    from_gateway = len(roots) == 1 and roots[0].kind == "server" and names.TURN_ID in roots[0].attributes
    return from_gateway and has_attempt and all(call.children or call.failed for call in filter(_is_call, nodes))
