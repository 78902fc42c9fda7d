"""Turns a message's commands into a plan for the turn. Each verb has one handler, which adds to the plan."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from kibitz.contracts.stored.v1 import command_pb2 as verbs
from kibitz.contracts.stored.v1.catalog_pb2 import Question
from kibitz.contracts.stored.v1.command_pb2 import Command
from kibitz.contracts.v1.response_pb2 import Move
from kibitz.dialogue.plan import Choice, ItemRequest, Plan
from kibitz.shared.agents.agent import CatalogSpec
from kibitz.shared.agents.kinds import kind_keys
from kibitz.shared.agents.turns.basket import MAX_QUANTITY
from kibitz.shared.agents.turns.commands import BASKET, GOES_WITH, ON_SALE, QUANTITY, comparison_of, verb_name

MAX_ITEMS_ASKED_ABOUT = 6
MAX_COMPARISONS = 4
MAX_SURVEYS = 4


Handler = Callable[[Plan, Command], None]
_HANDLERS: dict[int, Handler] = {}


def _handles(*handled: verbs.Verb) -> Callable[[Handler], None]:
    return lambda handler: _HANDLERS.update(dict.fromkeys(handled, handler))


def plan_of(commands: Iterable[Command], catalog: CatalogSpec | None = None) -> Plan:
    plan = Plan(catalog or CatalogSpec())
    for command in commands:
        _HANDLERS[command.verb](plan, command)
    if (plan.has_other_parts or plan.subjects) and not plan.request.asks_something:
        # What followed the last `next` was a question or a choice, and no new request.
        plan.requests[-1] = ItemRequest()
    return plan


@_handles(verbs.VERB_REQUIRE, verbs.VERB_PREFER, verbs.VERB_AVOID, verbs.VERB_DROP)
def _constrain(plan: Plan, command: Command) -> None:
    if command.key == BASKET and command.verb == verbs.VERB_DROP:
        plan.empties_basket, plan.choices, plan.accepted = True, [], []
    elif _is_quantity(plan, command):
        _set_quantity(plan, int(command.value))
    elif not _taken_by_subject(plan, command):
        _change_request(plan, command)


def _is_quantity(plan: Plan, command: Command) -> bool:
    """A catalog may have a key of that name, for the size of a pack."""
    is_for_choice = bool(plan.choices) or plan.catalog.constraint(QUANTITY) is None
    return command.key == QUANTITY and command.value.isdecimal() and is_for_choice


def _set_quantity(plan: Plan, quantity: int) -> None:
    """It is the last choice's or, if that has one, the next one's."""
    subjects = [] if isinstance(plan.subjects, Question) else plan.subjects
    open_to_it = [each for each in subjects if each in plan.choices and each.quantity is None]
    for choice in open_to_it:
        choice.quantity = quantity
    plan.quantity = None if open_to_it else quantity
    if not open_to_it:
        plan.request.quantity = min(quantity, MAX_QUANTITY + 1)


def _taken_by_subject(plan: Plan, command: Command) -> bool:
    """Gives an option to the question or the choices before it. A second value of one option is a second choice."""
    if isinstance(plan.subjects, Question):
        is_taken = command.verb == verbs.VERB_REQUIRE and (command.is_option or command.key == ON_SALE)
        if is_taken:
            plan.subjects.options.add(name=command.key, values=[command.value])
        return is_taken
    if not (command.is_option and plan.subjects):
        return False
    is_choosing = any(each in plan.choices for each in plan.subjects)
    said = [it for each in plan.subjects for it in each.options]
    if is_choosing and any(it.key == command.key and it.verb == command.verb == verbs.VERB_REQUIRE for it in said):
        plan.subjects = [
            replace(it, options=[c for c in it.options if c.key != command.key], quantity=None, in_place_of=None)
            for it in plan.subjects
        ]
        plan.choices += plan.subjects
    for choice in plan.subjects:
        choice.options.append(command)
    return is_choosing


def _change_request(plan: Plan, command: Command) -> None:
    if command.key in kind_keys(plan.catalog) and not command.is_option:
        plan.subjects = ()
    if command.key or command.verb == verbs.VERB_DROP:
        plan.request.changes.append(command)
    else:
        plan.request.wishes.append(command.value)
    plan.request.said = plan.request.said or command.said


@_handles(verbs.VERB_NEXT)
def _next(plan: Plan, _: Command) -> None:
    if plan.request.asks_something:
        plan.requests.append(ItemRequest())
    plan.request.is_new, plan.subjects = True, ()


@_handles(verbs.VERB_RESTART)
def _restart(plan: Plan, _: Command) -> None:
    plan.restarts, plan.requests, plan.subjects = True, [ItemRequest()], ()


@_handles(verbs.VERB_MORE)
def _more(plan: Plan, _: Command) -> None:
    plan.request.wants_more, plan.subjects = True, ()


@_handles(verbs.VERB_SORT)
def _sort(plan: Plan, command: Command) -> None:
    plan.request.order, plan.subjects = comparison_of(command), ()


@_handles(verbs.VERB_LIKE)
def _like(plan: Plan, command: Command) -> None:
    plan.subjects = ()
    if command.key == GOES_WITH:
        plan.request.goes_with, plan.request.is_new = list(command.item_ids), True
        return
    plan.request.like = list(dict.fromkeys([*(plan.request.like or ()), *command.item_ids]))
    if command.key:
        plan.request.comparisons.append(comparison_of(command))


@_handles(verbs.VERB_ACCEPT)
def _accept(plan: Plan, command: Command) -> None:
    plan.rejected = [each for each in plan.rejected if each not in command.item_ids]
    plan.accepted += command.item_ids
    # "In medium, I'll take the first" names its options early.
    early = plan.request.changes if all(it.is_option for it in plan.request.changes) and not plan.removals else []
    plan.subjects = choices = _choices(command, early, plan.quantity)
    for choice in choices:
        choice.in_place_of = next((each for each in plan.removals if each.item_id == choice.item_id), None)
    plan.removals = [each for each in plan.removals if each.item_id not in command.item_ids]
    plan.choices, plan.quantity, plan.request.quantity = [*plan.choices, *choices], None, 0
    plan.take(early)


def _choices(command: Command, options: Sequence[Command] = (), quantity: int | None = None) -> list[Choice]:
    if command.HasField("line"):
        return [Choice(command.line.item_id, quantity=command.line.quantity, variant_id=command.line.variant_id)]
    return [
        Choice(item_id, list(options), quantity, command.said, command.namesake_ids) for item_id in command.item_ids
    ]


@_handles(verbs.VERB_REJECT)
def _reject(plan: Plan, command: Command) -> None:
    plan.accepted = [each for each in plan.accepted if each not in command.item_ids]
    plan.rejected += command.item_ids
    plan.choices = [each for each in plan.choices if each.item_id not in command.item_ids]
    plan.subjects = removals = _choices(command)
    plan.removals += removals


@_handles(verbs.VERB_ASK)
def _ask(plan: Plan, command: Command) -> None:
    _note_too_many(plan, command)
    plan.questions.append(
        Question(
            text=command.value or command.said, item_ids=command.item_ids, field=command.key, overview=not command.value
        )
    )
    plan.subjects = plan.questions[-1]


@_handles(verbs.VERB_COMPARE)
def _compare(plan: Plan, command: Command) -> None:
    _note_too_many(plan, command)
    if command.key:
        plan.questions.append(Question(text=command.said, item_ids=command.item_ids, comparison=comparison_of(command)))
    elif len(plan.compared) < MAX_COMPARISONS:
        plan.compared.append(list(command.item_ids))
    else:
        _leave_unanswered(plan, command)


@_handles(verbs.VERB_SURVEY)
def _survey(plan: Plan, command: Command) -> None:
    plan.subjects = ()
    if command.key == BASKET:
        plan.shows_basket = True
    elif len(plan.request.surveys) < MAX_SURVEYS:
        plan.request.surveys.append(command)
    else:
        _leave_unanswered(plan, command)


@_handles(verbs.VERB_CONSULT)
def _consult(plan: Plan, command: Command) -> None:
    plan.other_moves.append(Move(consult=Move.Consult(question=command.value or command.said)))


@_handles(verbs.VERB_ACT)
def _act(plan: Plan, command: Command) -> None:
    plan.other_moves.append(Move(task=Move.Task(text=command.value or command.said)))


@_handles(verbs.VERB_CLARIFY)
def _clarify(plan: Plan, command: Command) -> None:
    plan.doubts.append(command)


@_handles(verbs.VERB_HANDOFF)
def _handoff(plan: Plan, command: Command) -> None:
    plan.other_moves.append(Move(handoff=Move.Handoff(is_unsure=command.is_unsure)))


@_handles(verbs.VERB_CHAT)
def _chat(plan: Plan, command: Command) -> None:
    plan.other_moves.append(Move(chat=Move.Chat(kind=command.value)))


def _note_too_many(plan: Plan, command: Command) -> None:
    if len(command.item_ids) > MAX_ITEMS_ASKED_ABOUT:
        _leave_unanswered(plan, command)


def _leave_unanswered(plan: Plan, command: Command) -> None:
    plan.other_moves.append(Move(unanswered=Move.Unanswered(parts=[command.said or verb_name(command.verb)])))
