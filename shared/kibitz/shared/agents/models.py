"""An agent's named models, and which of them does which work. A manifest has the same keys."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PositiveInt

ModelRole = Literal["understand", "reply", "code", "sleep", "vision"]


class NamedModel(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)

    model: str | None = None
    """The server's name for it, if that differs from the manifest's."""
    url: str | None = Field(None, pattern=r"^https?://")
    """OPENAI_BASE_URL, if left out."""
    api_key_variable: str | None = Field(None, pattern=r"^[A-Z_][A-Z0-9_]*$")
    """The environment variable that holds the key. A model with its own `url` is never sent OPENAI_API_KEY."""
    profile: str | None = None
    context_tokens: PositiveInt | None = None
    choosable: bool = False
    """A person may pick it for their own replies."""


def _name_alone(value: object) -> object:
    return {"model": value} if isinstance(value, str) else value


class ModelKeys(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)

    models: dict[str, Annotated[NamedModel, BeforeValidator(_name_alone)]] = {}
    model_roles: dict[ModelRole, str] = {}
    """A role that is left out uses `model`, except that `code` first follows `reply`, and `vision` always does."""

    @property
    def choosable_models(self) -> list[str]:
        return [name for name, named in self.models.items() if named.choosable]

    def with_model_choice(self, choice: str | None) -> Self:
        """For a person's own setting, which counts only if the manifest allows it."""
        if choice not in self.choosable_models:
            return self
        return self.model_copy(update={"model_roles": self.model_roles | {"reply": choice}})
