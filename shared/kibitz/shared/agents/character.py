"""An agent's objectives and personality. A manifest has the same keys."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict

_Points = Annotated[tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class CharacterKeys(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)

    objectives: _Points = ()
    """What it works towards in every conversation."""
    personality: _Points = ()
