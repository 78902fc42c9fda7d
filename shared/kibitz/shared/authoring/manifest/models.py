"""Reads a manifest's `model`, in SlashGPT's forms as well as ours."""

import re
from typing import Any

from pydantic import Field

from kibitz.shared.agents.models import ModelKeys, NamedModel
from kibitz.shared.models.chat import profiles
from kibitz.shared.platform.errors import InvalidInputError

_RETIRED = re.compile(r"palm2?|vicuna|llama2|code_llama2?|gpt-?3\.?5.*|gpt-?4(-\d{4}|-32k.*)?", re.IGNORECASE)
_INLINE_NAME = "default"


class ModelSection(NamedModel):
    """`model` as a mapping. The added keys are SlashGPT's."""

    engine_name: str | None = None
    model_name: str | None = None
    api_key: str | None = Field(None, pattern=r"^[A-Z_][A-Z0-9_]*$")
    header_api_key: str | None = None


def read_models(model: str | ModelSection | None, keys: ModelKeys) -> tuple[dict[str, Any], list[str]]:
    """Gives the agent's `model`, `models` and `model_roles`, and warnings."""
    models, warnings = dict(keys.models), []
    if isinstance(model, ModelSection):
        if model.engine_name and not model.engine_name.startswith("openai"):
            warnings.append(f"The engine “{model.engine_name}” is not OpenAI-compatible, so the default model is used.")
            model = None
        elif model.model_name and not model.url:
            model = model.model_name
        else:
            own = model.model_dump(include=set(NamedModel.model_fields), exclude_none=True)
            theirs = {"model": model.model_name, "api_key_variable": model.api_key}
            models[_INLINE_NAME] = NamedModel.model_validate(theirs | own)
            model = _INLINE_NAME
    if model and model not in models and _RETIRED.fullmatch(model):
        warnings.append(f"“{model}” is retired, so the default model is used. To keep it, list it under `models`.")
        model = None
    for name, named in models.items():
        try:
            profiles.named(named.profile)
        except InvalidInputError as error:
            warnings.append(f"The model “{name}” will fail. {error}")
    return {"model": model, "models": models, "model_roles": keys.model_roles}, warnings
