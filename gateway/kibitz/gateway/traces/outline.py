"""A span tree as lines of plain text, with no message content."""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from kibitz.gateway.traces.tree import SpanNode, walk
from kibitz.shared.language.markdown import one_line
from kibitz.shared.platform.telemetry import names

_NAMED_DOCUMENTS = 3
_LISTS = {
    names.HARD_KEYS: "requires ",
    names.MEMORY_PREFERENCE_KEYS: "remembers ",
    names.MOVES: "",
}


def outline(roots: Sequence[SpanNode]) -> list[str]:
    """A line a span, for a fixed-width font."""
    return [
        f"{node.duration_ms:7.1f} ms"
        + "  " * (depth + 1)
        + one_line(f"{node.service}: {node.name}" + (f" [{remark}]" if (remark := summary(node)) else ""))
        for depth, node in walk(roots)
    ]


def summary(node: SpanNode) -> str:
    """What most explains the span, in a few words."""
    return one_line("; ".join(_remarks(node)))


def _remarks(node: SpanNode) -> Iterator[str]:
    values = node.attributes
    if names.ERROR_TYPE in values:
        yield f"error: {values[names.ERROR_TYPE]}"
    if names.CANCELLED in values:
        yield "cancelled"
    if values.get(names.TURN_ATTEMPT, 1) > 1:
        yield f"attempt {values[names.TURN_ATTEMPT]}"
    yield from (values[name] for name in (names.TURN_ACTION, names.TURN_OUTCOME, names.CODE_STATUS) if name in values)
    if commands := json.loads(values.get(names.COMMANDS, "[]")):
        yield from (
            f"{reader}: {', '.join(map(_command, own))}" for reader, own in groupby(commands, itemgetter("reader"))
        )
    yield from (lead + ", ".join(values[name]) for name, lead in _LISTS.items() if name in values)
    if names.ITEMS_PASSING in values:
        yield f"{values[names.ITEMS_PASSING]} pass"
    if documents := json.loads(values.get(names.GEN_AI_DOCUMENTS, "[]")):
        yield ", ".join(f"{each['name']} {each.get('score', '')}".strip() for each in documents[:_NAMED_DOCUMENTS])
    if candidates := json.loads(values.get(names.MEMORY_CANDIDATES, "[]")):
        yield f"{sum(each['relevant'] for each in candidates)} of {len(candidates)} memories relevant"
    if names.GEN_AI_INPUT_TOKENS in values:
        yield f"{values[names.GEN_AI_INPUT_TOKENS]:,} tokens in, {values.get(names.GEN_AI_OUTPUT_TOKENS, 0):,} out"


def _command(row: dict[str, str]) -> str:
    return f"{row['do']} {row['key']}".strip() + (f" (dropped: {row['dropped']})" if row["dropped"] else "")
