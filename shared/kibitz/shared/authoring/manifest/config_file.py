"""Parses a YAML or JSON configuration file, and keeps the line of each key for messages.

Every YAML scalar but null is read as text, and the key that it belongs to decides what it means. So `no`, `001` and
`12:30` stay as they were typed.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import yaml
from pydantic import JsonValue

from kibitz.shared.formats.files import decode
from kibitz.shared.formats.tables.records import checked_value, json_documents
from kibitz.shared.formats.tables.table import MAX_DEPTH
from kibitz.shared.platform.errors import InvalidInputError

MAX_CONFIG_BYTES = 8 * 2**20
MAX_VALUES = 1_000_000
MAX_EXPANDED_CHARACTERS = 4 * MAX_CONFIG_BYTES

KeyPath = tuple[str | int, ...]
_NULLS = {"", "~", "null", "Null", "NULL"}


@dataclass(frozen=True)
class ConfigFile:
    name: str
    content: JsonValue
    lines: dict[KeyPath, int] = field(default_factory=dict)

    def where(self, path: KeyPath) -> str:
        """The file, and the line of the key or of its nearest parent."""
        line = next((self.lines[path[:end]] for end in range(len(path), 0, -1) if path[:end] in self.lines), None)
        return f"{self.name}, line {line}" if line else self.name


def read_config(name: str, content: bytes) -> ConfigFile:
    text = decode(name, content)
    if name.lower().endswith(".json"):
        values = [value for _, value in json_documents(name, text)]
        if len(values) > 1:
            raise InvalidInputError(f"{name}: it holds several JSON values, and a manifest is one object.")
        return ConfigFile(name, checked_value(values[0], name) if values else None)
    try:
        return _YamlReader(name, yaml.parse(text, yaml.CBaseLoader)).document()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InvalidInputError(
            f"{name}, line {line}: not valid YAML ({error.problem}). Indent with spaces, and put quotes around text "
            "that has a colon or starts with a symbol."
        ) from error
    except yaml.YAMLError as error:
        raise InvalidInputError(f"{name}: not valid YAML ({str(error).splitlines()[0]}).") from error


class _YamlReader:
    """Builds values from the parser's events, so that a limit is met before the memory is spent."""

    def __init__(self, name: str, events: Iterator[yaml.Event]) -> None:
        self._name = name
        self._events = events
        self._lines: dict[KeyPath, int] = {}
        self._anchors: dict[str | None, tuple[JsonValue, int, int]] = {}
        self._values = self._characters = 0

    def document(self) -> ConfigFile:
        content = None
        for event in self._events:
            if isinstance(event, yaml.NodeEvent) and (value := self._node(event, ())) is not None:
                if content is not None:
                    raise self._error(event, "a second document starts here. Keep one to a file.")
                content = value
        return ConfigFile(self._name, content, self._lines)

    def _node(self, event: yaml.NodeEvent, path: KeyPath) -> JsonValue:
        if len(path) > MAX_DEPTH:
            raise self._error(event, f"nested more than {MAX_DEPTH} deep.")
        self._lines.setdefault(path, _line(event))
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._error(event, f"*{event.anchor} names no finished anchor. If it is text, put it in quotes.")
            value, values, characters = self._anchors[event.anchor]
            self._count(event, values, characters)
            return value
        values, characters = self._values, self._characters
        if isinstance(event, yaml.ScalarEvent):
            self._count(event, 1, len(event.value))
            value = None if not event.style and event.value in _NULLS else event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            self._count(event, 1, 0)
            value = [self._node(child, (*path, at)) for at, child in enumerate(self._children())]
        else:
            self._count(event, 1, 0)
            value = self._mapping(path)
        if event.anchor:
            self._anchors[event.anchor] = value, self._values - values, self._characters - characters
        return value

    def _mapping(self, path: KeyPath) -> dict[str, JsonValue]:
        own: dict[str, JsonValue] = {}
        for event in self._children():
            if not isinstance(event, yaml.ScalarEvent):
                raise self._error(event, "a key must be plain text. Put quotes around text that starts with a brace.")
            key = event.value
            if key in own:
                raise self._error(event, f"“{key}” is already set on line {self._lines[(*path, key)]}.")
            self._lines[(*path, key)] = _line(event)
            own[key] = self._node(next(self._children()), (*path, key))
        merged = own.pop("<<", [])
        for inherited in merged if isinstance(merged, list) else [merged]:
            if isinstance(inherited, dict):
                own = inherited | own
        return own

    def _children(self) -> Iterator[yaml.NodeEvent]:
        while isinstance(event := next(self._events), yaml.NodeEvent):
            yield event

    def _count(self, event: yaml.Event, values: int, characters: int) -> None:
        self._values += values
        self._characters += characters
        if self._values > MAX_VALUES or self._characters > MAX_EXPANDED_CHARACTERS:
            raise self._error(
                event, f"with its aliases it passes {MAX_VALUES:,} values or {MAX_EXPANDED_CHARACTERS:,} characters."
            )

    def _error(self, event: yaml.Event, cause: str) -> InvalidInputError:
        return InvalidInputError(f"{self._name}, line {_line(event)}: {cause}")


def _line(event: yaml.Event) -> int:
    return event.start_mark.line + 1 if event.start_mark else 1
