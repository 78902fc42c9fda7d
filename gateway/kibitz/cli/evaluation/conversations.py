"""Reads a conversations file, and refuses an expectation that names an unknown key, item, intent, action or outcome."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from pydantic import JsonValue, ValidationError
from pydantic_core import ErrorDetails

from kibitz.cli.evaluation.comparison import normalized
from kibitz.cli.evaluation.expectations import ExpectedList, ExpectedPhrases, ExpectedState, ExpectedTurn
from kibitz.gateway.turns.result import OutcomeName, TurnResult
from kibitz.shared.agents.bundle import Bundle
from kibitz.shared.agents.turns.submission import MAX_MESSAGE_CHARACTERS
from kibitz.shared.authoring.hints import did_you_mean
from kibitz.shared.authoring.manifest.config_file import MAX_CONFIG_BYTES, ConfigFile, KeyPath, read_config
from kibitz.shared.authoring.manifest.sources import SourceFiles
from kibitz.shared.platform.errors import InvalidInputError

MAX_TURNS = 10_000
_PROBLEMS_SHOWN = 10
_SHAPE = "A conversation is a name with a list of turns under it, such as `- say: Hello`."
_ACTIONS = get_args(TurnResult.model_fields["action"].annotation)
_INTENTS = get_args(get_args(TurnResult.model_fields["intents"].annotation)[0])
_CAUSES = {
    "missing": "is missing.",
    "string_too_short": "is empty.",
    "string_type": "must be text. Put quotes around text that has a colon or starts with a bracket.",
    "dict_type": "must be keys with values.",
    "model_type": "must be keys with values.",
}

Problem = tuple[KeyPath, str]


@dataclass(frozen=True)
class ScriptedTurn:
    where: str
    expected: ExpectedTurn


@dataclass(frozen=True)
class ScriptedConversation:
    name: str
    turns: list[ScriptedTurn]


def read_conversations(path: Path, bundle: Bundle) -> list[ScriptedConversation]:
    file = SourceFiles(path.parent).read_path(path, MAX_CONFIG_BYTES)
    document = read_config(file.name, file.content)
    known = _KnownNames(bundle)
    conversations: list[ScriptedConversation] = []
    messages: list[str] = []
    for name, turns in _turns_by_name(document).items():
        conversations.append(ScriptedConversation(name, []))
        for position, written in enumerate(turns):
            turn, problems = _read_turn(written, known)
            if turn:
                conversations[-1].turns.append(ScriptedTurn(document.where((name, position)), turn))
            for keys, cause in problems:
                dotted = ".".join(key for key in keys if isinstance(key, str) and key != "exactly")
                where = document.where((name, position, *keys))
                messages.append(f"{where}: in turn {position + 1} of “{name}”, `{dotted}` {cause}")
                if len(messages) == _PROBLEMS_SHOWN:
                    raise InvalidInputError("\n".join(messages))
    if messages:
        raise InvalidInputError("\n".join(messages))
    return conversations


def _turns_by_name(document: ConfigFile) -> dict[str, list[JsonValue]]:
    if not isinstance(document.content, dict) or not document.content:
        raise InvalidInputError(f"{document.name}: it has no conversations. {_SHAPE}")
    found = {}
    for name, turns in document.content.items():
        if not isinstance(turns, list) or not turns:
            raise InvalidInputError(f"{document.where((name,))}: “{name}” has no list of turns. {_SHAPE}")
        found[name] = turns
    if sum(map(len, found.values())) > MAX_TURNS:
        raise InvalidInputError(f"{document.name}: it has more than {MAX_TURNS:,} turns. Split it.")
    return found


class _KnownNames:
    """What an expectation about this agent may name."""

    def __init__(self, bundle: Bundle) -> None:
        catalog = bundle.agent.catalog
        self._keys = [constraint.key for constraint in catalog.constraints] if catalog else []
        self._items = {normalized(name): name for item in bundle.items for name in (item.id, item.name)}

    def unknown_in(self, turn: ExpectedTurn) -> Iterator[Problem]:
        yield from _not_among(("action",), [turn.action] if turn.action else [], _ACTIONS)
        yield from _not_among(("outcome",), [turn.outcome] if turn.outcome else [], get_args(OutcomeName))
        yield from _not_among(("intents",), turn.intents.named() if turn.intents else [], _INTENTS)
        for group, constraints in turn.state.constraint_groups():
            yield from _not_among(("state", group), constraints, self._keys)
        if turn.items:
            yield from self._unknown_items(("items",), turn.items)
        for name, members in turn.state.item_lists():
            yield from self._unknown_items(("state", name), members)

    def _unknown_items(self, keys: KeyPath, members: ExpectedList) -> Iterator[Problem]:
        for name in members.named():
            if normalized(name) not in self._items:
                yield keys, f"has “{name}”, which is no item's id or name.{did_you_mean(name, self._items.values())}"


def _not_among(keys: KeyPath, names: Collection[str], choices: Collection[str]) -> Iterator[Problem]:
    for name in names:
        if normalized(name) not in map(normalized, choices):
            yield keys, f"has “{name}”, which is not one of: {', '.join(choices) or '(this agent has none)'}."


def _read_turn(written: JsonValue, known: _KnownNames) -> tuple[ExpectedTurn | None, list[Problem]]:
    keys: JsonValue = written if isinstance(written, dict) else {"say": written}
    if blanks := list(_blanks(keys, ())):
        return None, [(path, "has no value. Leave the key out, or write [] for an empty list.") for path in blanks]
    try:
        turn = ExpectedTurn.model_validate(keys)
    except ValidationError as error:
        return None, [(problem["loc"], _cause(problem)) for problem in error.errors()]
    if len(turn.say) > MAX_MESSAGE_CHARACTERS:
        return None, [(("say",), f"is longer than {MAX_MESSAGE_CHARACTERS:,} characters.")]
    return turn, list(known.unknown_in(turn))


def _blanks(value: JsonValue, path: KeyPath) -> Iterator[KeyPath]:
    if value is None:
        yield path
    elif isinstance(value, dict):
        for key, entry in value.items():
            yield from _blanks(entry, (*path, key))


def _cause(problem: ErrorDetails) -> str:
    if problem["type"] != "extra_forbidden":
        return _CAUSES.get(problem["type"], f"is not valid: {problem['msg']}.")
    sections: dict[KeyPath, type[ExpectedPhrases | ExpectedTurn | ExpectedState]] = {
        (): ExpectedTurn,
        ("state",): ExpectedState,
        ("reply",): ExpectedPhrases,
    }
    return f"is unknown. The keys here are: {', '.join(sections.get(problem['loc'][:-1], ExpectedList).model_fields)}."
