"""Reads a manifest's `functions`: OpenAI's function definitions, inline or in a file."""

from pydantic import JsonValue, ValidationError

from kibitz.shared.agents.tools import Function
from kibitz.shared.errors import InvalidInputError
from kibitz.shared.manifests.document import MAX_DOCUMENT_BYTES, Document, read_document
from kibitz.shared.manifests.sources import Sources

MAX_FUNCTIONS = 128


def read_functions(given: JsonValue, document: Document, sources: Sources, warnings: list[str]) -> tuple[Function, ...]:
    where = document.where(("functions",))
    if isinstance(given, str) and given:
        file = sources.read(given, where, MAX_DOCUMENT_BYTES)
        given, where = read_document(file.name, file.content).content, file.name
    entries = given if isinstance(given, list) else [given] if given else []
    if len(entries) > MAX_FUNCTIONS:
        raise InvalidInputError(f"{where}: there are more than {MAX_FUNCTIONS} functions.")
    functions: dict[str, Function] = {}
    for number, entry in enumerate(entries, 1):
        function = _function(entry, f"{where}: function {number}")
        if function.name in functions:
            raise InvalidInputError(f"{where}: two functions are named “{function.name}”.")
        functions[function.name] = _with_checked_schema(function, f"{where}: “{function.name}”", warnings)
    return tuple(functions.values())


def _function(entry: JsonValue, where: str) -> Function:
    try:
        # OpenAI's `tools` wrap each definition.
        return Function.model_validate(entry.get("function", entry) if isinstance(entry, dict) else entry)
    except ValidationError as error:
        raise InvalidInputError(
            f"{where} needs a `name` of up to 64 letters, digits, “_” and “-”, text for its `description`, and a JSON "
            "Schema for its `parameters`."
        ) from error


def _with_checked_schema(function: Function, where: str, warnings: list[str]) -> Function:
    from jsonschema import Draft202012Validator, SchemaError  # Slow to import, and most agents have no functions.

    schema: dict[str, JsonValue] = {"type": "object", "properties": {}, **function.parameters}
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
