"""A span tree as lines of plain text."""

from collections.abc import Iterator, Sequence

from kibitz.shared.telemetry.trees import Node


def outline(roots: Sequence[Node]) -> list[str]:
    """A line a span, for a fixed-width font. It holds nothing that people wrote."""
    return [f"{node.duration_ms:8.1f} ms  {branch}{node.service}: {node.name}" for branch, node in _branches(roots)]


def _branches(nodes: Sequence[Node], stem: str = "") -> Iterator[tuple[str, Node]]:
    for node in nodes:
        yield stem, node
        yield from _branches(node.children, stem + "  ")
