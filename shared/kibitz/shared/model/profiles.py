"""What a model can do, as data."""

import re
from functools import cache, lru_cache
from importlib.resources import files
from typing import Literal

import yaml
from pydantic import BaseModel, ConfigDict

from kibitz.shared.errors import InvalidInputError

JsonMode = Literal["schema", "object", "prompt"]


class Profile(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    models: str = ""
    """A pattern that is looked for in the model's name."""
    servers: str = ""
    """A pattern that is looked for in the server's URL."""
    is_partial: bool = False
    """Later profiles that match fill in what this one leaves unsaid, such as the server's window."""
    context_tokens: int = 8192
    length_parameter: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    takes_temperature: bool = True
    reasoning_effort: str | None = None
    reasoning_tokens: int = 0
    """Added to the length limit, which counts reasoning too."""
    json_mode: JsonMode = "schema"
    """`schema` is enforced by the server. With `object` (JSON mode) and `prompt`, the prompt carries the schema."""
    reports_usage: bool = True
    sees_images: bool = False
    """Otherwise a note takes an image's place."""
    prefills: bool = False
    """A prompt may end with a partial assistant message, which the model continues."""

    def output_tokens(self, wanted: int) -> int:
        return min(wanted + self.reasoning_tokens, self.context_tokens // 2)


@cache
def _profiles() -> dict[str, Profile]:
    table = yaml.safe_load(files(__package__).joinpath("profiles.yaml").read_bytes())
    return {name: Profile(**values) for name, values in table.items()}


def profile_names() -> list[str]:
    return list(_profiles())


@lru_cache(maxsize=256)
def profile_for(model: str, url: str, name: str | None, context_tokens: int | None) -> Profile:
    profile = _named(name) if name else _matching(model, url)
    return profile.model_copy(update={"context_tokens": context_tokens or profile.context_tokens})


def _named(name: str) -> Profile:
    if name not in _profiles():
        raise InvalidInputError(
            f"KIBITZ_MODEL_PROFILE, or a model's `profile`, is {name!r}, which is not one of {', '.join(_profiles())}."
        )
    return _profiles()[name]


def _matching(model: str, url: str) -> Profile:
    values: dict[str, object] = {}
    for profile in _profiles().values():
        if re.search(profile.models, model, re.IGNORECASE) and re.search(profile.servers, url):
            values = profile.model_dump(exclude_unset=True) | values
            if not profile.is_partial:
                break
    return Profile.model_validate(values)
