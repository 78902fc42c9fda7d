import pytest

from kibitz.shared.agents.agent import FieldRoles
from tests.support.rules import Shop, merged_values, refuse, rule, want

ROWS = {
    "five": {"price": "$5.00", "weight_kg": 0.4, "stars": 3.5},
    "span": {"price": "$8 - $14", "weight_kg": 1.1, "stars": 4},
    "twenty": {"price": 20, "weight_kg": "2500 g", "stars": 4.5},
    "sizes": {"price": {"small": "25", "large": "90"}, "stars": 5},
    "top": {"price": "$100+"},
    "ask": {"price": "on request"},
}
ROLES = FieldRoles(price="price", rating="stars")
SHOP = Shop(ROWS, rule("value_range", "budget", "price"), rule("value_range", "weight", "weight_kg"), roles=ROLES)
LEVELS = {"low": {"price": "cheap"}, "mid": {"price": "moderate"}, "high": {"price": "expensive"}}


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["$10-$20"], {"span", "twenty"}),
        (["under $20"], {"five", "span"}),
        (["up to 20 dollars"], {"five", "span", "twenty"}),
        (["$20"], {"five", "span", "twenty"}),
        (["$30-$80"], set()),
        (["over $500"], {"top"}),
        (["over $6", "under $15"], {"span"}),
        (["under $50", "under $6"], {"five"}),
        (["under $6", "over $95"], {"five", "top"}),
        (["$4-$6", "$19-$21"], {"five", "twenty"}),
    ],
)
async def test_a_range_keeps_what_overlaps_it(values, expected):
    constraints = [want("budget", value) for value in values]
    assert await SHOP.certain(*constraints) == expected
    assert await SHOP.allowed(*constraints) == expected | {"ask"}


async def test_units_are_converted_to_that_of_the_column():
    assert await SHOP.certain(want("weight", "up to 1100 g")) == {"five", "span"}
    assert await SHOP.certain(want("weight", "over 5 lb")) == {"twenty"}


async def test_no_known_price_meets_a_bound_in_another_currency():
    priced = await SHOP.certain(want("budget", "under $1000000"))
    for bound in (want("budget", "under 10 €"), refuse("budget", "over 10 CHF")):
        selection = await SHOP.select(bound)
        assert not selection.certain.any()
        assert (~selection.allowed).sum() >= len(priced) > 0


async def test_a_refused_range_excludes_what_lies_wholly_in_it():
    assert await SHOP.certain(refuse("budget", "over $10")) == {"five", "span"}


@pytest.mark.parametrize(
    ("constraint", "favourite"),
    [
        (want("budget", "cheap"), "five"),
        (want("budget", "not too expensive"), "five"),
        (refuse("budget", "expensive"), "five"),
        (want("budget", "mid-range"), "twenty"),
        (want("budget", "luxury"), "top"),
    ],
)
async def test_a_word_prefers_an_end_and_excludes_nothing(constraint, favourite):
    selection = await SHOP.select(constraint)
    assert selection.allowed.all()
    assert SHOP.ids[selection.preference.argmax()] == favourite


async def test_a_catalog_that_prices_in_words_is_filtered_by_them_while_any_item_is_left():
    shop = Shop(LEVELS, rule("value_range", "budget", "price"), roles=ROLES)
    assert await shop.allowed(want("budget", "inexpensive")) == {"low"}
    assert await shop.allowed(refuse("budget", "pricey")) == {"low", "mid"}
    assert await shop.allowed(want("budget", "cheap"), rejected=["low"]) == {"mid", "high"}
    assert await shop.certain(want("budget", "under $20")) == set()


@pytest.mark.parametrize(
    ("old", "new", "merged"),
    [
        ("over $10", "under $30", ["over $10 and under $30"]),
        ("under $50", "under $20", ["under $20"]),
        ("under $20", "under $50", ["under $50"]),
        ("$10-$30", "up to $20", ["$10-$20"]),
        ("over $50", "under $30", ["under $30"]),
        ("under $50", "$60-$70", ["$60-$70"]),
        ("under $50", "cheap", ["under $50", "cheap"]),
        ("under $10", "luxury", ["luxury"]),
        ("cheap", "over $40", ["over $40"]),
    ],
)
async def test_bounds_of_several_messages_merge(old, new, merged):
    assert merged_values(await SHOP.revise("budget", old, new)) == merged


@pytest.mark.parametrize(
    ("measure", "lower", "state", "expected"),
    [
        ("price", True, {"current": ["twenty"]}, {"five", "span"}),
        ("price", True, {"last_offer": ["twenty", "span", "ask"]}, {"five"}),
        ("price", False, {"current": ["span"]}, {"twenty", "sizes", "top"}),
        ("rating", False, {"current": ["span"]}, {"twenty", "sizes"}),
        ("weight", True, {"current": ["span"]}, {"five"}),
    ],
)
@pytest.mark.parametrize("shop", [SHOP, Shop(ROWS, roles=ROLES)], ids=["with filters", "with none"])
async def test_a_comparison_lets_through_only_what_is_known_to_be_better(shop, measure, lower, state, expected):
    (bound,) = (await shop.compare(measure, lower, **state)).bounds
    assert await shop.allowed(bound) == expected


async def test_no_bound_is_set_that_nothing_could_meet():
    result = await SHOP.compare("price", True, current=["five"])
    assert (len(result.bounds), len(result.unmeasured)) == (0, 1)


@pytest.mark.parametrize("filters", [[], [rule("word_in", "price", "price")], [rule("value_range", "cost", "price")]])
@pytest.mark.parametrize("language", ["en", "es"])
async def test_cheaper_works_on_prices_in_words(filters, language):
    shop = Shop(LEVELS, *filters, roles=ROLES, language=language)
    (bound,) = (await shop.compare("price", True, current=["high"])).bounds
    assert await shop.allowed(bound) == {"low", "mid"}


@pytest.mark.parametrize(
    ("measure", "current"), [("height", "five"), ("price", "ask"), ("price", "gone"), ("distance", "five")]
)
async def test_what_cannot_be_compared_is_unmeasured(measure, current):
    result = await SHOP.compare(measure, True, current=[current])
    assert ([each.measure for each in result.unmeasured], result.bounds) == ([measure], [])
