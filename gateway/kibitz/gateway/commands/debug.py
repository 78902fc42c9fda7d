"""`--debug` before a creator's message asks for a report on that turn."""

import re

from kibitz.contracts.v1.state_pb2 import SubmitRequest
from kibitz.contracts.v1.turn_pb2 import Turn, TurnStatus
from kibitz.gateway.traces.outline import outline
from kibitz.gateway.traces.tree import load_span_tree
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.language.markdown import plain
from kibitz.shared.platform.errors import KibitzError

_MOST_STEPS = 100
# Phones turn two hyphens into a dash.
_FLAG = re.compile(r"\s*(--|\N{EM DASH}|\N{EN DASH})debug\s+(?=\S)", re.IGNORECASE)


def take_flag(request: SubmitRequest) -> bool:
    """Whether the message starts with the flag. If so, the flag is removed from it."""
    if flag := _FLAG.match(request.message.text):
        request.message.text = request.message.text[flag.end() :]
    return bool(flag)


async def report(runtime: Runtime, turn: Turn) -> str:
    """Markdown, for a turn that has ended. It holds no message and no prompt."""
    usage, status = turn.outcome.usage, TurnStatus.Name(turn.status).removeprefix("TURN_STATUS_").lower()
    lines = [
        f"**Turn** `{turn.id}`: {status}, attempt {turn.attempt}",
        f"**Tokens** {usage.input_tokens:,} in, {usage.output_tokens:,} out; model calls {usage.model_calls}",
    ]
    if turn.outcome.HasField("failure"):
        lines.append(f"**Failure** {plain(turn.outcome.failure.message)}")
    return "\n\n".join([*lines, await _steps(runtime, turn)])


async def _steps(runtime: Runtime, turn: Turn) -> str:
    try:
        steps = outline((await load_span_tree(runtime, turn.id)).roots)
    except KibitzError as error:
        return f"The steps cannot be shown. {plain(str(error))}"
    if not steps:
        return "No steps are kept for it."
    shown = [line.replace("`", "'") for line in steps[:_MOST_STEPS]]
    if len(steps) > _MOST_STEPS:
        shown.append(f"and {len(steps) - _MOST_STEPS:,} more: kibitz trace {turn.id}")
    return "\n".join(["```", *shown, "```"])
