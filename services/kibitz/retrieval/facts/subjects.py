"""The things that a catalog's metadata can be asked about."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from pydantic import JsonValue

from kibitz.shared.extensions import Catalog
from kibitz.shared.fields import label, readable, truth
from kibitz.shared.language import language, words
from kibitz.shared.wordlists import in_any_language

_MOST_SUBJECTS = 1000
_MOST_VALUES_OF_A_SCALE = 8
_WEAK = frozenset(in_any_language(__package__, "weak_in_labels"))


@dataclass(frozen=True)
class Subject:
    """A field, or one key of a field that is a mapping."""

    field: str
    key: str | None = None
    name: str = ""
    """What the encoder compares a question with."""
    terms: frozenset[str] = frozenset()
    """The stems that tell it from other subjects."""
    context: frozenset[str] = frozenset()
    """Stems that may come with it: the rest of its name."""
    scale: frozenset[str] = frozenset()
    """The stems of its values, if it has only a few: "quiet", "loud"."""

    def value(self, fields: dict[str, JsonValue]) -> JsonValue:
        value = fields.get(self.field)
        if self.key is None:
            return value
        return value.get(self.key) if isinstance(value, dict) else None


def subjects_of(catalog: Catalog) -> list[Subject]:
    """The commonest first. Roles that only a topic or the hours answer are left out."""
    roles = catalog.spec.roles
    skipped = {roles.hours, roles.latitude, roles.longitude, roles.description}
    counts: Counter[tuple[str, str | None]] = Counter()
    values: dict[str, set[str]] = defaultdict(set)
    for item in catalog.items:
        for field, value in item.fields.items():
            if field not in skipped:
                counts.update(_paths(field, value))
                if isinstance(value, str) and len(values[field]) <= _MOST_VALUES_OF_A_SCALE:
                    values[field].add(value)
    return [
        _subject(catalog, field, key, values[field] if key is None else set())
        for (field, key), _ in counts.most_common(_MOST_SUBJECTS)
    ]


def _paths(field: str, value: JsonValue) -> Iterator[tuple[str, str | None]]:
    yield field, None
    if isinstance(value, dict):
        yield from ((field, key) for key in value)


def _subject(catalog: Catalog, field: str, key: str | None, values: set[str]) -> Subject:
    speech = language(catalog.language)
    domain = set(speech.stems(catalog.spec.domain))
    outer = [word for word in words(label(field)) if speech.stem(word) not in domain] or words(label(field))
    own = outer if key is None else words(label(key))
    telling = [word for word in own if word not in _WEAK and not word.isdigit()] or own
    shown = [readable(value) for value in values if truth(value) is None and len(value) < 20]
    return Subject(
        field,
        key,
        name=" ".join(own if key is None else [*own, *(word for word in outer if word not in _WEAK)]),
        terms=frozenset(map(speech.stem, telling)),
        context=frozenset(map(speech.stem, [*own, *outer])),
        scale=frozenset(speech.terms(" ".join(shown)) if len(values) <= _MOST_VALUES_OF_A_SCALE else ()),
    )
