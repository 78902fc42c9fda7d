"""The files that an llm-convrec domain's configuration names."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from kibitz.shared.authoring.catalog.cells import truth
from kibitz.shared.authoring.hints import did_you_mean, listing
from kibitz.shared.authoring.manifest.config_file import MAX_CONFIG_BYTES, read_config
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


@dataclass(frozen=True)
class ConfigRow:
    """A row of a configuration table."""

    where: str
    cells: dict[str, str]

    def text(self, column: str) -> str:
        return self.cells[column]

    def names(self, column: str) -> tuple[str, ...]:
        return split_names(self.cells[column])

    def flag(self, column: str, default: bool | None = None) -> bool:
        text = self.cells[column]
        value = {"": default, "1": True, "0": False}.get(text, truth(text))
        if value is None:
            raise InvalidInputError(f"{self.where}: {column} is “{text}”, and must be TRUE or FALSE.")
        return value


def split_names(text: str) -> tuple[str, ...]:
    """`a, b` and `["a", "b"]` are two names, and `None` is none."""
    names = (name.strip("\"' ") for name in text.strip("[]").split(","))
    return tuple(name for name in names if name and name.casefold() != "none")


class DomainFiles:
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
        return tuple(map(str, value)) if isinstance(value, list) else split_names(self.text(key))

    def file(self, key: str) -> InputFile | None:
        """A file that is named must exist. One that is not named is read if it is in its usual place."""
        if reference := self.text(key):
            return self.sources.read(reference, self._file.where((key,)))
        usual = self.sources.folder / _USUAL_FILES[key]
        return self.sources.read_path(usual) if usual.exists() else None

    def rows(self, key: str, *required: str, optional: tuple[str, ...] = ()) -> list[ConfigRow] | None:
        """None when the domain has no such file."""
        if (file := self.file(key)) is None:
            return None
        expected = {heading_key(column) for column in required}
        table = read_table(file, lambda text: heading_key(text[:100]) in expected)
        self.warnings += table.warnings
        return list(_rows(table, required, optional))


def _rows(table: Table, required: tuple[str, ...], optional: tuple[str, ...]) -> Iterator[ConfigRow]:
    columns = {column: table.find(column) for column in (*required, *optional)}
    if missing := [column for column in required if columns[column] is None]:
        raise InvalidInputError(f"{table.name}: there is no column “{missing[0]}”. It has {listing(table.columns)}.")
    for row in table.rows:
        if not row.text(columns[required[0]]):
            raise table.error(row, f"{required[0]} is empty.")
        yield ConfigRow(table.where(row), {column: row.text(found) for column, found in columns.items()})
