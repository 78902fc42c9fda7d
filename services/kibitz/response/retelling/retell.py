"""Makes the one model call of a catalog agent's reply. A model that fails costs only a notice."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing

from kibitz.contracts.v1.common_pb2 import Usage
from kibitz.contracts.v1.response_pb2 import ReplyPiece
from kibitz.response.checking.catalog_words import CatalogWords
from kibitz.response.passages import Passage
from kibitz.response.retelling.prompts import items_prompt, small_talk_prompt
from kibitz.response.retelling.weaver import Weaver, briefs_of
from kibitz.shared.agents.agent import Agent
from kibitz.shared.errors import ModelError
from kibitz.shared.model.client import ModelClient
from kibitz.shared.model.messages import Finished, Text

_TOKENS_PER_PASSAGE = 130
# At their own default, small models embroider, and most of what they write is dropped.
_SOBER_TEMPERATURE = 0.2
_NOTHING_KEPT = (
    "Nothing that the model wrote passed the check against the catalog, so the reply was composed without it."
)
_OUT_OF_TOKENS = "The model ran past its length limit, so the rest of the reply was composed without it."


async def retell(
    passages: Sequence[Passage], text: str, agent: Agent, catalog: CatalogWords, model: ModelClient
) -> AsyncGenerator[ReplyPiece, None]:
    briefs = list(briefs_of(passages).values())
    prompt = items_prompt(agent, briefs) if briefs[0].name else small_talk_prompt(agent, text)
    background = "\n".join([agent.title, agent.description, agent.prompt])
    weaver = Weaver(passages, catalog, background)
    if opening := weaver.start():
        yield ReplyPiece(text=opening)

    usage, reason, notice = Usage(), None, None
    if agent.temperature is None:
        agent = agent.model_copy(update={"temperature": _SOBER_TEMPERATURE})
    events = model.stream(prompt, agent=agent, usage=usage, max_tokens=_TOKENS_PER_PASSAGE * len(briefs))
    try:
        async with aclosing(events):
            async for event in events:
                if isinstance(event, Finished):
                    reason = event.reason
                elif isinstance(event, Text) and (shown := weaver.feed(event.text)):
                    yield ReplyPiece(text=shown)
                if weaver.has_heard_enough:
                    break
    except ModelError as error:
        notice = str(error)

    rest = weaver.finish(whole=reason not in (None, "length"))
    if not notice and not weaver.kept:
        notice = _NOTHING_KEPT
    elif reason == "length":
        notice = _OUT_OF_TOKENS
    yield ReplyPiece(text=rest, usage=usage, notices=[notice] if notice else [])
