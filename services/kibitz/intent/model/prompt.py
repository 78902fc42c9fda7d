"""Writes the prompt: instructions that never change for an agent, which servers can cache, and then the turn."""

from collections.abc import Iterator

from jinja2 import Environment, PackageLoader, StrictUndefined

from kibitz.contracts.stored.v1.message_pb2 import ROLE_ASSISTANT
from kibitz.contracts.v1.intent_pb2 import UnderstandRequest
from kibitz.intent.context import ReadingContext
from kibitz.intent.domain.domain import Domain
from kibitz.intent.model import glossary
from kibitz.shared.agents.agent import Agent, CatalogSpec
from kibitz.shared.agents.turns.commands import HIGH, LOW, for_prompt
from kibitz.shared.agents.turns.items import compact_json
from kibitz.shared.language import markdown
from kibitz.shared.models.chat.context_window import cut
from kibitz.shared.models.chat.messages import Message

_ITEMS_LISTED = 8
_CONSTRAINTS_LISTED = 16
_EXAMPLES_LISTED = 4
_ABILITIES_LISTED = 12
_MESSAGE_TOKENS = 1000
# The newest first: the last reply holds what "that one" and "yes" refer to.
_HISTORY_TOKENS = (150, 60, 50, 40, 30, 30)

_TEMPLATES = Environment(loader=PackageLoader("kibitz.intent.model", "."), trim_blocks=True, undefined=StrictUndefined)
_TEMPLATES.filters["json"] = compact_json


def numbered_items(context: ReadingContext) -> dict[int, str]:
    """Item ids by the number that the model knows them by: the whole last offer in its order, then others."""
    ids = list(dict.fromkeys([*context.shown, *context.current, *reversed(context.state.accepted), *context.offered]))
    return dict(enumerate(ids[: max(_ITEMS_LISTED, len(context.shown) + 2)], 1))


def prompt(request: UnderstandRequest, agent: Agent, context: ReadingContext, domain: Domain | None) -> list[Message]:
    """Blocks while it encodes."""
    instructions = _TEMPLATES.get_template("instructions.jinja").render(
        agent=agent,
        domain=domain,
        abilities=list(_abilities(agent))[:_ABILITIES_LISTED],
        keys=glossary.keys(domain) if domain else {},
        other_fields=glossary.other_fields(domain) if domain else [],
        examples=_examples(domain.catalog) if domain else [],
    )
    text = cut(request.text, _MESSAGE_TOKENS)
    newest_first = zip(reversed(context.history), _HISTORY_TOKENS, strict=False)
    turn = {
        "conversation": [
            f"{'assistant' if each.role == ROLE_ASSISTANT else 'person'}: {markdown.one_line(cut(each.text, tokens))}"
            for each, tokens in reversed(list(newest_first))
        ],
        **(_catalog_part(text, context, domain) if domain else {}),
        "attached": [name[:60] for name in request.attachments],
        "message": text,
    }
    return [
        Message("system", instructions.strip()),
        Message("user", compact_json({name: part for name, part in turn.items() if part})),
    ]


def _catalog_part(text: str, context: ReadingContext, domain: Domain) -> dict[str, object]:
    state = context.state
    order = [f"sort by {state.order.measure}: {LOW if state.order.lower else HIGH}"] if state.order.measure else []
    numbered = {number: each for number, each in numbered_items(context).items() if each in domain.items}
    return {
        "request": [*map(for_prompt, state.constraints[-_CONSTRAINTS_LISTED:]), *state.wishes, *order],
        "shown": {number: glossary.item(domain.items[each], domain) for number, each in numbered.items()},
        "being_discussed": [number for number, each in numbered.items() if each in context.current],
        "chosen": [number for number, each in numbered.items() if each in state.accepted],
        "was_asked_for": list(state.awaited_keys),
        "near": glossary.nearest_values(text, domain),
        "catalog_names": glossary.nearest_names(text, domain, but=numbered.values()),
    }


def _abilities(agent: Agent) -> Iterator[str]:
    """Plugins and MCP servers describe their tools only when they run, so they go by their names."""
    if "database" in agent.enabled_tags:
        yield "SQL on the catalog, for sums and averages"
    yield from sorted(agent.enabled_tags & {"code", "shell", "wikipedia"})
    if tools := agent.tools:
        yield from (markdown.clip(each.description or each.name, 80) for each in tools.functions)
        yield from (*(each.name for each in tools.plugins), *tools.mcp)


def _examples(catalog: CatalogSpec) -> list[dict[str, object]]:
    """The owner's shortest few-shots that start from nothing."""
    fresh = [each for each in catalog.examples.constraints if each.hard and not (each.old_hard or each.old_soft)]
    return [
        {
            "text": example.text,
            "constraints": [
                f"{verb} {key}: {value}"
                for verb, state in (("require", example.hard), ("prefer", example.soft))
                for key, values in state.items()
                for value in values
            ],
        }
        for example in sorted(fresh, key=lambda each: len(each.text))[:_EXAMPLES_LISTED]
    ]
