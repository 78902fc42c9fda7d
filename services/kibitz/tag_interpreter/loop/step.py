"""One call to the model: read as it streams, stopped at a tag that needs work, and recorded."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, aclosing, nullcontext

from kibitz.contracts.stored.v1.message_pb2 import Usage
from kibitz.contracts.stored.v1.steps_pb2 import ModelStep
from kibitz.shared.models.chat.client import REPLY_TOKENS
from kibitz.shared.models.chat.messages import Finished, Message, Tool, ToolCall
from kibitz.shared.platform.storable import storable
from kibitz.tag_interpreter.loop.repetition import EchoFilter
from kibitz.tag_interpreter.scope import Desk
from kibitz.tag_interpreter.tags.dispatcher import Reader


async def take_step(desk: Desk, messages: Sequence[Message], tools: Sequence[Tool], choice: str | None) -> ModelStep:
    turn, name = desk.turn, f"{desk.name}/{desk.step}"
    allowance = turn.chapters if desk.depth else None
    reader = Reader(desk)
    if (step := turn.journal.recorded(name, ModelStep)) is not None:
        turn.count(step.usage)
        if allowance:
            allowance.charge(step.usage)
        reader.feed(step.text)
        reader.finish(cut_short=step.cut_short)
        return step

    step, usage = ModelStep(), Usage()
    longest = min(turn.context.options.max_tokens or REPLY_TOKENS, REPLY_TOKENS)
    limit: AbstractAsyncContextManager[int] = allowance.call(usage) if allowance else nullcontext(longest)
    echo = EchoFilter(desk.said)
    texts: list[str] = []
    try:
        async with limit as max_tokens:
            stream = turn.model.stream(
                messages,
                agent=turn.agent,
                usage=usage,
                role=turn.role,
                max_tokens=max_tokens,
                tools=tools,
                tool_choice=choice,
            )
            async with aclosing(stream) as events:
                async for event in events:
                    if isinstance(event, ToolCall):
                        step.tool_calls.add(id=event.id, name=event.name, arguments_json=storable(event.arguments))
                    elif isinstance(event, Finished):
                        step.cut_short = event.reason == "length"
                        step.reasoning, step.images_unseen = event.reasoning, event.images_unseen
                    else:
                        texts.append(echo.feed(storable(event.text)))
                        reader.feed(texts[-1])
                    if desk.stop:
                        break
    finally:
        turn.count(usage)
    texts.append(echo.finish())
    reader.feed(texts[-1])
    reader.finish(cut_short=step.cut_short)
    step.text = "".join(texts)[: desk.stop.element.end if desk.stop else None]
    step.usage.CopyFrom(usage)
    return await turn.journal.record(name, step)
