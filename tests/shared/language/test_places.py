import pytest

from kibitz.shared.language.places.gazetteer import Gazetteer
from kibitz.shared.language.places.streets import Street, streets_in

ROWS = [
    {"address": "100 Alder Avenue NW", "city": "Marlowe", "code": "K1A 2B3", "Neighbourhood": "Old Docks"},
    {"address": "12 7th Street", "city": "Marlowe"},
    {"address": "8 Queensway", "city": "Saint Agnès"},
    {"address": "9 Queensway NW", "city": "Saint Agnès"},
    {"address": "4 Lisbon Road", "city": "Marlowe"},
    {"address": "C/ de la Paloma, 14", "city": "Peñalba"},
]
GAZETTEER = Gazetteer(ROWS, address="address", city="city", postal_code="code")


@pytest.mark.parametrize(
    ("address", "street"),
    [
        ("14012 - 127 St", Street("127", "street", house=14012)),
        ("182-4211 106th Street NW", Street("106", "street", "northwest", 4211)),
        ("Unit 5, 615 S Main St.", Street("main", "street", "south", 615)),
        ("1224 South St", Street("south", "street", "south", 1224)),
        ("2031 Broadway, Springfield", Street("broadway", house=2031)),
        ("Avda. de la Constitución, 21", Street("constitucion", "avenue", house=21)),
    ],
)
def test_an_address_is_taken_apart(address, street):
    assert streets_in(address) == [street]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("soup near alder ave in MARLOWE", [("street", "alder ave"), ("city", "Marlowe")]),
        ("somewhere in marlwoe", [("city", "Marlowe")]),
        ("st agnes please", [("city", "Saint Agnès")]),
        ("a nice place at 120 Aldre Avenue", [("street", "120 Aldre Avenue")]),
        ("I'm at Tower Road NW & Queensway NW now", [("street", "Tower Road NW & Queensway NW")]),
        ("table for 2 on 7 st", [("street", "7 st")]),
        ("around k1a2b3 or the old docks", [("postal_code", "k1a2b3"), ("area", "Old Docks")]),
        ("en la calle Paloma de Penalba", [("street", "calle Paloma"), ("city", "Peñalba")]),
        ("I flew in from Lisbon", []),
        ("an alder table for 7", []),
        ("a lisbon place with street food", []),
        ("on Unheard Avenue", []),
    ],
)
def test_only_the_catalogs_own_places_are_found(text, expected):
    assert [(mention.kind, mention.name) for mention in GAZETTEER.find(text)] == expected


def test_a_span_is_that_of_the_text_as_typed():
    text = "Große crêpes à Saint Agnès?"
    (mention,) = GAZETTEER.find(text)
    assert text[mention.start : mention.end] == "Saint Agnès"


def test_the_start_of_an_areas_name_is_enough_in_a_place():
    gazetteer = Gazetteer([{"district": "Riverside"}], None, None, None)
    assert [mention.name for mention in gazetteer.find("by the river", is_place=True)] == ["Riverside"]
    assert gazetteer.find("river trout") == []
