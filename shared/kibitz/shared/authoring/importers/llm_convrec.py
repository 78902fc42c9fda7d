"""Reads a domain folder in the layout of llm-convrec."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from kibitz.shared.agents.agent import (
    Agent,
    AnswerExample,
    CatalogSpec,
    ConstraintExample,
    ConstraintSpec,
    Examples,
    FieldExample,
    FilterSpec,
    FixedReplies,
    IntentExample,
    Layout,
    ReferenceExample,
    Requirement,
    SplitExample,
)
from kibitz.shared.agents.bundle import Bundle
from kibitz.shared.authoring.catalog.build import build_catalog
from kibitz.shared.authoring.catalog.cells import truth
from kibitz.shared.authoring.hints import did_you_mean, listing
from kibitz.shared.authoring.manifest.code_files import read_extensions
from kibitz.shared.authoring.manifest.config_file import MAX_CONFIG_BYTES, read_config
from kibitz.shared.authoring.manifest.declarations import check_new_key, checked_filter, is_extension, known_keys
from kibitz.shared.authoring.manifest.sources import SourceFiles
from kibitz.shared.formats.files import InputFile
from kibitz.shared.formats.tables.read import read_table
from kibitz.shared.formats.tables.table import Table, heading_key
from kibitz.shared.platform.errors import InvalidInputError

CONFIG_NAME = "domain_specific_config.yaml"
_USUAL_FILES = {
    "INQUIRE_CLASSIFICATION_FEWSHOTS_FILE": "inquire_classification_fewshots.csv",
    "ACCEPT_CLASSIFICATION_FEWSHOTS_FILE": "accept_classification_fewshots.csv",
    "REJECT_CLASSIFICATION_FEWSHOTS_FILE": "reject_classification_fewshots.csv",
    "CONSTRAINTS_CATEGORIES": "constraints_config.csv",
    "CONSTRAINTS_UPDATER_FEWSHOTS": "constraints_updater_fewshots.csv",
    "ACCEPTED_ITEMS_EXTRACTOR_FEWSHOTS_FILE": "accepted_items_extractor_fewshots.csv",
    "REJECTED_ITEMS_EXTRACTOR_FEWSHOTS_FILE": "rejected_items_extractor_fewshots.csv",
    "CURRENT_ITEMS_EXTRACTOR_FEWSHOTS_FILE": "current_items_extractor_fewshots.csv",
    "ANSWER_EXTRACT_CATEGORY_FEWSHOTS_FILE": "answer_extract_category_fewshots.csv",
    "ANSWER_IR_FEWSHOTS_FILE": "answer_ir_fewshots.csv",
    "ANSWER_SEPARATE_QUESTIONS_FEWSHOTS_FILE": "answer_separate_questions_fewshots.csv",
    "HARD_CODED_RESPONSES_FILE": "hard_coded_responses.csv",
    "FILTER_CONFIG_FILE": "filter_config.csv",
    "PATH_TO_ITEM_METADATA": "data/item_metadata.json",
    "PATH_TO_REVIEWS": "data/items_reviews.csv",
}
_SETTINGS = ("DOMAIN", "EXPLANATION_METADATA_BLACKLIST", "LOCATION_BIAS")
_NOT_NEEDED = ("PATH_TO_EMBEDDING_MATRIX", "PATH_TO_DATABASE", "PATH_TO_DOMAIN_CONFIGS")
_REPLIES = {
    "PostAcceptanceAction": "accepted",
    "PostRejectionAction": "rejected",
    "RequestInformation": "more_preferences",
    "DefaultResponse": "not_understood",
    "NoRecommendation": "no_match",
    "NoAnswer": "no_answer",
    "InitMessage": "intro",
}
_ASSIGNMENT = re.compile(r"([^=,\[\]]{1,200})=\s*\[([^\[\]]*)\]")
_VALUE = re.compile(r"""\s*(?:["“]([^"”]*)["”]|'([^']*)'(?=\s*(?:,|$))|([^,]+))""")
_STATES = ("old_hard_constraints", "old_soft_constraints", "new_hard_constraints", "new_soft_constraints")
_INTENTS: tuple[Literal["inquire", "accept", "reject"], ...] = ("inquire", "accept", "reject")
_VERDICTS: tuple[Literal["accepted", "rejected"], ...] = ("accepted", "rejected")


@dataclass(frozen=True)
class _ConfigRow:
    where: str
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells[column]

    def names(self, column: str) -> tuple[str, ...]:
        return _split_names(self.cells[column])

    def flag(self, column: str, default: bool | None = None) -> bool:
        text = self.cells[column]
        value = {"": default, "1": True, "0": False}.get(text, truth(text))
        if value is None:
            raise InvalidInputError(f"{self.where}: {column} is “{text}”, and must be TRUE or FALSE.")
        return value


def _split_names(text: str) -> tuple[str, ...]:
    """`a, b` and `["a", "b"]` are two names, and `None` is none."""
    names = (name.strip("\"' ") for name in text.strip("[]").split(","))
    return tuple(name for name in names if name and name.casefold() != "none")


class _DomainFiles:
    def __init__(self, folder: Path) -> None:
        self.sources = SourceFiles(folder)
        file = self.sources.read_path(folder / CONFIG_NAME, MAX_CONFIG_BYTES)
        self._file = read_config(file.name, file.content)
        if not isinstance(self._file.content, dict):
            raise InvalidInputError(f"{file.name}: expected keys with values, such as `DOMAIN: restaurants`.")
        self._config = self._file.content
        known = [*_USUAL_FILES, *_SETTINGS, *_NOT_NEEDED]
        self.warnings = [
            f"{self._file.where((key,))}: the key “{key}” is unknown and ignored.{did_you_mean(key, known)}"
            for key in self._config
            if key not in known
        ]

    def text(self, key: str) -> str:
        value = self._config.get(key) or ""
        if not isinstance(value, str):
            raise InvalidInputError(f"{self._file.where((key,))}: {key} must be text.")
        return value

    def names(self, key: str) -> tuple[str, ...]:
        value = self._config.get(key)
        return tuple(map(str, value)) if isinstance(value, list) else _split_names(self.text(key))

    def file(self, key: str) -> InputFile | None:
        """A file that is named must exist. One that is not named is read if it is in its usual place."""
        if reference := self.text(key):
            return self.sources.read(reference, self._file.where((key,)))
        usual = self.sources.folder / _USUAL_FILES[key]
        return self.sources.read_path(usual) if usual.exists() else None

    def rows(self, key: str, *required: str, optional: tuple[str, ...] = ()) -> list[_ConfigRow] | None:
        """None when the domain has no such file."""
        if (file := self.file(key)) is None:
            return None
        expected = {heading_key(column) for column in required}
        table = read_table(file, lambda text: heading_key(text[:100]) in expected)
        self.warnings += table.warnings
        return list(_rows(table, required, optional))


def _rows(table: Table, required: tuple[str, ...], optional: tuple[str, ...]) -> Iterator[_ConfigRow]:
    columns = {column: table.find(column) for column in (*required, *optional)}
    if missing := [column for column in required if columns[column] is None]:
        raise InvalidInputError(f"{table.name}: there is no column “{missing[0]}”. It has {listing(table.columns)}.")
    for row in table.rows:
        if not row.text(columns[required[0]]):
            raise table.error(row, f"{required[0]} is empty.")
        yield _ConfigRow(table.where(row), {column: row.text(found) for column, found in columns.items()})


def load_domain_folder(folder: Path) -> Bundle:
    files = _DomainFiles(folder)
    name = folder.resolve().name
    constraints = _constraints(files)
    keys = [constraint.key for constraint in constraints]
    replies, required = _responses(files, keys)
    intro = replies.pop("intro", None)
    filters = _filters(files, keys)
    declared: dict[str, Any] = {} if filters is None else {"filters": filters}
    extensions = [rule.type for rule in filters or () if is_extension(rule.type)]
    spec = CatalogSpec(
        domain=files.text("DOMAIN") or name,
        constraints=constraints,
        required=required,
        layout=Layout(hide_costs=False),  # The format cannot mark a column as public.
        unexplained_fields=files.names("EXPLANATION_METADATA_BLACKLIST"),
        replies=FixedReplies(**replies),
        examples=_examples(files),
        region=files.text("LOCATION_BIAS"),
        extensions=read_extensions(extensions, files.sources, name),
        **declared,
    )
    with files.sources.raising_load_errors():
        items, reviews = files.file("PATH_TO_ITEM_METADATA"), files.file("PATH_TO_REVIEWS")
        if items is None:
            raise InvalidInputError(f"{folder / CONFIG_NAME}: PATH_TO_ITEM_METADATA is missing.")
        catalog = build_catalog(spec, "en", items, reviews)
    agent = Agent(name=name, title=spec.domain.capitalize(), intro=(intro,) if intro else ())
    return catalog.added_to(Bundle(agent, warnings=files.warnings, files=files.sources.files))


def _constraints(files: _DomainFiles) -> tuple[ConstraintSpec, ...]:
    optional = ("description", "is_cumulative", "in_explanation", "default_value")
    rows = files.rows("CONSTRAINTS_CATEGORIES", "key", optional=optional)
    if rows is None:
        raise InvalidInputError(f"{files.sources.folder / CONFIG_NAME}: CONSTRAINTS_CATEGORIES is missing.")
    constraints: list[ConstraintSpec] = []
    for row in rows:
        check_new_key(row.where, row["key"], constraints)
        constraints.append(
            ConstraintSpec(
                key=row["key"],
                description=row["description"],
                cumulative=row.flag("is_cumulative", default=False),
                in_explanation=row.flag("in_explanation", default=True),
                default=_default(row["default_value"]),
            )
        )
    return tuple(constraints)


def _default(text: str) -> tuple[str, ...]:
    """One value, commas and all, unless it is written as a list."""
    if text.startswith("["):
        return _split_names(text)
    return () if text.casefold() in ("", "none") else (text,)


def _responses(files: _DomainFiles, keys: list[str]) -> tuple[dict[str, str], tuple[Requirement, ...]]:
    replies, required = {}, []
    for row in files.rows("HARD_CODED_RESPONSES_FILE", "action", "response", optional=("constraints",)) or []:
        (action,) = known_keys(row.where, [row["action"]], list(_REPLIES), "action")
        if action == "RequestInformation" and row.names("constraints"):
            wanted = known_keys(row.where, row.names("constraints"), keys)
            required.append(Requirement(keys=wanted, question=row["response"]))
        else:
            replies[_REPLIES[action]] = row["response"]
    return replies, tuple(required)


def _filters(files: _DomainFiles, keys: list[str]) -> tuple[FilterSpec, ...] | None:
    rows = files.rows("FILTER_CONFIG_FILE", "type_of_filter", "key_in_state", "metadata_field")
    if rows is None:
        return None
    return tuple(
        checked_filter(row.where, row["type_of_filter"], row.names("key_in_state"), row["metadata_field"], keys)
        for row in rows
    )


def _examples(files: _DomainFiles) -> Examples:
    fields = files.rows("ANSWER_EXTRACT_CATEGORY_FEWSHOTS_FILE", "input", "output") or []
    splits = files.rows("ANSWER_SEPARATE_QUESTIONS_FEWSHOTS_FILE", "question", "individual_questions") or []
    answers = files.rows("ANSWER_IR_FEWSHOTS_FILE", "question", "information", "answer") or []
    updates = files.rows("CONSTRAINTS_UPDATER_FEWSHOTS", "user_input", *_STATES) or []
    return Examples(
        intents=tuple(_intents(files)),
        constraints=tuple(map(_update, updates)),
        references=tuple(_references(files)),
        fields=tuple(
            FieldExample(question=row["input"], field=next(iter(row.names("output")), None)) for row in fields
        ),
        splits=tuple(map(_split, splits)),
        answers=tuple(AnswerExample(**row.cells) for row in answers),
    )


def _intents(files: _DomainFiles) -> Iterator[IntentExample]:
    for intent in _INTENTS:
        for row in files.rows(f"{intent.upper()}_CLASSIFICATION_FEWSHOTS_FILE", "User input", "Response") or []:
            yield IntentExample(text=row["User input"], intent=intent, holds=row.flag("Response"))


def _references(files: _DomainFiles) -> Iterator[ReferenceExample]:
    for row in files.rows("CURRENT_ITEMS_EXTRACTOR_FEWSHOTS_FILE", "user_input", "response") or []:
        items = _split_names(row["response"].removesuffix("."))
        yield ReferenceExample(text=row["user_input"], kind="current", items=items)
    for kind in _VERDICTS:
        columns = ("user_input", "all_mentioned_items", "recently_mentioned_items", f"{kind}_items")
        for row in files.rows(f"{kind.upper()}_ITEMS_EXTRACTOR_FEWSHOTS_FILE", *columns) or []:
            mentioned, recent, items = map(row.names, columns[1:])
            yield ReferenceExample(text=row["user_input"], kind=kind, mentioned=mentioned, recent=recent, items=items)


def _split(row: _ConfigRow) -> SplitExample:
    parts = row["individual_questions"].replace("\\n", "\n").splitlines()
    return SplitExample(question=row["question"], parts=tuple(filter(None, map(str.strip, parts))))


def _update(row: _ConfigRow) -> ConstraintExample:
    old_hard, old_soft, hard, soft = (_state(row, column) for column in _STATES)
    return ConstraintExample(text=row["user_input"], old_hard=old_hard, old_soft=old_soft, hard=hard, soft=soft)


def _state(row: _ConfigRow, column: str) -> dict[str, list[str]]:
    text = row[column]
    if _ASSIGNMENT.sub("", text).strip("\"', ").casefold() not in ("", "none"):
        raise InvalidInputError(f'{row.where}: {column} must look like key=["value", "value"], key=["value"].')
    return {
        key.strip("\"' "): [value for groups in _VALUE.findall(listed) if (value := "".join(groups).strip('" '))]
        for key, listed in _ASSIGNMENT.findall(text)
    }
