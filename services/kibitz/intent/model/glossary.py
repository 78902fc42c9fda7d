"""What the model is told of a catalog, so that it can use the catalog's own words."""

from collections.abc import Iterable
from itertools import islice

from kibitz.intent.domain.domain import Domain
from kibitz.intent.domain.keys import ConstraintKey
from kibitz.intent.tokens import plain_words
from kibitz.shared.agents.catalog import CatalogItem
from kibitz.shared.language import markdown
from kibitz.shared.language.fields import entries, label, readable

# Shared by all the keys, so that a catalog with many costs no more than one with few.
_DESCRIPTION_CHARACTERS = 700
_VALUES_LISTED = 60
_KINDS_LISTED = 30
_FIELDS_LISTED = 20
_NEAREST_LISTED = 6
_NAMES_LISTED = 5
_NEAR_IN_MEANING = 0.45
_WORDS_COMPARED = 100


def keys(domain: Domain) -> dict[str, str]:
    return {name: _about(key, domain) for name, key in domain.keys.all.items()}


def other_fields(domain: Domain) -> list[str]:
    told = {field for key in domain.keys.all.values() for field in key.fields}
    told |= set(domain.catalog.roles.model_dump(exclude={"rating", "hours"}).values())
    return [label(field) for field in domain.keys.fields if field not in told][:_FIELDS_LISTED]


def item(shown: CatalogItem, domain: Domain) -> str:
    """Its name, with what tells it from a namesake: "the Italian one", "the cheaper one"."""
    keys = sorted(domain.keys.all.values(), key=lambda key: not key.names_kinds)
    fields = [key.word_filter.field for key in keys if key.word_filter]
    single = [readable(shown.fields.get(field)) for field in fields[:1]]
    single += [own[0] for field in fields[1:] if len(own := entries(shown.fields.get(field))) == 1]
    price = readable(shown.fields.get(domain.catalog.roles.price or ""))
    marks = ", ".join(filter(None, [*list(dict.fromkeys(single))[:2], price]))
    return markdown.clip(shown.name, 60) + (f" ({markdown.clip(marks, 60)})" if marks else "")


def nearest_values(text: str, domain: Domain) -> dict[str, list[str]]:
    """For each key, the values beyond its commonest that share a word with the message, or are near it in meaning."""
    content = [word for word in plain_words(text) if domain.lexicon.is_content(word)][:_WORDS_COMPARED]
    hidden = [key for key in domain.keys.all.values() if len(domain.known_values.values(key)) > _room(key, domain)]
    if not (content and hidden):
        return {}
    vector = domain.encoder.encode([" ".join(content)])[0]
    nearest = {}
    for key in hidden:
        meant = sorted(domain.known_values.similarity.members(key.name, vector).items(), key=lambda each: -each[1])
        worded = [domain.known_values.values_with(key, domain.speller.correct(word)) for word in content]
        found = dict.fromkeys(
            [
                *(value for values in sorted(worded, key=len) for value in sorted(values, key=len)[:3]),
                *(value for value, similarity in meant[:3] if similarity > _NEAR_IN_MEANING),
            ]
        )
        common = _commonest(key, domain)
        nearest[key.name] = [value for value in found if value not in common][:_NEAREST_LISTED]
    return {name: values for name, values in nearest.items() if values}


def nearest_names(text: str, domain: Domain, but: Iterable[str]) -> list[str]:
    listed = set(but)
    found = (item(domain.items[each], domain) for each in domain.items_named_in(text) if each not in listed)
    return list(dict.fromkeys(islice(found, _NAMES_LISTED)))


def _about(key: ConstraintKey, domain: Domain) -> str:
    description = markdown.clip(key.description, max(_DESCRIPTION_CHARACTERS // len(domain.keys.all), 20))
    if key.is_flag:
        values = '"yes" or "no"'
    elif key.span:
        values = f"A number, mostly {key.span}"
    elif key.name == domain.keys.place:
        values = ", ".join([*domain.cities, *domain.gazetteer.names("area")][: _room(key, domain)])
    else:
        common = _commonest(key, domain)
        values = ", ".join([*common, *["…"] * (len(domain.known_values.values(key)) > len(common))])
    return " ".join(filter(None, [description, "(Values add up until dropped.)" * key.cumulative, values]))


def _commonest(key: ConstraintKey, domain: Domain) -> list[str]:
    return list(islice(domain.known_values.values(key), _room(key, domain)))


def _room(key: ConstraintKey, domain: Domain) -> int:
    worded = sum(not (each.is_numeric or each.is_flag) and bool(each.fields) for each in domain.keys.all.values())
    return _KINDS_LISTED if key.names_kinds else max(_VALUES_LISTED // max(worded, 1), 3)
