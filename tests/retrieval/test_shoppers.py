"""Demands and questions on a catalog whose columns have no filters of their own."""

import asyncio

import pytest

from kibitz.contracts.v1.retrieval_pb2 import SearchRequest
from kibitz.retrieval import recommender
from kibitz.shared.agents.agent import ConstraintSpec, FieldRoles, FilterSpec
from tests.support.catalogs import ask, found, indexed, search, texts, wanted


def inn(item_id, name, kind, price, latitude, hours, *reviews, **fields):
    place = {"address": f"1 {name} Street", "city": "Saltby", "lat": latitude, "lon": 0.0}
    return item_id, name, {"kind": kind, "price": price, "hours": hours, **place, **fields}, *reviews


@pytest.fixture(scope="module")
def inns(vectors_folder):
    rows = [
        inn("ash", "Ash Court", "Hostel", 30, 50.0, "Mon-Sat 08:00-22:00", pets_allowed=False, **{"Room (m)": 4}),
        inn(
            *("elm", "Elm House", "Hostel", 60, 50.03, "Mon-Sun 08:00-20:00"),
            "The breakfast is wonderful.",
            "For a great breakfast I love Oak Lodge.",
            "The bathroom was filthy.",
            "The coffee was not bad or stale.",
            pets_allowed=True,
            wifi=True,
        ),
        inn("oak", "Oak Lodge", "Hotel", 90, 50.2, "Mon-Sun 07:00-23:00", "A lovely garden, and superb beds."),
    ]
    return indexed(
        vectors_folder,
        rows,
        roles=FieldRoles(price="price", hours="hours", address="address", city="city", latitude="lat", longitude="lon"),
        constraints=[ConstraintSpec(key="kind", description="The style of lodging."), ConstraintSpec(key="others")],
        filters=[
            FilterSpec(type="word_in", keys=["kind"], field="kind"),
            FilterSpec(type="value_range", keys=["price"], field="price"),
            FilterSpec(type="value_range", keys=["room"], field="Room (m)"),
            FilterSpec(type="location", keys=["place"]),
        ],
    )


def allowed(inns, *constraints):
    return set(found(inns, wanted("price", "under 500"), *constraints))


def test_a_demand_for_a_flag_rules_out_a_no_and_keeps_the_unknown(inns):
    assert allowed(inns, wanted("others", "pet friendly")) == {"elm", "oak"}
    assert "ash" in allowed(inns, wanted("others", "pet friendly", soft=True))
    shortfall = search(inns, wanted("price", "under 40"), wanted("others", "pets")).shortfall
    assert {each.key for each in shortfall.relaxations} == {"price", "others"}


def test_a_demand_for_a_day_rules_out_what_is_closed(inns):
    assert allowed(inns, wanted("others", "open on sunday")) == {"elm", "oak"}
    assert allowed(inns, wanted("others", "open on sunday at 9pm")) == {"oak"}


def test_an_extreme_orders_the_items_whatever_their_reviews(inns):
    assert list(found(inns, order={"measure": "price", "lower": True})) == ["ash", "elm", "oak"]
    assert next(iter(found(inns, wanted("others", "breakfast"), order={"measure": "price"}))) == "elm"


def test_an_offer_shows_the_amount_that_was_bounded_with_its_unit(inns):
    facts = found(inns, wanted("room", "over 3 m"))["ash"].facts
    assert [(fact.label, fact.value) for fact in facts] == [("room", "4 m")]


def test_the_nearest_reviewed_item_competes_unless_a_radius_was_given(inns):
    assert set(found(inns, wanted("place", "1 Ash Court Street"))) == {"ash", "elm"}
    assert set(found(inns, wanted("place", "within 1 km of 1 Ash Court Street"))) == {"ash"}


def test_praise_of_another_item_is_not_quoted(inns):
    assert texts(found(inns, query="great breakfast")["elm"].evidence) == ["The breakfast is wonderful."]


def test_a_question_about_drawbacks_gets_the_complaints(inns):
    assert texts(ask(inns, "elm", "Any downsides?").evidence) == ["The bathroom was filthy."]


def test_having_a_thing_does_not_say_that_it_is_good(inns):
    assert [fact.holds for fact in ask(inns, "elm", "Is there wifi?").facts] == [True]
    assert not ask(inns, "elm", "Is the wifi good?").facts


def test_the_words_of_a_keys_description_find_its_field(inns):
    assert [fact.value for fact in ask(inns, "ash", "What lodging is it?").facts] == ["Hostel"]


def test_a_second_try_at_a_vague_wish_gets_an_offer(inns):
    request = SearchRequest(state={"wishes": ["algebra"]})
    assert not asyncio.run(recommender.search(inns, request)).items
    request.only_new = True
    assert asyncio.run(recommender.search(inns, request)).items
