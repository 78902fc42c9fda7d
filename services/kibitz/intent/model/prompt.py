"""Writes the prompt: instructions that never change for an agent, which servers can cache, and then the turn."""

import json
from collections.abc import Sequence
from functools import partial

from jinja2 import Environment, PackageLoader, StrictUndefined

from kibitz.contracts.v1.common_pb2 import OPERATOR_NOT, ROLE_ASSISTANT, Utterance
from kibitz.intent.context import Context
from kibitz.intent.domain.domain import Domain
from kibitz.shared.agents.agent import CatalogSpec
from kibitz.shared.model.budget import cut
from kibitz.shared.model.messages import Message

_ITEMS_LISTED = 6
_MESSAGES_LISTED = 4
_CONSTRAINTS_LISTED = 12
_DESCRIPTION_CHARACTERS = 900

_json = partial(json.dumps, ensure_ascii=False, separators=(",", ":"))
_TEMPLATES = Environment(loader=PackageLoader("kibitz.intent.model", "."), trim_blocks=True, undefined=StrictUndefined)
_TEMPLATES.filters["json"] = _json


def numbered_items(context: Context) -> dict[int, str]:
    """Item ids by the number that the model knows them by: the last offer in its order, then earlier ones."""
    ids = dict.fromkeys([*context.shown, *context.offered])
    return {number: each for number, each in enumerate(list(ids)[:_ITEMS_LISTED], 1) if each in context.offered}


def prompt(text: str, context: Context, domain: Domain, *, has_other_sources: bool, has_table: bool) -> list[Message]:
    keys = list(domain.keys.all.values())
    instructions = _TEMPLATES.get_template("instructions.jinja").render(
        has_other_sources=has_other_sources,
        has_table=has_table,
        domain=domain.catalog.domain,
        keys=keys,
        description_length=max(_DESCRIPTION_CHARACTERS // max(len(keys), 1), 20),
        example=_example(domain.catalog),
    )
    last_reply = next((each.text for each in reversed(context.history) if each.role == ROLE_ASSISTANT), "")
    turn = {
        "known": [
            f"{each.key}: {'not ' * (each.operator == OPERATOR_NOT)}{each.value[:60]}"
            for each in context.state.constraints[-_CONSTRAINTS_LISTED:]
        ],
        "items": {number: domain.items[each].name[:60] for number, each in numbered_items(context).items()},
        "last_reply": cut(last_reply, 60),
        "message": text,
    }
    return [
        Message("system", instructions),
        Message("user", _json({name: part for name, part in turn.items() if part})),
    ]


def rewriting_prompt(text: str, history: Sequence[Utterance]) -> list[Message]:
    recent = [
        f"{'assistant' if each.role == ROLE_ASSISTANT else 'user'}: {cut(each.text, 80)}"
        for each in history[-_MESSAGES_LISTED:]
    ]
    turn = _json({"history": recent, "message": cut(text, 400)})
    return [Message("system", _TEMPLATES.get_template("rewriting.jinja").render()), Message("user", turn)]


def _example(catalog: CatalogSpec) -> dict[str, object] | None:
    """The owner's shortest few-shot that starts from nothing."""
    fresh = [each for each in catalog.examples.constraints if each.hard and not (each.old_hard or each.old_soft)]
    if not fresh:
        return None
    example = min(fresh, key=lambda each: len(each.text))
    changes = [
        {"key": key, "value": value.lower(), "how": how}
        for how, state in (("must", example.hard), ("prefer", example.soft))
        for key, values in state.items()
        for value in values
    ]
    answer = {
        "intents": ["preference"],
        "changes": changes[:4],
        "items": [],
        "questions": [],
        "standalone": example.text,
        "enriching": [],
    }
    return {"text": example.text, "answer": answer}
