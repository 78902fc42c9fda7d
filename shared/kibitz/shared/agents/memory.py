"""What an agent remembers, whom it trusts, and when it sleeps. A manifest has the same keys."""

import re
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


def _time_of_day(value: object) -> str:
    if not (isinstance(value, str) and re.fullmatch(r"([01]?\d|2[0-3]):[0-5]\d", value)):
        raise ValueError('write a time of day in quotes, such as "03:30"')
    return value.zfill(5)


def _listed(value: object) -> object:
    return [value] if isinstance(value, str | int) else value


_Names = Annotated[tuple[str, ...], BeforeValidator(_listed)]
_Times = Annotated[tuple[Annotated[str, BeforeValidator(_time_of_day)], ...], BeforeValidator(_listed)]


class MemorySpec(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True, coerce_numbers_to_str=True)

    enabled: bool = True
    sleep_at: _Times = ("03:00",)
    """Times of day in the agent's time zone. With none, it sleeps only by `kibitz sleep`."""
    sleep_tokens: int = Field(200_000, ge=5000)
    """What one sleep may spend. The rest waits for the next."""
    shared_channels: _Names = ()
    """Channels that a reply in any other channel may remember too."""
    owners: _Names = ()
    """The user ids whose word counts most."""
    known_users: _Names = ()
    """The user ids whose word counts more than a stranger's."""
    keep_messages_days: float | None = Field(None, gt=0)
    """Older messages are deleted. The memories made from them stay."""


class MemoryKeys(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)

    memory: Annotated[
        MemorySpec,
        BeforeValidator(
            lambda value: {"enabled": value} if isinstance(value, bool | str) else value,
            json_schema_input_type=MemorySpec | bool,
        ),
    ] = MemorySpec()
    """`false` switches it off."""
