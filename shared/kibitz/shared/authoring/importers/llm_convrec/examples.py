"""The few-shot files of an llm-convrec domain."""

import re
from collections.abc import Iterator
from typing import Literal

from kibitz.shared.agents.agent import (
    AnswerExample,
    ConstraintExample,
    Examples,
    FieldExample,
    IntentExample,
    ReferenceExample,
    SplitExample,
)
from kibitz.shared.authoring.importers.llm_convrec.files import ConfigRow, DomainFiles, split_names
from kibitz.shared.platform.errors import InvalidInputError

_ASSIGNMENT = re.compile(r"([^=,\[\]]{1,200})=\s*\[([^\[\]]*)\]")
_VALUE = re.compile(r"""\s*(?:["“]([^"”]*)["”]|'([^']*)'(?=\s*(?:,|$))|([^,]+))""")
_STATES = ("old_hard_constraints", "old_soft_constraints", "new_hard_constraints", "new_soft_constraints")
_INTENTS: tuple[Literal["inquire", "accept", "reject"], ...] = ("inquire", "accept", "reject")
_VERDICTS: tuple[Literal["accepted", "rejected"], ...] = ("accepted", "rejected")


def read_examples(files: DomainFiles) -> Examples:
    fields = files.rows("ANSWER_EXTRACT_CATEGORY_FEWSHOTS_FILE", "input", "output") or []
    splits = files.rows("ANSWER_SEPARATE_QUESTIONS_FEWSHOTS_FILE", "question", "individual_questions") or []
    answers = files.rows("ANSWER_IR_FEWSHOTS_FILE", "question", "information", "answer") or []
    updates = files.rows("CONSTRAINTS_UPDATER_FEWSHOTS", "user_input", *_STATES) or []
    return Examples(
        intents=tuple(_intents(files)),
        constraints=tuple(map(_update, updates)),
        references=tuple(_references(files)),
        fields=tuple(
            FieldExample(question=row.text("input"), field=next(iter(row.names("output")), None)) for row in fields
        ),
        splits=tuple(map(_split, splits)),
        answers=tuple(AnswerExample(**row.cells) for row in answers),
    )


def _intents(files: DomainFiles) -> Iterator[IntentExample]:
    for intent in _INTENTS:
        for row in files.rows(f"{intent.upper()}_CLASSIFICATION_FEWSHOTS_FILE", "User input", "Response") or []:
            yield IntentExample(text=row.text("User input"), intent=intent, holds=row.flag("Response"))


def _references(files: DomainFiles) -> Iterator[ReferenceExample]:
    for row in files.rows("CURRENT_ITEMS_EXTRACTOR_FEWSHOTS_FILE", "user_input", "response") or []:
        items = split_names(row.text("response").removesuffix("."))
        yield ReferenceExample(text=row.text("user_input"), kind="current", items=items)
    for kind in _VERDICTS:
        columns = ("user_input", "all_mentioned_items", "recently_mentioned_items", f"{kind}_items")
        for row in files.rows(f"{kind.upper()}_ITEMS_EXTRACTOR_FEWSHOTS_FILE", *columns) or []:
            mentioned, recent, items = map(row.names, columns[1:])
            yield ReferenceExample(
                text=row.text("user_input"), kind=kind, mentioned=mentioned, recent=recent, items=items
            )


def _split(row: ConfigRow) -> SplitExample:
    parts = row.text("individual_questions").replace("\\n", "\n").splitlines()
    return SplitExample(question=row.text("question"), parts=tuple(filter(None, map(str.strip, parts))))


def _update(row: ConfigRow) -> ConstraintExample:
    old_hard, old_soft, hard, soft = (_constraints(row, column) for column in _STATES)
    return ConstraintExample(text=row.text("user_input"), old_hard=old_hard, old_soft=old_soft, hard=hard, soft=soft)


def _constraints(row: ConfigRow, column: str) -> dict[str, list[str]]:
    text = row.text(column)
    if _ASSIGNMENT.sub("", text).strip("\"', ").casefold() not in ("", "none"):
        raise InvalidInputError(f'{row.where}: {column} must look like key=["value", "value"], key=["value"].')
    return {
        key.strip("\"' "): [value for groups in _VALUE.findall(listed) if (value := "".join(groups).strip('" '))]
        for key, listed in _ASSIGNMENT.findall(text)
    }
