"""One agent's reply, from the prompt that `response` built to the pieces that the person reads."""

import asyncio
import json
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import replace
from functools import partial

from kibitz.contracts.stored.v1.steps_pb2 import Toolbox, Transcript
from kibitz.contracts.v1.response_pb2 import ReplyPiece
from kibitz.contracts.v1.state_pb2 import FileRef
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.contracts.v1.tag_interpreter_pb2 import GenerateRequest, PromptMessage
from kibitz.shared.agents.tags import TagKeys
from kibitz.shared.agents.turns.transcripts import may_be_exported, transcript_step
from kibitz.shared.models.chat import chat_api
from kibitz.shared.models.chat.messages import SYSTEM_ROLES, Image, Message, Tool, one_system
from kibitz.shared.models.markup.escaping import escape
from kibitz.shared.platform.errors import KibitzError
from kibitz.shared.platform.tasks import Tasks
from kibitz.tag_interpreter.loop.agent_loop import Writer
from kibitz.tag_interpreter.output.buffer import Draft
from kibitz.tag_interpreter.output.layout import Page
from kibitz.tag_interpreter.prompts.instructions import with_lessons
from kibitz.tag_interpreter.reply_state import Resources, Turn
from kibitz.tag_interpreter.scope import Desk
from kibitz.tag_interpreter.tools.calls import Tools, open_toolbox
from kibitz.tag_interpreter.tools.catalog_search import MAX_SEARCHES, CatalogSearch

_ONLY_SEARCHING = {**dict(TagKeys(max_steps=MAX_SEARCHES)), "tools": None}


async def generate(resources: Resources, request: GenerateRequest) -> AsyncGenerator[ReplyPiece, None]:
    agent = await resources.runtime.agents.get(request.context.agent)
    if request.without_tools:
        agent = agent.model_copy(update=_ONLY_SEARCHING)
    draft, page, has_text = Draft(), Page(), False
    async with Tasks() as tasks, aclosing(draft.read()) as parts:
        turn = await Turn.start(resources, agent, request.context, tasks)
        tasks.spawn(draft.fill(partial(_write_reply, turn, request)))
        try:
            async for part in parts:
                piece = part if isinstance(part, ReplyPiece) else ReplyPiece(text=page.add(part))
                has_text |= bool(piece.text or piece.notices or piece.personal_notices or piece.HasField("handover"))
                piece.MergeFrom(turn.unreported)
                turn.unreported.Clear()
                if piece.ByteSize():
                    yield piece
        except KibitzError:
            yield ReplyPiece(usage=turn.usage)
            raise
    yield ReplyPiece(usage=turn.usage, notices=[] if has_text else ["The model wrote nothing that could be shown."])


async def _write_reply(turn: Turn, request: GenerateRequest, draft: Draft) -> None:
    prompt = request.messages
    toolbox = await open_toolbox(turn, draft)
    draft.report(*toolbox.notices)
    system = [_system_part(each, turn.agent.prompt) for each in prompt if each.role in SYSTEM_ROLES]
    system += [Message("context", escape(note)) for note in toolbox.prompt_notes]
    desk = Desk(turn, draft, turn.name, system, _write_chapter)
    history = await asyncio.gather(*(_message(turn, each) for each in prompt if each.role not in SYSTEM_ROLES))
    search = CatalogSearch(turn, request.searches, shows_reviews=request.without_tools)
    tools = Tools(desk, toolbox, search if request.searches else None)
    writer = Writer(desk, [*await with_lessons(desk), *history], tools)
    await writer.write()
    if turn.agent.dataset and (desk.used_tags or tools.used):
        await _record_transcript(turn, writer.messages, tools.offered)


async def _record_transcript(turn: Turn, messages: Sequence[Message], tools: Sequence[Tool]) -> None:
    if may_be_exported(turn.context.room) and not turn.context.subtask and messages[-1].role == "assistant":
        chat = {
            "messages": [chat_api.message_json(replace(it, images=(), reasoning="")) for it in one_system(messages)]
        }
        chat |= {"tools": list(map(chat_api.tool_json, tools))} if tools else {}
        transcript = Transcript(chat_json=json.dumps(chat, ensure_ascii=False))
        await turn.journal.record(transcript_step(turn.agent.name), transcript)


async def _write_chapter(desk: Desk, request: str) -> None:
    await Writer(desk, [*await with_lessons(desk), Message("user", request)], Tools(desk, Toolbox())).write()


def _system_part(part: PromptMessage, owners_prompt: str) -> Message:
    """The owner's own lines may show the model a tag."""
    if part.role != "system":
        return Message("insert" if part.role == "insert" else "context", escape(part.text))
    own = set(owners_prompt.splitlines())
    return Message("system", "\n".join(line if line in own else escape(line) for line in part.text.split("\n")))


async def _message(turn: Turn, message: PromptMessage) -> Message:
    state = turn.runtime.client(StateClient)
    stored = [await state.get_file(FileRef(id=image.id)) for image in message.images]
    images = tuple(Image(each.file.media_type, each.content) for each in stored)
    return Message("assistant" if message.role == "assistant" else "user", escape(message.text), images=images)
