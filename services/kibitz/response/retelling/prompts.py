"""The prompts that ask a model to word a catalog agent's reply."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from kibitz.response.passages import Brief
from kibitz.shared import markdown
from kibitz.shared.agents.agent import Agent
from kibitz.shared.language import LANGUAGES
from kibitz.shared.model.budget import cut, prompt_tokens
from kibitz.shared.model.messages import Message

_MOST_PROMPT_TOKENS = 1300
_MOST_PERSONA_TOKENS = 400
_MOST_MESSAGE_TOKENS = 300


def _as_data(text: str) -> str:
    """On one line, and unable to close a quote or open a tag."""
    return markdown.clip(text, markdown.LONGEST_QUOTE).replace('"', "'").replace("<", "&lt;")


_FOLDER = Path(__file__).parent
_TEMPLATES = Environment(
    loader=FileSystemLoader(_FOLDER), undefined=StrictUndefined, trim_blocks=True, auto_reload=False
)
_TEMPLATES.filters["data"] = _as_data


def items_prompt(agent: Agent, briefs: Sequence[Brief]) -> list[Message]:
    """To fit, items lose their weaker notes, and then the last items are left to the composed text."""
    briefs = list(briefs)
    notes = max(len(texts) for brief in briefs for texts in (brief.facts, brief.reviews, brief.description))
    example_briefs, example_reply = _example(agent.language, "answer" if briefs[0].questions else "offer")
    opening = [*_render("items.jinja", agent, briefs=example_briefs), Message("assistant", example_reply)]
    while True:
        _, task = _render("items.jinja", agent, briefs=[_with_fewer_notes(brief, notes) for brief in briefs])
        prompt = [*opening, task]
        if prompt_tokens(prompt) <= _MOST_PROMPT_TOKENS or (notes <= 1 and len(briefs) == 1):
            return prompt
        if notes > 1:
            notes -= 1
        else:
            briefs.pop()


def small_talk_prompt(agent: Agent, text: str) -> list[Message]:
    """It has no history, which would tempt the model to talk about items whose facts it does not have."""
    return _render("small_talk.jinja", agent, text=cut(text, _MOST_MESSAGE_TOKENS).replace("<", "&lt;"))


@cache
def _example(language: str, kind: str) -> tuple[list[Brief], str]:
    example = yaml.safe_load((_FOLDER / "examples" / f"{language}.yaml").read_bytes())[kind]
    return [Brief(**brief) for brief in example["briefs"]], example["reply"]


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
