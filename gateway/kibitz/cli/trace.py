"""`kibitz trace`: finds a turn's spans, through `state` or straight from the database, and draws a waterfall."""

import json
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from rich.console import Console
from rich.text import Text

from kibitz.cli.environment import log_to_file
from kibitz.contracts.v1.turn_pb2 import TURN_STATUS_PENDING, TurnStatus
from kibitz.gateway.traces.outline import summary
from kibitz.gateway.traces.tree import SpanNode, SpanTree, load_span_tree, walk
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.language.markdown import clip, one_line
from kibitz.shared.platform.errors import NotFoundError
from kibitz.shared.platform.runtime import Host
from kibitz.shared.platform.settings import Settings
from kibitz.shared.platform.telemetry import names
from kibitz.state.tables import span_groups
from kibitz.state.traces import TraceService

_BAR_CELLS = 16
_MARGIN = " " * (_BAR_CELLS + 15)
_QUOTED_CHARACTERS = 200


async def show_trace(turn: str, *, details: bool) -> None:
    settings = Settings.read()
    log_to_file(settings)
    tree, console = await _tree(settings, turn), Console(highlight=False, soft_wrap=True)
    for line in (*_heading(tree), Text(), *_spans(tree, details)):
        console.print(line)


async def _tree(settings: Settings, turn: str) -> SpanTree:
    # The database answers even when every service has stopped.
    asks_state = bool(settings.nats_url and not settings.database_url)
    own = settings if asks_state else settings.model_copy(update={"nats_url": None})
    async with Host.open(own) as host, Runtime("terminal", host) as runtime:
        if not asks_state:
            if not await host.database.read(lambda db: sa.inspect(db).has_table(span_groups.name)):
                place = "at KIBITZ_DATABASE_URL" if settings.database_url else f"in {settings.data_dir}"
                raise NotFoundError(f"No turn has been traced {place}.")
            await runtime.serve(TraceService(runtime))
        return await load_span_tree(runtime, turn)


def _heading(tree: SpanTree) -> Iterator[Text]:
    turn = tree.turn
    status = TurnStatus.Name(turn.status).removeprefix("TURN_STATUS_").lower()
    began = datetime.fromtimestamp(turn.created_at).astimezone()
    facts = {
        "turn": f"{turn.id} of {turn.room.agent}, {status}, {began:%Y-%m-%d %H:%M:%S %Z}",
        "trace": tree.trace_id,
        "earlier": " ".join(tree.other_turn_ids),
        "message": clip(turn.message.text, _QUOTED_CHARACTERS),
        "reply": clip(turn.outcome.text, _QUOTED_CHARACTERS),
        "notices": " ".join(turn.outcome.notices),
        "failure": turn.outcome.failure.message,
    }
    yield from (Text.assemble((f"{name:<9}", "dim"), one_line(fact)) for name, fact in facts.items() if fact)


def _spans(tree: SpanTree, details: bool) -> Iterator[Text]:
    if tree.turn.status == TURN_STATUS_PENDING:
        yield Text("The turn is under way. A span is shown once it has ended.")
    elif not tree.roots:
        yield Text("No spans are kept for this turn. KIBITZ_TRACE_TURNS says how many turns keep theirs.")
    nodes = list(walk(tree.roots))
    whole_ms = max((node.start_ms + node.duration_ms for _, node in nodes), default=0) or 1
    for depth, node in nodes:
        tone = "red" if node.failed else "green"
        line = Text.assemble(f"{node.duration_ms:8.1f} ms ", (f"|{_bar(node, whole_ms)}| ", tone), "  " * depth)
        line.append_tokens([(f"{node.service}: ", "dim"), (one_line(node.name), "bold")])
        yield line.append(f"  {told}", "red" if node.failed else "cyan") if (told := summary(node)) else line
        for name, value in {**node.attributes, **node.content}.items() if details else ():
            yield from (Text(_MARGIN + "  " * (depth + 1) + each) for each in _detail(name, value))


def _bar(node: SpanNode, whole_ms: float) -> str:
    start = min(_BAR_CELLS - 1, int(node.start_ms / whole_ms * _BAR_CELLS))
    length = max(1, round(node.duration_ms / whole_ms * _BAR_CELLS))
    return (" " * start + "=" * length).ljust(_BAR_CELLS)[:_BAR_CELLS]


def _detail(name: str, value: Any) -> list[str]:
    text = ", ".join(value) if isinstance(value, list) else str(value)
    try:
        if name in names.TABLES:
            text = "".join("\n" + "  ".join(f"{key}={cell}" for key, cell in row.items()) for row in json.loads(text))
        elif name in (names.GEN_AI_INPUT_MESSAGES, names.GEN_AI_OUTPUT_MESSAGES):
            text = "".join(f"\n[{each['role']}] {each['parts'][0]['content']}" for each in json.loads(text))
    except json.JSONDecodeError:
        pass  # It was too long, and has been cut.
    first, *rest = [" " * (len(line) - len(line.lstrip())) + one_line(line) for line in text.split("\n")]
    return [f"{name}: {first}".rstrip(), *(f"  {line}" for line in rest)]
