"""Has the model write a reply: through the tag interpreter if it may use a tool or a tag, and otherwise directly."""

from collections.abc import AsyncGenerator, Iterable
from contextlib import aclosing
from dataclasses import dataclass, replace

from kibitz.contracts.stored.v1.message_pb2 import File, Usage
from kibitz.contracts.stored.v1.turn_pb2 import Citation
from kibitz.contracts.v1.response_pb2 import ReplyPiece, ReplyRequest
from kibitz.contracts.v1.state_pb2 import FileRef
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.contracts.v1.tag_interpreter_pb2 import DocumentsRead, GenerateRequest, PromptMessage
from kibitz.contracts.v1.tag_interpreter_rpc import TagInterpreterClient
from kibitz.response.writer.prompt import build_prompt, consults_documents, describe_agents, has_task, sections_to_show
from kibitz.response.writer.review_guard import can_act, without_reviews
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.directory import AgentDirectory
from kibitz.shared.agents.turns.images import can_be_shown, with_vision_model
from kibitz.shared.agents.turns.notices import OUT_OF_TOKENS
from kibitz.shared.language.markdown import fenced
from kibitz.shared.models.chat.client import REPLY_TOKENS, ModelClient
from kibitz.shared.models.chat.messages import Finished, Image, Message, Text
from kibitz.shared.models.markup import parser
from kibitz.shared.models.markup.escaping import program
from kibitz.shared.platform.bus.transport import NobodyServesError
from kibitz.shared.platform.errors import ModelError

_NO_INTERPRETER = "The tag interpreter is not running, so this reply could use no tools or tags."
# A small model may repeat itself without end, and the person would wait for all of it.
_TOKENS_ABOUT_RESULTS = 1000


@dataclass(frozen=True)
class Clients:
    agents: AgentDirectory
    state: StateClient
    tags: TagInterpreterClient


class ModelWriter:
    def __init__(self, request: ReplyRequest, agent: Agent, model: ModelClient, clients: Clients) -> None:
        self._has_tools = can_act(request, agent)
        if agent.catalog and self._has_tools:
            request = without_reviews(request)
        self._request = request
        self._context = request.context
        self._agent = with_vision_model(agent, request.context)
        self._model = model
        self._clients = clients
        if agent.catalog and not has_task(request):
            options = request.context.options
            options.max_tokens = min(options.max_tokens or _TOKENS_ABOUT_RESULTS, _TOKENS_ABOUT_RESULTS)
        self._longest = min(request.context.options.max_tokens or REPLY_TOKENS, REPLY_TOKENS)

    async def write(self) -> AsyncGenerator[ReplyPiece, None]:
        profile = await self._model.profile(self._agent)
        room = profile.context_tokens - profile.output_tokens(self._longest)
        agents = await describe_agents(self._agent, self._clients.agents)
        if sections := sections_to_show(self._request, self._agent, agents, room):
            yield ReplyPiece(passages=sections)
        prompt = build_prompt(self._request, self._agent, agents, sections, room)
        images = self._images(sees=profile.sees_images)
        if self._has_tools or self._request.searches or consults_documents(self._request, self._agent):
            try:
                async with aclosing(self._interpreted(prompt, images, sections)) as pieces:
                    async for piece in pieces:
                        yield piece
                return
            except NobodyServesError:
                # After any other error, tools may have run, and only a new attempt at the turn replays them.
                yield ReplyPiece(notices=[_NO_INTERPRETER] if self._has_tools else [])
        async with aclosing(self._direct(prompt, images)) as pieces:
            async for piece in pieces:
                yield piece

    def _images(self, *, sees: bool) -> list[File]:
        """This message's images or else, for a follow-up question, the newest one in the conversation."""
        attached = list(filter(can_be_shown, self._context.options.attachments))
        return attached or (list(filter(can_be_shown, self._context.uploads))[-1:] if sees else [])

    def _interpreted(
        self, prompt: list[Message], images: list[File], sections: list[Citation]
    ) -> AsyncGenerator[ReplyPiece, None]:
        messages = [PromptMessage(role=message.role, text=message.content) for message in prompt]
        messages[-1].images.extend(images)
        request = GenerateRequest(
            context=self._context, messages=messages, searches=self._request.searches, without_tools=not self._has_tools
        )
        if consults_documents(self._request, self._agent):
            shown = [each.number for each in sections]
            request.documents.CopyFrom(DocumentsRead(passages=self._request.passages, shown_numbers=shown))
        return self._clients.tags.generate(request)

    async def _direct(self, prompt: list[Message], images: list[File]) -> AsyncGenerator[ReplyPiece, None]:
        stored = [await self._clients.state.get_file(FileRef(id=image.id)) for image in images]
        newest = replace(prompt[-1], images=tuple(Image(each.file.media_type, each.content) for each in stored))
        usage, tags = Usage(), TagRemover()
        events = self._model.stream([*prompt[:-1], newest], agent=self._agent, usage=usage, max_tokens=self._longest)
        try:
            async with aclosing(events):
                async for event in events:
                    if isinstance(event, Text):
                        yield ReplyPiece(text=tags.feed(event.text))
                    elif isinstance(event, Finished):
                        notices = [OUT_OF_TOKENS] if event.reason == "length" else []
                        yield ReplyPiece(
                            text=tags.finish(), usage=usage, personal_notices=notices, images_unseen=event.images_unseen
                        )
        except ModelError:
            yield ReplyPiece(usage=usage)
            raise


class TagRemover:
    """For a reply that bypasses the tag interpreter, since a model may write tags unprompted."""

    def __init__(self) -> None:
        self._parser = parser.Parser()

    def feed(self, chunk: str) -> str:
        return _text_of(self._parser.feed(chunk))

    def finish(self) -> str:
        return _text_of(self._parser.finish())


def _text_of(events: Iterable[parser.Event]) -> str:
    texts = []
    for event in events:
        if isinstance(event, parser.Text):
            texts.append(event.text)
        elif isinstance(event, parser.Element) and event.name in parser.PROGRAM_LANGUAGES:
            texts.append(f"\n{fenced(program(event.body), parser.PROGRAM_LANGUAGES[event.name])}\n")
        elif isinstance(event, parser.Element) and event.name not in {parser.FENCE, *parser.FLOWING}:
            texts.append(parser.readable(event))
    return "".join(texts)
