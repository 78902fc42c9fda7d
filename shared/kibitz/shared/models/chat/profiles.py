"""What a model can do and how to ask it, as data."""

import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any, Literal

import yaml
from pydantic import BaseModel, ConfigDict

from kibitz.shared.platform.errors import InvalidInputError

JsonMode = Literal["schema", "object", "prompt"]
ProfileFields = Mapping[str, Any]
"""Some of a profile's fields."""


class Profile(BaseModel):
    """The defaults are for a current model of which nothing is known."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    provider: str = ""
    """For traces."""
    api: Literal["chat", "responses"] = "chat"
    context_tokens: int = 128_000
    served_tokens: int | None = None
    """The window as the server told it. No setting can make it larger."""
    spare_tokens: int | None = None
    """For conversation and reply together: what has fitted, on a server that does not say what would."""
    max_output_tokens: int = 128_000
    length_parameter: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    reasoning_effort: str | None = None
    reasoning_tokens: int = 8000
    """Added to the length limit, which counts reasoning too."""
    json_mode: JsonMode = "schema"
    """`schema` is enforced by the server. With `object` (JSON mode) and `prompt`, the prompt carries the schema."""
    json_temperature: float | None = None
    sees_images: bool = True
    """Otherwise a note takes an image's place."""
    prefills: bool = False
    """A prompt may end with a partial assistant message, which the model continues."""
    user_may_follow_tool: bool = True
    """Otherwise a word from the assistant goes between a tool's result and a user's message."""
    needs_reasoning_content: bool = False
    """Every assistant message must have that field, even if empty."""
    omitted: frozenset[str] = frozenset()
    """What the server refuses: parameters by name, or `optional tools`, `forced tool` and `returned reasoning`."""

    @property
    def room_to_reason(self) -> int:
        return 0 if self.reasoning_effort == "none" else self.reasoning_tokens

    def output_tokens(self, wanted: int) -> int:
        return min(wanted + self.room_to_reason, self.max_output_tokens, self.context_tokens // 2)


def combine(*layers: ProfileFields) -> Profile:
    """Later facts override earlier ones, except that what is omitted adds up until a layer says null."""
    values: dict[str, Any] = {"omitted": set()}
    for layer in layers:
        more = layer.get("omitted", ())
        values |= {**layer, "omitted": set() if more is None else values["omitted"] | set(more)}
    if served := values.get("served_tokens"):
        values["context_tokens"] = min(values["context_tokens"], served)
    return Profile.model_validate(values)


def matching(model: str, url: str) -> list[ProfileFields]:
    return [
        _facts(entry)
        for entry in _table().values()
        if entry.keys() & {"models", "servers"}
        and re.search(entry.get("models", ""), model, re.IGNORECASE)
        and re.search(entry.get("servers", ""), url)
    ]


def named(names: str | None) -> list[ProfileFields]:
    """For one name, or several with commas between them."""
    wanted = re.findall(r"[^\s,]+", names or "")
    if unknown := [name for name in wanted if name not in _table()]:
        raise InvalidInputError(
            f"KIBITZ_MODEL_PROFILE, or a model's `profile`, names {unknown[0]!r}, "
            f"which is not one of {', '.join(_table())}."
        )
    return [_facts(_table()[name]) for name in wanted]


def _facts(entry: ProfileFields) -> ProfileFields:
    return {name: value for name, value in entry.items() if name not in ("models", "servers")}


@cache
def _table() -> dict[str, ProfileFields]:
    return dict(yaml.safe_load(files(__package__).joinpath("profiles.yaml").read_bytes()))
