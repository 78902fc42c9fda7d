"""Reads a manifest's `functions`: OpenAI's function definitions, inline or in a file."""

import json
import re

from pydantic import JsonValue, ValidationError

from kibitz.shared.agents.tools import FunctionSpec
from kibitz.shared.authoring.manifest.config_file import MAX_CONFIG_BYTES, ConfigFile, read_config
from kibitz.shared.authoring.manifest.sources import SourceFiles
from kibitz.shared.platform.errors import InvalidInputError

MAX_FUNCTIONS = 128
_NOT_TEXT = re.compile(
    r"(exclusive)?(min|max)(imum|length|items|properties|contains)|multipleOf|uniqueItems|additionalProperties"
    r"|deprecated|readOnly|writeOnly",
    re.IGNORECASE,
)
_LITERAL = re.compile(r"true|false|-?(0|[1-9]\d{0,30})(\.\d+)?(e[+-]?\d{1,2})?")


def read_functions(
    given: JsonValue, config: ConfigFile, sources: SourceFiles, warnings: list[str]
) -> tuple[FunctionSpec, ...]:
    where = config.where(("functions",))
    if isinstance(given, str) and given:
        file = sources.read(given, where, MAX_CONFIG_BYTES)
        given, where = read_config(file.name, file.content).content, file.name
    entries = given if isinstance(given, list) else [given] if given else []
    if len(entries) > MAX_FUNCTIONS:
        raise InvalidInputError(f"{where}: there are more than {MAX_FUNCTIONS} functions.")
    functions: dict[str, FunctionSpec] = {}
    for number, entry in enumerate(entries, 1):
        function = _function(entry, f"{where}: function {number}")
        if function.name in functions:
            raise InvalidInputError(f"{where}: two functions are named “{function.name}”.")
        functions[function.name] = _with_checked_schema(function, f"{where}: “{function.name}”", warnings)
    return tuple(functions.values())


def _function(entry: JsonValue, where: str) -> FunctionSpec:
    try:
        # OpenAI's `tools` wrap each definition.
        return FunctionSpec.model_validate(entry.get("function", entry) if isinstance(entry, dict) else entry)
    except ValidationError as error:
        raise InvalidInputError(
            f"{where} needs a `name` of up to 64 letters, digits, “_” and “-”, text for its `description`, and a JSON "
            "Schema for its `parameters`."
        ) from error


def _with_checked_schema(function: FunctionSpec, where: str, warnings: list[str]) -> FunctionSpec:
    from jsonschema import Draft202012Validator, SchemaError  # Slow to import, and most agents have no functions.

    schema: dict[str, JsonValue] = {"type": "object", "properties": {}, **_typed(function.parameters)}
    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        place = ".".join(map(str, ["parameters", *error.absolute_path]))
        raise InvalidInputError(f"{where}: `{place}` is not valid JSON Schema ({error.message[:200]}).") from error
    properties, required = schema["properties"], schema.get("required")
    if isinstance(properties, dict) and isinstance(required, list):
        for name in (name for name in required if name not in properties):
            warnings.append(f"{where} requires “{name}”, which is not one of its `properties`, so it is not required.")
        schema["required"] = [name for name in required if name in properties]
    return function.model_copy(update={"parameters": schema})


def _typed(schema: dict[str, JsonValue]) -> dict[str, JsonValue]:
    """A manifest's YAML is read as text, and a schema's keywords say which of it is not."""
    holds_literals = schema.get("type") in ("integer", "number", "boolean")
    typed: dict[str, JsonValue] = {}
    for key, value in schema.items():
        is_literal = _NOT_TEXT.fullmatch(key) or (holds_literals and key in ("enum", "const", "default"))
        entries = value if isinstance(value, list) else [value]
        read = [_typed(each) if isinstance(each, dict) else _literal(each) if is_literal else each for each in entries]
        typed[key] = read if isinstance(value, list) else read[0]
    return typed


def _literal(value: JsonValue) -> JsonValue:
    return json.loads(value.lower()) if isinstance(value, str) and _LITERAL.fullmatch(value.lower()) else value
