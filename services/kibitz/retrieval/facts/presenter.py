"""Puts an item's values in the form that a person reads."""

import re
from collections.abc import Sequence

from pydantic import JsonValue

from kibitz.contracts.stored.v1.catalog_pb2 import Fact, Item
from kibitz.retrieval.rules.numbers.column import unit_in_name
from kibitz.shared.extensions import Catalog, CatalogItem
from kibitz.shared.language.fields import label, readable, truth
from kibitz.shared.language.loader import language_data
from kibitz.shared.language.text import language
from kibitz.shared.language.wordlists import in_any_language
from kibitz.shared.quantities import amount, unit_named

_LONGEST_VALUE = 400
_WEB_ADDRESS = re.compile(r"https?://[^\s/<>\"][^\s<>\"]*", re.IGNORECASE)
_BETWEEN_ADDRESSES = re.compile(r"[\s,;|]+(?=https?://)")
_BRACKETS = re.compile(r"(?<=\S)\s*[(\[]([^()\[\]]+)[)\]]$")
_CENTS = re.compile(r"(?<=\d)\.(?=\d\d\b)")
_NOISE = frozenset(in_any_language("questions.noise_in_labels"))
_PREPOSITIONS = frozenset(in_any_language("questions.prepositions"))


class Presenter:
    def __init__(self, catalog: Catalog) -> None:
        self._roles = catalog.spec.roles
        self._language = catalog.language
        self._stem = language(catalog.language).stem
        self._domain = language(catalog.language).stems(catalog.spec.domain)

    def card(self, item: CatalogItem) -> Item:
        return Item(
            id=item.id,
            name=item.name,
            out_of_stock=not item.in_stock,
            link=_web_address(item.fields.get(self._roles.link or "")),
            image=_web_address(item.fields.get(self._roles.image or "")),
            price=self._text(item, self._roles.price) if self._roles.price else "",
        )

    def fact(self, item: CatalogItem, field: str) -> list[Fact]:
        """Empty if the item has nothing to show there."""
        text = self._text(item, field)
        has_unit = field == self._roles.price or text.endswith(f" {_unit_in_brackets(field)}")
        name = self.label(_BRACKETS.sub("", field) if has_unit and unit_in_name(field) else field)
        return self._fact(field, name, text, truth(item.fields.get(field)))

    def keyed(self, field: str, key: str, value: JsonValue, question: str = "") -> list[Fact]:
        holds = truth(value)
        name = label(key) if holds is None else self._flag_label(field, label(key), question)
        return self._fact(field, name, readable(value, self._language), holds)

    def listed(self, field: str, entries: Sequence[str]) -> list[Fact]:
        return self._fact(field, self.label(field), ", ".join(dict.fromkeys(entries)), None)

    def flag(self, field: str, holds: bool) -> list[Fact]:
        return self._fact(field, self.label(field), readable(holds, self._language), holds)

    def stock(self, item: CatalogItem) -> list[Fact]:
        return self._fact("in_stock", language_data(self._language, "questions.in_stock"), "", item.in_stock)

    def _fact(self, field: str, name: str, text: str, holds: bool | None) -> list[Fact]:
        if holds is not None:
            text = readable(holds, self._language)
        if len(text) > _LONGEST_VALUE and not _WEB_ADDRESS.fullmatch(text):
            text = text[:_LONGEST_VALUE].rsplit(" ", 1)[0] + "…"
        return [Fact(field=field, label=name, value=text, holds=holds)] if text else []

    def _text(self, item: CatalogItem, field: str) -> str:
        value = item.fields.get(field)
        if field in (self._roles.link, self._roles.image):
            return _web_address(value)
        if field == self._roles.price and isinstance(value, int | float):
            return amount(round(value, 2), unit_in_name(field), self._language, is_price=True)
        if field == self._roles.price and isinstance(value, str):
            return _CENTS.sub(language_data(self._language, "quantities.decimal_mark"), value)
        if isinstance(value, int | float) and truth(value) is None and (unit := _unit_in_brackets(field)):
            return f"{readable(value, self._language)} {unit}"
        return readable(value, self._language)

    def label(self, field: str) -> str:
        first, *rest = label(field).split() or [field]
        is_noise = first in _NOISE or [self._stem(first)] == self._domain
        return " ".join(rest if rest and is_noise else [first, *rest])

    def _flag_label(self, field: str, flag: str, question: str) -> str:
        """Such as "romantic ambience", "good for lunch", or "parking lot" if the question puts it so."""
        *start, head = self.label(field).split()
        if start and start[-1] in _PREPOSITIONS:
            return " ".join([*start, flag])
        if head in flag or start:
            return flag
        if f"{head} {flag}" in question:
            return f"{head} {flag}"
        return str(language_data(self._language, "questions.flag_label")).format(flag=flag, head=head)


def _unit_in_brackets(field: str) -> str:
    found = _BRACKETS.search(field)
    return found[1] if found and unit_named(found[1]) else ""


def _web_address(value: JsonValue) -> str:
    listed = value if isinstance(value, list) else _BETWEEN_ADDRESSES.split(str(value).strip())
    return next((each for each in listed if isinstance(each, str) and _WEB_ADDRESS.fullmatch(each)), "")
