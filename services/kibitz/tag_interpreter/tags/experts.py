"""`expert`: a sub-task for another model or agent, whose answer goes to the model that asked."""

from contextlib import aclosing
from functools import partial

from kibitz.contracts.stored.v1.message_pb2 import Utterance
from kibitz.contracts.stored.v1.steps_pb2 import TagResult
from kibitz.contracts.v1.response_pb2 import Move, ReplyRequest
from kibitz.contracts.v1.response_rpc import ResponseClient
from kibitz.contracts.v1.turn_pb2 import TurnContext
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.tags import ExpertOptions
from kibitz.shared.agents.turns.documents import DocumentSearch
from kibitz.shared.models.chat.messages import Message, Text
from kibitz.shared.models.chat.usage import add_usage
from kibitz.shared.models.markup.escaping import escape
from kibitz.shared.models.markup.parser import Element
from kibitz.tag_interpreter.output.layout import Gap
from kibitz.tag_interpreter.reply_state import Turn
from kibitz.tag_interpreter.scope import Desk


def experts_of(agent: Agent) -> ExpertOptions:
    named = agent.tags.expert
    if named and (named.models or named.agents):
        return named
    return ExpertOptions(models=dict.fromkeys(agent.models, ""), agents=dict.fromkeys(agent.agents, ""))


def consult(desk: Desk, element: Element) -> None:
    """Only those that the manifest names can be asked."""
    turn, task = desk.turn, element.body.strip()
    panel = experts_of(turn.agent)
    experts = [*panel.models, *panel.agents]
    given = next(filter(None, map(element.attributes.get, ("name", "model", "agent"))), "")
    named = [name for name in experts if name.lower() == given.lower() or not given]
    desk.draft.add(Gap.NONE)
    if len(named) != 1 or not task:
        desk.tell(element, f"Give a task, and the name of one of these experts: {', '.join(experts) or 'none'}.")
        return
    name = named[0]

    async def work() -> str:
        ask = _ask_model if name in panel.models else partial(_ask_agent, subtask=desk.step_of(element))
        result = await desk.once(element, partial(ask, turn, name, task))
        desk.draft.report(*result.notices, files=result.files)
        if result.failed:
            desk.draft.report(f"The expert {name} did not answer. {result.text}")
            return f"Error: {result.text}"
        desk.draft.block("expert", {"name": name, "task": task}, result.text)
        return result.text

    desk.ask(element, work)


async def _ask_model(turn: Turn, name: str, task: str) -> TagResult:
    result = TagResult()
    stream = turn.model.stream([Message("user", escape(task))], agent=turn.agent, usage=result.usage, model=name)
    async with aclosing(stream) as events:
        result.text = "".join([event.text async for event in events if isinstance(event, Text)])
    return result


async def _ask_agent(turn: Turn, name: str, task: str, *, subtask: str) -> TagResult:
    """It answers with its own prompt, documents, tools and tags, for the same person."""
    context = TurnContext()
    context.CopyFrom(turn.context)
    context.agent.CopyFrom(await turn.runtime.agents.current(name))
    context.message.MergeFrom(Utterance(text=task))
    context.subtask = subtask
    context.ClearField("notes")
    context.options.ClearField("allowed_values")
    documents = DocumentSearch(turn.runtime, await turn.runtime.agents.get(context.agent), context)
    move = Move(task=Move.Task(text=task, passage_numbers=await documents.search(task)))
    request = ReplyRequest(
        agent=context.agent, text=task, moves=[move], passages=documents.passages, context=context, with_tools=True
    )
    result = TagResult(notices=[*documents.notices, *documents.personal_notices])
    async with aclosing(turn.runtime.client(ResponseClient).reply(request)) as pieces:
        async for piece in pieces:
            result.text += piece.text
            result.files.extend(piece.files)
            result.notices.extend([*piece.notices, *piece.personal_notices])
            add_usage(result.usage, piece.usage)
    return result
