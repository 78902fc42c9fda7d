"""Checks on the constraints and filters that an owner declares, in a manifest or in a domain folder."""

from collections.abc import Iterable, Sequence

from kibitz.shared.agents.agent import ConstraintSpec, FilterSpec
from kibitz.shared.authoring.hints import did_you_mean
from kibitz.shared.formats.tables.table import heading_key
from kibitz.shared.platform.errors import InvalidInputError

FILTER_TYPES = ("exact_word", "word_in", "value_range", "item", "location")
ITEM_LISTS = ("recommended_items", "accepted_items", "rejected_items", "current_items")
_ITEM_FIELDS = {"": "item_id", "id": "item_id", "itemid": "item_id", "name": "name"}
_TYPE_SPELLINGS = {heading_key(name): name for name in FILTER_TYPES} | {"exactwordmatching": "exact_word"}


def is_extension(name: str | None) -> bool:
    return ".py:" in (name or "")


def check_new_key(where: str, key: str, earlier: Iterable[ConstraintSpec]) -> None:
    if any(heading_key(constraint.key) == heading_key(key) for constraint in earlier):
        raise InvalidInputError(f"{where}: the constraint “{key}” is defined twice.")


def known_keys(where: str, keys: Iterable[str], known: Sequence[str], noun: str = "constraint") -> tuple[str, ...]:
    """The keys, spelled as they were defined."""
    spelled = {heading_key(key): key for key in known}
    for key in keys:
        if heading_key(key) not in spelled:
            hint = did_you_mean(key, known) or f" There are: {', '.join(known)}."
            raise InvalidInputError(f"{where}: there is no {noun} “{key}”.{hint}")
    return tuple(spelled[heading_key(key)] for key in keys)


def checked_filter(where: str, kind: str, keys: Sequence[str], field: str, constraints: Sequence[str]) -> FilterSpec:
    if not is_extension(kind):
        if heading_key(kind) not in _TYPE_SPELLINGS:
            hint = did_you_mean(kind, FILTER_TYPES) or f" Use {', '.join(FILTER_TYPES)} or file.py:Class."
            raise InvalidInputError(f"{where}: there is no filter type “{kind}”.{hint}")
        kind = _TYPE_SPELLINGS[heading_key(kind)]
        if not keys:
            raise InvalidInputError(f"{where}: the filter names no key.")
    if kind == "item":
        if heading_key(field) not in _ITEM_FIELDS:
            raise InvalidInputError(f"{where}: an item filter's field is item_id or name, not “{field}”.")
        lists = known_keys(where, keys, ITEM_LISTS, "list of items")
        return FilterSpec(type=kind, keys=lists, field=_ITEM_FIELDS[heading_key(field)])
    if not field and kind != "location" and not is_extension(kind):
        raise InvalidInputError(f"{where}: the filter names no field.")
    return FilterSpec(type=kind, keys=known_keys(where, keys, constraints), field="" if kind == "location" else field)
