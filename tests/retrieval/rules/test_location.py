import pytest

from tests.support.rules import TOWNS, merged_values, refuse, revision, towns, want

SHOP = towns()
MARLOW = TOWNS.keys() - {"away"}


@pytest.mark.parametrize(
    ("place", "status"),
    [
        ("marlow", "valid"),
        ("downtown Marlow", "valid"),
        ("Unheard Street, Marlow", "valid"),
        ("Marlow, ON", "valid"),
        ("Alder Ave", "specific"),
        ("Aldre Avenue North-West", "specific"),
        ("Unheard Road & 7th St", "specific"),
        ("K1A 9Z9", "specific"),
        ("near the Copper Kettle", "specific"),
        ("Paris", "invalid"),
        ("Dunmore", "invalid"),
        ("Alder Avenue, Paris", "invalid"),
        ("downtown", "invalid"),
        ("x " * 50_000, "invalid"),
    ],
    ids=lambda value: value[:30],
)
async def test_a_place_has_a_status(place, status):
    assessment = await SHOP.revise("where", "", place)
    assert (assessment.status, assessment.refused) == (status, status == "invalid")


async def test_a_refusal_names_the_cities_and_keeps_no_value():
    assessment = await SHOP.revise("where", "Marlow", "Paris")
    assert assessment.refused
    assert not assessment.merged
    assert "Marlow and San Telmo" in assessment.reply


@pytest.mark.parametrize(
    ("old", "new", "merged"),
    [
        ("Marlow", "Alder Avenue", "Alder Avenue, Marlow"),
        ("Alder Avenue", "Marlow", "Alder Avenue, Marlow"),
        ("Alder Avenue, Marlow", "Dunmore Road", "Dunmore Road, Marlow"),
        ("Alder Avenue, Marlow", "San Telmo", "San Telmo"),
        ("Alder Avenue, Marlow", "anywhere in Marlow", "anywhere in Marlow"),
        ("Marlow", "Harbour Street", "Harbour Street"),
        ("Marlow", "downtown", "downtown, Marlow"),
        ("Marlow", "Unheard Street", "Unheard Street, Marlow"),
        ("within 5 km of Alder Avenue", "within 1 km", "within 1 km of Alder Avenue"),
    ],
)
async def test_places_merge(old, new, merged):
    assert merged_values(await SHOP.revise("where", old, new)) == [merged]


@pytest.mark.parametrize(
    ("place", "expected"),
    [
        ("downtown Marlow", MARLOW),
        ("Marlow or San Telmo", set(TOWNS)),
        ("Alder Avenue", {"corner", "along", "cross"}),
        ("880 Alder Avenue", {"along"}),
        ("Alder Ave & 7 St", {"corner", "cross"}),
        ("within 5 km of 100 Alder Ave", {"corner", "along", "cross"}),
        ("within 100 m of K1A 2B3", {"corner"}),
        ("4 miles from Copper Kettle", {"corner", "along", "cross", "north"}),
        ("Paris", set()),
    ],
)
async def test_a_place_keeps_what_is_there(place, expected):
    assert await SHOP.certain(want("where", place)) == expected


async def test_distances_are_from_a_specific_place_and_an_item_with_no_position_is_flagged():
    selection = await SHOP.select(want("where", "100 Alder Avenue"))
    assert selection.distance_km[:5] == pytest.approx([0, 4, 0.2, 6, 8], abs=0.01)
    assert selection.allowed[5]
    assert selection.unknown(5) == ["where"]
    assert (await SHOP.select(want("where", "Marlow"))).distance_km is None


async def test_a_street_reaches_farther_when_nothing_near_it_fits():
    assert await SHOP.allowed(want("where", "Alder Avenue"), want("kind", "bakery")) == {"edge"}
    assert await SHOP.certain(want("where", "Dunmore Road"), rejected=["edge"]) >= {"corner"}


async def test_it_does_not_reach_another_region_or_past_a_stated_radius():
    assert await SHOP.allowed(want("where", "Alder Avenue"), want("kind", "diner")) == set()
    assert await SHOP.allowed(want("where", "within 1 km of Alder Avenue"), want("kind", "bakery")) == set()


async def test_a_refused_place_excludes_only_what_is_known_to_be_there():
    assert await SHOP.allowed(refuse("where", "Marlow")) == {"away"}
    assert await SHOP.allowed(refuse("where", "Alder Avenue")) == TOWNS.keys() - {"corner", "along"}
    assert await SHOP.allowed(refuse("where", "downtown Marlow")) == set(TOWNS)


@pytest.mark.parametrize("language", ["en", "es"])
@pytest.mark.parametrize(("current", "expected"), [("along", {"corner", "cross"}), ("cross", {"corner"})])
async def test_closer_lets_through_only_nearer_items(language, current, expected):
    shop = towns(language=language)
    (bound,) = (await shop.compare("distance", True, want("where", "100 Alder Ave"), current=[current])).bounds
    assert bound.key == "where"
    assert await shop.allowed(bound) == expected


async def test_nothing_is_closer_than_the_place_itself():
    assert (await SHOP.compare("distance", True, want("where", "100 Alder Ave"), current=["corner"])).unmeasured


async def test_closer_measures_from_a_place_in_the_same_message_and_not_from_a_city():
    assert (await SHOP.compare("distance", True, want("where", "Marlow"), current=["corner"])).unmeasured
    moved = [revision("where", ["Marlow"], ["Dunmore Road"])]
    result = await SHOP.compare("distance", True, want("where", "Marlow"), revisions=moved, current=["corner"])
    assert await SHOP.allowed(*result.bounds) == {"edge"}


async def test_closer_to_an_area_is_measured_from_its_middle():
    shop = towns(TOWNS | {"north": TOWNS["north"] | {"district": "Heights"}})
    result = await shop.compare("distance", True, want("where", "Heights"), current=["corner"])
    assert await shop.allowed(*result.bounds) == {"north", "cross"}


async def test_areas_and_streets_work_with_no_coordinates():
    rows = {
        "mill": {"address": "4 mill road", "area": "centre", "kind": "inn"},
        "hill": {"address": "9 east road", "area": "north", "kind": "hotel"},
        "lost": {"kind": "inn"},
    }
    shop = towns(rows, region="Oxbridge")
    assert await shop.allowed(want("where", "the city center")) == {"mill", "lost"}
    assert await shop.certain(want("where", "north Oxbridge")) == {"hill"}
    assert await shop.certain(want("where", "Oxbridge")) == set(rows)
    assert await shop.allowed(want("where", "East Rd")) == {"hill"}
    elsewhere = await shop.select(want("where", "Mill Road"), want("kind", "hotel"))
    assert (shop.among(elsewhere.allowed), elsewhere.unknown(1)) == ({"hill"}, ["where"])
