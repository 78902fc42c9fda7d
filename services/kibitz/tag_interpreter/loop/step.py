"""One call to the model: read as it streams, stopped at a tag that needs work, and recorded."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, aclosing, nullcontext

from kibitz.contracts.stored.v1.message_pb2 import Usage
from kibitz.contracts.stored.v1.steps_pb2 import ModelStep
from kibitz.shared.models.chat.client import REPLY_TOKENS
from kibitz.shared.models.chat.messages import Finished, Message, Tool, ToolCall
from kibitz.shared.models.chat.usage import add_usage
from kibitz.shared.platform.storable import storable
from kibitz.tag_interpreter.loop.repetition import RepetitionFilter
from kibitz.tag_interpreter.scope import TagScope
from kibitz.tag_interpreter.tags.dispatcher import TagDispatcher


async def take_step(
    scope: TagScope, messages: Sequence[Message], tools: Sequence[Tool], choice: str | None
) -> ModelStep:
    reply, name = scope.reply, f"{scope.name}/{scope.step}"
    budget = reply.chapter_budget if scope.depth else None
    dispatcher = TagDispatcher(scope)
    if (step := reply.journal.recorded(name, ModelStep)) is not None:
        add_usage(reply.usage, step.usage)
        if budget:
            budget.charge(step.usage)
        dispatcher.feed(step.text)
        dispatcher.finish(cut_short=step.cut_short)
        return step

    step, usage = ModelStep(), Usage()
    longest = min(reply.context.options.max_tokens or REPLY_TOKENS, REPLY_TOKENS)
    limit: AbstractAsyncContextManager[int] = budget.call(usage) if budget else nullcontext(longest)
    repeats = RepetitionFilter(scope.earlier_passages)
    texts: list[str] = []
    try:
        async with limit as max_tokens:
            stream = reply.model.stream(
                messages,
                agent=reply.agent,
                usage=usage,
                role=reply.role,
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
                        texts.append(repeats.feed(storable(event.text)))
                        dispatcher.feed(texts[-1])
                    if scope.stop:
                        break
    finally:
        add_usage(reply.usage, usage)
    texts.append(repeats.finish())
    dispatcher.feed(texts[-1])
    dispatcher.finish(cut_short=step.cut_short)
    step.text = "".join(texts)[: scope.stop.element.end if scope.stop else None]
    step.usage.CopyFrom(usage)
    return await reply.journal.record(name, step)
