"""`--debug`: a creator's look inside one turn."""

import re

from kibitz.contracts.v1.state_pb2 import SubmitRequest
from kibitz.contracts.v1.turn_pb2 import Turn
from kibitz.shared.runtime import Runtime

# Phones turn two hyphens into a dash.
_FLAG = re.compile(r"\s*(--|\N{EM DASH}|\N{EN DASH})debug\s+(?=\S)", re.IGNORECASE)


def take_flag(request: SubmitRequest) -> bool:
    """Whether a creator's message starts with the flag, which is then taken off it."""
    if flag := _FLAG.match(request.message.text):
        request.message.text = request.message.text[flag.end() :]
    return bool(flag)


async def report(runtime: Runtime, turn: Turn) -> str:
    """Markdown, for a turn that has ended."""
    usage = turn.outcome.usage
    return f"Turn `{turn.id}`: {usage.input_tokens:,} tokens in, {usage.output_tokens:,} out."
