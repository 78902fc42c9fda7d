"""Finds the passages that a reply may rest on, and lists those that it cited."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress

from kibitz.contracts.v1.knowledge_pb2 import ConsultRequest
from kibitz.contracts.v1.knowledge_rpc import KnowledgeClient
from kibitz.contracts.v1.response_pb2 import ReplyPiece, ReplyRequest
from kibitz.contracts.v1.turn_pb2 import Citation, File
from kibitz.response.composing.phrasebook import Phrasebook
from kibitz.response.passages import PARAGRAPH_BREAK
from kibitz.shared import markdown
from kibitz.shared.agents.agent import Agent
from kibitz.shared.errors import KibitzError

_PASSAGES_PER_SEARCH = 4
_LONGEST_QUOTED_PASSAGE = 900
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
_CITED = re.compile(r"\[(\d{1,2}(?:, ?\d{1,2})*)\]")


def is_image(file: File) -> bool:
    return file.media_type.startswith("image/")


async def consult(request: ReplyRequest, agent: Agent, knowledge: KnowledgeClient) -> tuple[list[Citation], list[str]]:
    """Gives the passages, numbered with the person's own documents first, and notices."""
    documents = [file for file in request.context.uploads if not is_image(file)]
    attached = [file for file in documents if file in request.context.options.attachments]
    notices: list[str] = []

    async def ask(query: str, files: Sequence[File]) -> Sequence[Citation]:
        asked = ConsultRequest(agent=request.agent, query=query, limit=_PASSAGES_PER_SEARCH, files=files)
        found = await knowledge.consult(asked)
        # Said once, when the file arrives. Code may read what is not a document.
        if "code" not in agent.switched_on:
            notices.extend(found.unread[file.id] for file in attached if file.id in found.unread)
        return found.passages

    async def search(files: Sequence[File]) -> Sequence[Citation]:
        try:
            found = await ask(request.standalone or request.text, files)
            if files and attached and {file.name for file in attached}.isdisjoint(each.source for each in found):
                # "Summarise this" matches nothing in it, and an empty query gives a document's opening.
                return [*await ask("", attached), *found]
            return found
        except KibitzError as error:
            notices.append(f"The documents could not be searched. {error}")
            return []

    scopes = [*([documents] if documents else []), *([[]] if agent.knowledge else [])]
    passages = [passage for found in await asyncio.gather(*map(search, scopes)) for passage in found]
    for number, passage in enumerate(passages, start=1):
        passage.number = number
    return passages, list(dict.fromkeys(notices))


async def for_unanswered(request: ReplyRequest, knowledge: KnowledgeClient) -> Citation | None:
    """A question about returning an item goes to the catalog first, and only a document knows."""
    questions = [
        answer.question.text
        for move in request.moves
        for answer in move.tell.answers
        if not answer.question.HasField("comparison") and not any(item.facts or item.evidence for item in answer.items)
    ]
    if not questions:
        return None
    documents = [file for file in request.context.uploads if not is_image(file)]
    # The agent's documents first, and then the person's own.
    for files in [[], documents] if documents else [[]]:
        with suppress(KibitzError):
            asked = ConsultRequest(agent=request.agent, query=" ".join(questions), limit=1, files=files)
            for passage in (await knowledge.consult(asked)).passages:
                return passage
    return None


def cited_in(text: str, passages: Sequence[Citation], say: Phrasebook) -> ReplyPiece | None:
    numbers = {int(number) for group in _CITED.findall(_CODE.sub("", text)) for number in group.split(",")}
    cited = [passage for passage in passages if passage.number in numbers]
    return ReplyPiece(text=_sources_line(cited, say), citations=cited) if cited else None


def quoted(passage: Citation, say: Phrasebook) -> ReplyPiece:
    """A passage in its own words."""
    quote = markdown.plain(passage.text, _LONGEST_QUOTED_PASSAGE)
    text = say("passage", quote=f"{markdown.OPEN_QUOTE}{quote}{markdown.CLOSE_QUOTE}", number=passage.number)
    return ReplyPiece(text=text + _sources_line([passage], say), citations=[passage])


def _sources_line(passages: Sequence[Citation], say: Phrasebook) -> str:
    return PARAGRAPH_BREAK + say("sources", sources="; ".join(map(_source, passages)))


def _source(passage: Citation) -> str:
    title, source = markdown.plain(passage.title), markdown.plain(passage.source)
    return f"[{passage.number}] " + (f"{title} ({source})" if title and source not in title else title or source)
