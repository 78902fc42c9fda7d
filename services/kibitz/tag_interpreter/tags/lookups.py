"""`wikipedia` and `context`: sources that the model reads and the person does not see."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import NamedTuple

from kibitz.contracts.stored.v1.steps_pb2 import TagResult
from kibitz.contracts.v1.knowledge_pb2 import ConsultRequest
from kibitz.contracts.v1.knowledge_rpc import KnowledgeClient
from kibitz.shared.models.chat.budget import cut
from kibitz.shared.models.markup.parser import Element
from kibitz.tag_interpreter.clients.wikipedia import Site
from kibitz.tag_interpreter.output.layout import Gap
from kibitz.tag_interpreter.reply_state import Turn
from kibitz.tag_interpreter.scope import Desk

_PASSAGES = 4


class Source(NamedTuple):
    title: str
    text: str


async def from_knowledge(turn: Turn, query: str) -> list[Source]:
    request = ConsultRequest(agent=turn.context.agent, query=query, limit=_PASSAGES)
    found = await turn.runtime.client(KnowledgeClient, patience=0).consult(request)
    return [Source(passage.title or passage.source, passage.text) for passage in found.passages]


async def from_wikipedia(turn: Turn, query: str, *, is_title: bool = True) -> list[Source]:
    if turn.agent.tags.wikipedia is None:
        return []
    wikipedia, site = turn.resources.wikipedia, Site.of(turn.agent.tags.wikipedia, turn.agent.language)
    articles = await (wikipedia.read if is_title else wikipedia.search)(site, query)
    return [Source(f"Wikipedia: {article.title}", article.extract) for article in articles]


def read_wikipedia(desk: Desk, element: Element) -> None:
    desk.turn.pages_read.append(_query(element))
    _look_up(desk, element, partial(from_wikipedia, desk.turn))


def read_knowledge(desk: Desk, element: Element) -> None:
    _look_up(desk, element, partial(from_knowledge, desk.turn))


def _query(element: Element) -> str:
    named = (element.attributes.get(name) for name in ("page", "title", "query"))
    return next(filter(None, named), element.body.strip())


def _look_up(desk: Desk, element: Element, find: Callable[[str], Awaitable[list[Source]]]) -> None:
    async def read() -> TagResult:
        sources = await find(_query(element) or desk.turn.context.message.text)
        text = "\n\n".join(f"{source.title}\n{source.text}" for source in sources)
        return TagResult(text=cut(text, desk.turn.result_tokens) or "Nothing was found.")

    async def work() -> str:
        result = await desk.once(element, read)
        if result.failed:
            desk.draft.report(result.text)
        return result.text

    desk.draft.add(Gap.NONE)
    desk.ask(element, work)
