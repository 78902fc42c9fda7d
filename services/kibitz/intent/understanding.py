"""Chooses who reads a message: a button, the model, or the local reader."""

from functools import partial

from kibitz.contracts.stored.v1 import command_pb2 as verbs
from kibitz.contracts.stored.v1.command_pb2 import Command, Reading
from kibitz.contracts.stored.v1.message_pb2 import Usage
from kibitz.contracts.stored.v1.turn_pb2 import Gesture
from kibitz.contracts.v1.intent_pb2 import UnderstandRequest
from kibitz.intent.context import ReadingContext
from kibitz.intent.domain.domain import Domain
from kibitz.intent.local.conversation import read_plain, read_without_catalog
from kibitz.intent.local.meanings import declines_person
from kibitz.intent.local.reader import read
from kibitz.intent.local.talk import TalkClassifier
from kibitz.intent.model.answer import EnrichedReading, MessageReading
from kibitz.intent.model.linking import linked
from kibitz.intent.model.prompt import prompt
from kibitz.intent.validation import validated
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.turns.commands import BASKET, VALUES
from kibitz.shared.language.addresses import address_in
from kibitz.shared.language.text import fold
from kibitz.shared.models.chat.client import ModelClient
from kibitz.shared.platform.errors import ModelError, ModelUnavailableError
from kibitz.shared.platform.storable import storable
from kibitz.shared.platform.workers.turn_steps import run_step

ReaderData = Domain | TalkClassifier | None
"""What the local reader has for an agent with a catalog, one with only documents or staff, and any other."""

_LONGEST_STANDALONE = 2000
_MOST_ENRICHING = 2
_LONGEST_ENRICHING = 300
_READING_TOKENS = 2048


async def understand(request: UnderstandRequest, agent: Agent, data: ReaderData, model: ModelClient | None) -> Reading:
    domain = data if isinstance(data, Domain) else None
    context = ReadingContext.of(request.state, request.history, domain.items if domain else ())
    if pressed := _commands_of(request.gesture) or _offered_value(request):
        reading = validated(pressed, verbs.READER_BUTTON, request.text, domain)
    else:
        reading = await _by_model(request, agent, context, domain, model) if model else Reading()
        if not reading.commands:
            read_locally = partial(_locally, request.text, agent, context, data)
            # A plain agent's message is read faster than a thread can start.
            reading.MergeFrom(read_locally() if data is None else await run_step(read_locally))
    if not reading.commands:
        reading.commands.append(Command(verb=verbs.VERB_CHAT, value="not_understood", reader=verbs.READER_LOCAL))
    return reading


async def _by_model(
    request: UnderstandRequest, agent: Agent, context: ReadingContext, domain: Domain | None, model: ModelClient
) -> Reading:
    usage, shape = Usage(), EnrichedReading if agent.understand else MessageReading
    messages = await run_step(prompt, request, agent, context, domain)
    try:
        answer = await model.structured(
            messages, shape, agent=agent, usage=usage, role="understand", max_tokens=_READING_TOKENS
        )
    except ModelError as error:
        return Reading(usage=usage, notices=[str(error)], model_unavailable=isinstance(error, ModelUnavailableError))
    proposed = await run_step(linked, answer, request.text, context, domain)
    reading = validated(proposed, verbs.READER_MODEL, request.text, domain)
    reading.usage.CopyFrom(usage)
    reading.language = answer.language_code
    if reading.commands:
        reading.standalone = storable(answer.standalone or "")[:_LONGEST_STANDALONE]
    if isinstance(answer, EnrichedReading):
        questions = (answer.enriching or [])[:_MOST_ENRICHING]
        reading.enriching_questions.extend(storable(each)[:_LONGEST_ENRICHING] for each in questions)
    return reading


def _locally(text: str, agent: Agent, context: ReadingContext, data: ReaderData) -> Reading:
    if isinstance(data, Domain):
        commands, standalone = read(text, context, data)
        if any(each.verb == verbs.VERB_HANDOFF for each in commands) and (address := address_in(text)):
            # It is for staff, and none of its parts is something that they want to buy.
            text = text.replace(address, "")
            commands, standalone = read(text, context, data)
    elif data and not agent.knowledge:
        commands, standalone = read_plain(text, context.history, agent.language, data)
    else:
        commands, standalone = read_without_catalog(text, context.history, agent.language, data)
    for each in commands:
        if data and each.verb == verbs.VERB_HANDOFF and declines_person(each.said, agent.language, data.encoder):
            each.verb, each.value = (verbs.VERB_ACT, "") if agent.is_plain else (verbs.VERB_CHAT, "noted")
    reading = validated(commands, verbs.READER_LOCAL, text, data if isinstance(data, Domain) else None)
    reading.standalone = standalone
    return reading


def _offered_value(request: UnderstandRequest) -> list[Command]:
    """For a message that is only one of the values that the last reply offered, as a quick reply is."""
    said = fold(request.text).strip(" .!\n")
    return [
        Command(verb=verbs.VERB_ACCEPT, said=request.text, item_ids=[choice.item_ids[at]])
        if choice.item_ids
        else Command(verb=verbs.VERB_REQUIRE, said=request.text, key=choice.key, value=value)
        for choice in request.state.open_choices
        for at, value in enumerate(choice.values)
        if fold(value).strip(" .!") == said
    ][:1]


def _commands_of(gesture: Gesture) -> list[Command]:
    match gesture.WhichOneof("kind"):
        case "accept_item":
            return [Command(verb=verbs.VERB_ACCEPT, item_ids=[gesture.accept_item])]
        case "reject_item":
            return [
                Command(verb=verbs.VERB_REJECT, item_ids=[gesture.reject_item]),
                Command(verb=verbs.VERB_MORE),
            ]
        case "more":
            return [Command(verb=verbs.VERB_MORE)]
        case "remove":
            return [Command(verb=verbs.VERB_DROP, key=gesture.remove.key, value=gesture.remove.value)]
        case "show_basket":
            return [Command(verb=verbs.VERB_SURVEY, key=BASKET, value=VALUES)]
        case "set_line":
            verb = verbs.VERB_ACCEPT if gesture.set_line.quantity > 0 else verbs.VERB_REJECT
            return [Command(verb=verb, item_ids=[gesture.set_line.item_id], line=gesture.set_line)]
    return []
