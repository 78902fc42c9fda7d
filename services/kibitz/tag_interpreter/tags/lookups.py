"""`wikipedia` and `context`: sources that the model reads and the person does not see."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import NamedTuple

from kibitz.contracts.stored.v1.steps_pb2 import TagResult
from kibitz.contracts.v1.knowledge_pb2 import ConsultRequest
from kibitz.contracts.v1.knowledge_rpc import KnowledgeClient
from kibitz.shared.models.chat.context_window import cut
from kibitz.shared.models.markup.parser import Element
from kibitz.tag_interpreter.clients.wikipedia import WikiSite
from kibitz.tag_interpreter.output import Gap
from kibitz.tag_interpreter.reply_state import ReplyState
from kibitz.tag_interpreter.scope import TagScope

_PASSAGES = 4


class SourceText(NamedTuple):
    title: str
    text: str


async def from_knowledge(reply: ReplyState, query: str) -> list[SourceText]:
    request = ConsultRequest(
        agent=reply.context.agent, queries=[query], limit=_PASSAGES, turn_id=reply.context.lease.turn_id
    )
    found = await reply.runtime.client(KnowledgeClient, retry_seconds=0).consult(request)
    return [SourceText(passage.title or passage.source, passage.text) for passage in found.results[0].passages]


async def from_wikipedia(reply: ReplyState, query: str, *, is_title: bool = True) -> list[SourceText]:
    if (options := reply.agent.tags.wikipedia) is None:
        return []
    site = WikiSite(options.url or f"https://{reply.agent.language}.wikipedia.org/w/api.php", options.contact)
    wikipedia = reply.dependencies.wikipedia
    articles = await (wikipedia.read if is_title else wikipedia.search)(site, query)
    return [SourceText(f"Wikipedia: {article.title}", article.extract) for article in articles]


def read_wikipedia(scope: TagScope, element: Element) -> None:
    scope.reply.pages_read.append(_query(element))
    _look_up(scope, element, partial(from_wikipedia, scope.reply))


def read_knowledge(scope: TagScope, element: Element) -> None:
    _look_up(scope, element, partial(from_knowledge, scope.reply))


def _query(element: Element) -> str:
    named = (element.attributes.get(name) for name in ("page", "title", "query"))
    return next(filter(None, named), element.body.strip())


def _look_up(scope: TagScope, element: Element, find: Callable[[str], Awaitable[list[SourceText]]]) -> None:
    async def read() -> TagResult:
        sources = await find(_query(element) or scope.reply.context.message.text)
        text = "\n\n".join(f"{source.title}\n{source.text}" for source in sources)
        return TagResult(text=cut(text, scope.reply.result_tokens) or "Nothing was found.")

    async def work() -> str:
        result = await scope.run_once(element, read)
        if result.failed:
            scope.buffer.report(result.text)
        return result.text

    scope.buffer.add(Gap.NONE)
    scope.stop_for_result(element, work)
