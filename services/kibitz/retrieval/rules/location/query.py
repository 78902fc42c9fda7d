"""Parses what a person said about a place into a radius, known places and other words."""

import re
from dataclasses import dataclass

from kibitz.shared.language.places.gazetteer import Gazetteer, Mention
from kibitz.shared.language.places.streets import tokens
from kibitz.shared.language.text import fold
from kibitz.shared.language.wordlists import any_of, fold_keeping_offsets, in_any_language
from kibitz.shared.quantities import Range, find_ranges

_LONGEST_PLACE = 300
_FILLER = frozenset(in_any_language("places.filler"))
_PARTS = frozenset(in_any_language("places.parts_of_a_city"))
_BEFORE_PLACE = re.compile(rf"\s*{any_of(in_any_language('places.before_place'))}?")
_BEFORE_CITY = re.compile(rf",|{any_of(in_any_language('places.before_city'))}")


@dataclass(frozen=True)
class PlaceQuery:
    text: str
    """Without the radius."""
    radius_km: Range | None
    radius_text: str
    mentions: list[Mention]
    unplaced: str
    """The words that may name something and that the catalog's places do not explain."""
    ends_in_unknown_city: bool
    is_plain: bool
    """It names cities or areas, and no part of them."""

    def named(self, kind: str) -> list[Mention]:
        return [mention for mention in self.mentions if mention.kind == kind]


def read_place(text: str, gazetteer: Gazetteer, region: str, language: str) -> PlaceQuery:
    text, radius_km, radius_text = _without_radius(text[:_LONGEST_PLACE], language)
    mentions = gazetteer.find(text, is_place=True)
    explained = _FILLER | {token.word for token in tokens(region)}
    outside = [token for token in tokens(text) if not any(each.start <= token.start < each.end for each in mentions)]
    loose = [token for token in outside if token.word not in explained | _PARTS]
    names_part = any(token.word in _PARTS for token in outside) or any(each.streets for each in mentions)
    # Two letters after a comma are a state or a country, and figures are a postal code or a floor.
    last = mentions[-1].end if mentions else len(text)
    trailing = [token for token in loose if token.start > last and len(token.word) > 2 and token.word.isalpha()]
    return PlaceQuery(
        text,
        radius_km,
        radius_text,
        mentions,
        unplaced=text[loose[0].start : loose[-1].end] if loose else "",
        ends_in_unknown_city=bool(trailing and _BEFORE_CITY.search(fold(text[last : trailing[0].start]))),
        is_plain=not loose and not names_part,
    )


def _without_radius(text: str, language: str) -> tuple[str, Range | None, str]:
    for found in find_ranges(text, language):
        if found.range.unit:
            connective = _BEFORE_PLACE.match(fold_keeping_offsets(text), found.end)
            rest = text[: found.start] + text[connective.end() if connective else found.end :]
            radius = found.range.to("km")
            # "2 km from the station" and "about 2 km" both mean no farther than that.
            if radius and not radius.is_one_sided:
                radius = Range(None, radius.high, "km")
            return rest.strip(" ,"), radius, text[found.start : found.end]
    return text.strip(), None, ""
