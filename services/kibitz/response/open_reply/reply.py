"""Gathers what an open reply needs, and has the model write it: through the tag interpreter, or directly."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import replace

from kibitz.contracts.v1.common_pb2 import Usage
from kibitz.contracts.v1.response_pb2 import ReplyPiece, ReplyRequest
from kibitz.contracts.v1.state_pb2 import FileRef
from kibitz.contracts.v1.tag_interpreter_pb2 import GenerateRequest, PromptMessage
from kibitz.contracts.v1.turn_pb2 import Citation, File, TurnContext
from kibitz.response.composing.phrasebook import phrasebook
from kibitz.response.open_reply import sources
from kibitz.response.open_reply.peers import Peers
from kibitz.response.open_reply.placeholders import describe_agents
from kibitz.response.open_reply.prompt import build_prompt
from kibitz.shared.agents.agent import Agent
from kibitz.shared.bus.transport import NobodyServesError
from kibitz.shared.errors import ModelError
from kibitz.shared.markup.removal import TagRemover
from kibitz.shared.model.client import REPLY_TOKENS, ModelClient
from kibitz.shared.model.messages import Finished, Image, Message, Text
from kibitz.shared.turns.images import can_be_shown, with_sight
from kibitz.shared.turns.notices import OUT_OF_TOKENS

_BLIND = "This model cannot see images. The agent's owner can give the role `vision` to one that can."
_NO_INTERPRETER = "The tag interpreter is not running, so this reply could use no tools or tags."


def needs_interpreter(agent: Agent, context: TurnContext) -> bool:
    return agent.tools is not None or bool(agent.switched_on or context.options.allowed_values)


class OpenReply:
    def __init__(self, request: ReplyRequest, agent: Agent, model: ModelClient, peers: Peers) -> None:
        self._request = request
        self._context = request.context
        self._agent = with_sight(agent, request.context)
        self._model = model
        self._peers = peers

    async def write(self, passages: Sequence[Citation]) -> AsyncGenerator[ReplyPiece, None]:
        profile = self._model.profile(self._agent)
        room = profile.context_tokens - profile.output_tokens(REPLY_TOKENS)
        agents = await describe_agents(self._agent, self._peers.agents)
        prompt = build_prompt(self._request, self._agent, passages, agents, room)
        route = self._interpreted if needs_interpreter(self._agent, self._context) else self._direct
        text = ""
        if unseen := self._unseen(sees=profile.sees_images):
            yield ReplyPiece(notices=unseen)
        async with aclosing(route(prompt, self._images(sees=profile.sees_images))) as pieces:
            async for piece in pieces:
                text += piece.text
                yield piece
        if cited := sources.cited_in(text, passages, phrasebook(self._agent.language)):
            yield cited

    def _images(self, *, sees: bool) -> list[File]:
        """This message's or else, for a question that follows on, the newest of the conversation."""
        attached = list(filter(can_be_shown, self._context.options.attachments))
        return attached or (list(filter(can_be_shown, self._context.uploads))[-1:] if sees else [])

    def _unseen(self, *, sees: bool) -> list[str]:
        """Code can still open an image that the model is not shown."""
        if "code" in self._agent.switched_on:
            return []
        attached = list(filter(sources.is_image, self._context.options.attachments))
        if attached and not sees:
            return [_BLIND]
        return [
            f"{file.name}: a model sees only PNG, JPEG, GIF and WebP." for file in attached if not can_be_shown(file)
        ]

    async def _interpreted(self, prompt: list[Message], images: list[File]) -> AsyncGenerator[ReplyPiece, None]:
        messages = [PromptMessage(role=message.role, text=message.content) for message in prompt]
        messages[-1].images.extend(images)
        try:
            async with aclosing(
                self._peers.tags.generate(GenerateRequest(context=self._context, messages=messages))
            ) as pieces:
                async for piece in pieces:
                    yield piece
            return
        except NobodyServesError:
            # Once it is reached, tools may have run, and only a new attempt at the turn replays them.
            yield ReplyPiece(notices=[_NO_INTERPRETER])
        async with aclosing(self._direct(prompt, images)) as pieces:
            async for piece in pieces:
                yield piece

    async def _direct(self, prompt: list[Message], images: list[File]) -> AsyncGenerator[ReplyPiece, None]:
        stored = [await self._peers.state.get_file(FileRef(id=image.id)) for image in images]
        newest = replace(prompt[-1], images=tuple(Image(each.file.media_type, each.content) for each in stored))
        usage, tags = Usage(), TagRemover()
        longest = min(self._context.options.max_tokens or REPLY_TOKENS, REPLY_TOKENS)
        events = self._model.stream([*prompt[:-1], newest], agent=self._agent, usage=usage, max_tokens=longest)
        try:
            async with aclosing(events):
                async for event in events:
                    if isinstance(event, Text):
                        yield ReplyPiece(text=tags.feed(event.text))
                    elif isinstance(event, Finished):
                        notices = [OUT_OF_TOKENS] if event.reason == "length" else []
                        yield ReplyPiece(text=tags.finish(), usage=usage, notices=notices)
        except ModelError:
            yield ReplyPiece(usage=usage)
            raise
