"""The prompts that ask a model to word a catalog agent's reply."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from kibitz.response import markdown
from kibitz.response.passages import Brief
from kibitz.shared.agents.agent import Agent
from kibitz.shared.language import LANGUAGES
from kibitz.shared.model.budget import cut, prompt_tokens
from kibitz.shared.model.messages import Message

MOST_PROMPT_TOKENS = 1300
_MOST_PERSONA_TOKENS = 450
_MOST_MESSAGE_TOKENS = 300


def _as_data(text: str) -> str:
    """On one line, and unable to close a quote or open a tag."""
    return markdown.clip(text, markdown.LONGEST_QUOTE).replace('"', "'").replace("<", "&lt;")


_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent), undefined=StrictUndefined, trim_blocks=True, auto_reload=False
)
_TEMPLATES.filters["data"] = _as_data


def items_prompt(agent: Agent, briefs: Sequence[Brief]) -> list[Message]:
    """To fit, items lose their weaker notes, and then the last items are left to the composed text."""
    briefs = list(briefs)
    notes = max(len(texts) for brief in briefs for texts in (brief.facts, brief.reviews, brief.description))
    while True:
        prompt = _render("items.jinja", agent, briefs=[_with_fewer_notes(brief, notes) for brief in briefs])
        if prompt_tokens(prompt) <= MOST_PROMPT_TOKENS or (notes <= 1 and len(briefs) == 1):
            return prompt
        if notes > 1:
            notes -= 1
        else:
            briefs.pop()


def small_talk_prompt(agent: Agent, text: str) -> list[Message]:
    """It has no history, which would tempt the model to talk about items whose facts it does not have."""
    return _render("small_talk.jinja", agent, text=cut(text, _MOST_MESSAGE_TOKENS).replace("<", "&lt;"))


def _with_fewer_notes(brief: Brief, most: int) -> Brief:
    return replace(brief, facts=brief.facts[:most], reviews=brief.reviews[:most], description=brief.description[:most])


def _render(name: str, agent: Agent, **values: object) -> list[Message]:
    template = _TEMPLATES.get_template(name)
    context = template.new_context(
        {
            "language": LANGUAGES[agent.language][0].title(),
            "domain": agent.catalog.domain if agent.catalog else "",
            "persona": cut(agent.prompt.strip(), _MOST_PERSONA_TOKENS),
            **values,
        }
    )
    system, user = ("".join(template.blocks[role](context)).strip() for role in ("system", "user"))
    return [Message("system", system), Message("user", user)]
