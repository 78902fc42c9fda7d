"""A span tree as lines of plain text. They hold nothing that people wrote."""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from kibitz.gateway.traces.tree import Node, walk
from kibitz.shared.language.markdown import one_line
from kibitz.shared.platform.telemetry import names

_NAMED_DOCUMENTS = 3
_LISTS = {
    names.HARD_KEYS: "requires ",
    names.MEMORY_PREFERENCE_KEYS: "remembers ",
    names.MOVES: "",
}


def outline(roots: Sequence[Node]) -> list[str]:
    """A line a span, for a fixed-width font."""
    return [
        f"{node.duration_ms:7.1f} ms"
        + "  " * (depth + 1)
        + one_line(f"{node.service}: {node.name}" + (f" [{told}]" if (told := summary(node)) else ""))
        for depth, node in walk(roots)
    ]


def summary(node: Node) -> str:
    """What most explains the span, in a few words."""
    return one_line("; ".join(_remarks(node)))


def _remarks(node: Node) -> Iterator[str]:
    found = node.attributes
    if names.ERROR_TYPE in found:
        yield f"error: {found[names.ERROR_TYPE]}"
    if names.CANCELLED in found:
        yield "cancelled"
    if found.get(names.TURN_ATTEMPT, 1) > 1:
        yield f"attempt {found[names.TURN_ATTEMPT]}"
    yield from (found[name] for name in (names.TURN_ACTION, names.CODE_STATUS) if name in found)
    if commands := json.loads(found.get(names.COMMANDS, "[]")):
        yield from (
            f"{reader}: {', '.join(map(_command, own))}" for reader, own in groupby(commands, itemgetter("reader"))
        )
    yield from (lead + ", ".join(found[name]) for name, lead in _LISTS.items() if name in found)
    if names.ITEMS_PASSING in found:
        yield f"{found[names.ITEMS_PASSING]} pass"
    if documents := json.loads(found.get(names.GEN_AI_DOCUMENTS, "[]")):
        yield ", ".join(f"{each['name']} {each.get('score', '')}".strip() for each in documents[:_NAMED_DOCUMENTS])
    if candidates := json.loads(found.get(names.MEMORY_CANDIDATES, "[]")):
        yield f"{sum(each['relevant'] for each in candidates)} of {len(candidates)} memories relevant"
    if names.GEN_AI_INPUT_TOKENS in found:
        yield f"{found[names.GEN_AI_INPUT_TOKENS]:,} tokens in, {found.get(names.GEN_AI_OUTPUT_TOKENS, 0):,} out"


def _command(row: dict[str, str]) -> str:
    return f"{row['do']} {row['key']}".strip() + (f" (dropped: {row['dropped']})" if row["dropped"] else "")
