"""A function's signature as a JSON Schema, and a model's arguments as that function's."""

import inspect
from collections.abc import Callable, Mapping
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from pydantic import ConfigDict, Field, create_model

from kibitz.shared.plugins.context import Context
from kibitz.shared.plugins.declarations import Options


class Signature:
    def __init__(self, function: Callable[..., Any], *, refuses_others: bool = True) -> None:
        hints = get_type_hints(function, include_extras=True)
        self.supplied: dict[str, type[Context] | type[Options]] = {}
        """The parameters that Kibitz fills."""
        fields: dict[str, Any] = {}
        config = ConfigDict(extra="forbid" if refuses_others else "ignore")
        for name, parameter in inspect.signature(function).parameters.items():
            hint = hints.get(name, Any)
            if get_origin(hint) is None and isinstance(hint, type) and issubclass(hint, Context | Options):
                self.supplied[name] = hint
            elif parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
                default = ... if parameter.default is parameter.empty else parameter.default
                # Under an alias, since a parameter may have a name that pydantic keeps for itself.
                fields[f"p_{name}"] = (Annotated[hint, Field(alias=name, **_description(hint))], default)
            elif parameter.kind is parameter.VAR_KEYWORD:
                config["extra"] = "allow"
        self._model = create_model("Arguments", __config__=config, **fields)

    def schema(self) -> dict[str, Any]:
        schema: dict[str, Any] = self._model.model_json_schema()
        for part in (schema, *schema["properties"].values()):
            part.pop("title", None)
        return schema

    def arguments(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Converted to their declared types."""
        parsed = self._model.model_validate(given)
        named = {str(field.alias): getattr(parsed, name) for name, field in self._model.model_fields.items()}
        return (parsed.model_extra or {}) | named


def _description(hint: object) -> dict[str, Any]:
    notes = get_args(hint)[1:] if get_origin(hint) is Annotated else ()
    return next(({"description": note} for note in notes if isinstance(note, str)), {})
