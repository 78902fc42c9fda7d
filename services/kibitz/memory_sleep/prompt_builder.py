"""Fills the prompt templates."""

import json
from functools import cache
from importlib.resources import files
from typing import Any

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from kibitz.shared.language.markdown import one_line
from kibitz.shared.models.chat.context_window import cut
from kibitz.shared.models.chat.messages import Message

_TEMPLATES = Environment(loader=PackageLoader("kibitz.memory_sleep", "prompts"), undefined=StrictUndefined)


def prompt(task: str, material: str, **values: object) -> list[Message]:
    messages = [Message("system", _TEMPLATES.get_template(f"{task}.jinja").render(values))]
    for example in _examples().get(task, ()):
        messages += [Message("user", example["asked"]), Message("assistant", json.dumps(example["answer"]))]
    return [*messages, Message("user", material)]


def as_line(text: str, tokens: int) -> str:
    """Shortens the text to one escaped line, so that it cannot pose as another line of the prompt or as a tag."""
    return one_line(cut(text, tokens)).replace("<", "&lt;")


@cache
def _examples() -> dict[str, Any]:
    return dict(yaml.safe_load(files("kibitz.memory_sleep").joinpath("prompts/examples.yaml").read_text("utf-8")))
