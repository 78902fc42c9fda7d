"""`fact`: a claim that is checked while the model writes on, and shown only afterwards."""

import asyncio
from functools import partial
from typing import Literal

from pydantic import BaseModel

from kibitz.contracts.stored.v1.steps_pb2 import TagResult
from kibitz.shared.agents.tags import FactOptions
from kibitz.shared.language.text import language, words
from kibitz.shared.models.chat.context_window import count_tokens, cut
from kibitz.shared.models.chat.messages import Message
from kibitz.shared.models.markup.escaping import escape
from kibitz.shared.models.markup.parser import Element
from kibitz.shared.platform.errors import KibitzError, ModelError
from kibitz.shared.platform.workers.turn_steps import run_step
from kibitz.tag_interpreter.output import OutputBuffer
from kibitz.tag_interpreter.prompts.render import render
from kibitz.tag_interpreter.reply_state import ReplyState
from kibitz.tag_interpreter.scope import TagScope
from kibitz.tag_interpreter.tags.lookups import SourceText, from_knowledge, from_wikipedia

_SOURCE_TOKENS = 900
_MAX_SEARCH_WORDS = 12


class Verdict(BaseModel):
    evidence: str
    verdict: Literal["supported", "contradicted", "unknown"]
    correction: str
    rewritten: str


def check(scope: TagScope, element: Element) -> None:
    reply = scope.reply
    statement = element.attributes.get("statement") or element.body.strip()
    passage = element.body.strip() or statement
    if not statement:
        return
    reply.claims += 1
    is_within_limit = reply.claims <= (reply.agent.tags.fact or FactOptions()).claims
    page = element.attributes.get("page") or "".join(reply.pages_read[-1:])
    # The model can also give a verdict of its own, and then its words deny the statement.
    asserts = element.attributes.get("accurate", "").lower() != "false"

    async def fill(buffer: OutputBuffer) -> None:
        result = TagResult()
        if is_within_limit:
            result = await scope.run_once(element, partial(_verify, reply, statement, passage, page, asserts))
        shown = result.text if result.attributes else _marked(passage, reply.words["unverified"])
        buffer.phrase(shown)
        buffer.block("fact", {"statement": statement, "accurate": "unknown", **result.attributes}, shown)
        buffer.report(*result.notices)

    reply.tasks.spawn(scope.buffer.reserve().fill(fill))


def _marked(passage: str, mark: str) -> str:
    claim = passage.rstrip(".,;:")
    return f"{claim} ({mark}){passage.removeprefix(claim)}"


async def _verify(reply: ReplyState, statement: str, passage: str, page: str, asserts: bool) -> TagResult:
    """The result has no attributes if the claim could not be settled."""
    result = TagResult()
    sources = await _sources(reply, statement, page, result)
    if not sources:
        return result
    prompt = [Message("user", render("fact.jinja", sources=sources, statement=statement, passage=passage))]
    try:
        verdict = await reply.model.structured(prompt, Verdict, agent=reply.agent, usage=result.usage)
    except ModelError as error:
        result.notices.append(f"A claim could not be checked. {error}")
        return result

    # A verdict counts only if its evidence occurs in a source.
    evidence = " ".join(words(verdict.evidence))
    source = next((each for each in sources if evidence and evidence in " ".join(words(each.text))), None)
    is_accurate = verdict.verdict == "supported"
    shown = passage if is_accurate == asserts else escape(verdict.rewritten.strip() or verdict.correction.strip())
    if source is None or verdict.verdict == "unknown" or not shown or (is_accurate != asserts and shown == passage):
        return result
    result.text = shown
    result.attributes.update(accurate=str(is_accurate).lower(), source=source.title, evidence=verdict.evidence)
    if not is_accurate:
        result.attributes["correction"] = verdict.correction
    return result


async def _sources(reply: ReplyState, statement: str, page: str, result: TagResult) -> list[SourceText]:
    speech = await asyncio.to_thread(language, reply.agent.language)
    # Wikipedia's search requires every word by default, and a false statement has one that its page lacks.
    any_word = " OR ".join([word for word in words(statement) if word not in speech.stop_words][:_MAX_SEARCH_WORDS])
    searches = from_knowledge(reply, statement), from_wikipedia(reply, page or any_word, is_title=bool(page))
    found: list[SourceText] = []
    for outcome in await asyncio.gather(*searches, return_exceptions=True):
        if isinstance(outcome, KibitzError):
            result.notices.append(f"A source could not be read. {outcome}")
        elif isinstance(outcome, BaseException):
            raise outcome
        else:
            found += outcome
    return await run_step(_most_relevant, found, statement, reply.agent.language)


def _most_relevant(sources: list[SourceText], statement: str, code: str) -> list[SourceText]:
    wanted = set(language(code).terms(statement))
    paragraphs = [SourceText(title, line) for title, text in sources for line in text.splitlines() if line.strip()]
    paragraphs.sort(key=lambda paragraph: -len(wanted.intersection(language(code).terms(paragraph.text))))
    chosen, room = [], _SOURCE_TOKENS
    for title, text in paragraphs:
        chosen.append(SourceText(title, cut(text, _SOURCE_TOKENS)))
        room -= count_tokens(title + text)
        if room <= 0:
            break
    return chosen
