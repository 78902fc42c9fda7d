import pytest

from kibitz.shared.agents.agent import ConstraintSpec
from tests.support.rules import Shop, refuse, rule, want

ROWS = {
    "tie": {"tags": ["Men", "Ties"], "brand": "Éclat", "noise": "quiet", "mood": {"cosy": True, "formal": False}},
    "gown": {"tags": ["Women", "Evening Dresses"], "brand": "Nord", "noise": "very_loud", "washable": True},
    "sauce": {"tags": "Salad Dressing, Nut-Free", "washable": False},
    "mix": {"tags": "Nuts, Berries, Hot Dogs"},
    "bare": {"name": "Berry Basket"},
}
WORD_IN = Shop(ROWS, rule("word_in", "tag, other", "tags"), constraints=(ConstraintSpec(key="brand"),))
EXACT = Shop(ROWS, rule("exact_word", "tag", "tags"), rule("exact_word", "brand", "brand"))


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("men", {"tie"}),
        ("men's", {"tie"}),
        ("woman", {"gown"}),
        ("DRESS", {"gown"}),
        ("berry", {"mix"}),
        ("hotdog", {"mix"}),
        ("silk tie", {"tie"}),
        ("nuts", {"mix"}),
        ("without nuts", {"sauce"}),
        ("dresses evening", set()),
        ("?!", set()),
    ],
)
async def test_word_in_matches_whole_words_and_plurals_either_way(value, expected):
    assert await WORD_IN.certain(want("tag", value)) == expected


@pytest.mark.parametrize(
    ("value", "expected"), [("fish and chips", "a"), ("coffee shop", "b"), ("steak", "c"), ("tea", "b"), ("soup", "")]
)
async def test_word_in_looks_further_only_for_a_value_that_no_entry_has(value, expected):
    rows = {"a": {"tags": "Fish & Chips"}, "b": {"tags": "Coffee & Tea"}, "c": {"name": "Steak & Tea", "tags": "Grill"}}
    assert await Shop(rows, rule("word_in", "tag", "tags")).allowed(want("tag", value)) == set(expected)


async def test_a_broad_entry_counts_only_if_it_is_the_thing_asked_for():
    rows = {str(number): {"tags": ["Women", "Shirts"] if number < 25 else ["Hats"]} for number in range(40)}
    shop = Shop(rows, rule("word_in", "tag", "tags"))
    assert await shop.allowed(want("tag", "women's shoes")) == set()
    assert len(await shop.allowed(want("tag", "red shirt"))) == 25


async def test_exact_word_overlooks_only_case_and_accents():
    assert await EXACT.certain(want("brand", "eclat")) == {"tie"}
    assert await EXACT.certain(want("tag", "hot dogs")) == {"mix"}
    assert await EXACT.certain(want("tag", "hot dog")) == set()
    assert await EXACT.certain(want("tag", "dresses")) == set()


async def test_the_keys_of_one_filter_are_alternatives_and_filters_all_apply():
    assert await WORD_IN.certain(want("tag", "ties"), want("other", "dress")) == {"tie", "gown"}
    assert await EXACT.certain(want("tag", "men"), want("brand", "nord")) == set()


async def test_an_item_with_no_value_stays_and_is_flagged():
    selection = await WORD_IN.select(want("tag", "ties"))
    assert WORD_IN.among(selection.allowed) == {"tie", "bare"}
    assert (selection.unknown(0), selection.unknown(4)) == ([], ["tag"])


async def test_a_refusal_excludes_by_value_and_by_name():
    assert await WORD_IN.allowed(refuse("tag", "berries")) == {"tie", "gown", "sauce"}
    assert "sauce" in await WORD_IN.allowed(refuse("tag", "nuts"))


@pytest.mark.parametrize(
    ("key", "value", "excluded"),
    [("brand", "nord", {"gown"}), ("feel", "too loud", {"gown"}), ("feel", "cosy", {"tie"}), ("feel", "formal", set())],
)
async def test_a_refusal_excludes_with_no_filter_for_its_key(key, value, excluded):
    assert await WORD_IN.allowed(refuse(key, value)) == ROWS.keys() - excluded


@pytest.mark.parametrize("wish", [want("tag", "dress", soft=True), want("care", "washable", soft=True)])
async def test_what_does_not_filter_is_preferred(wish):
    selection = await WORD_IN.select(wish)
    assert selection.allowed.all()
    assert selection.preference.tolist() == [0, 1, 0, 0, 0]


async def test_a_soft_refusal_only_lowers_an_item():
    selection = await WORD_IN.select(refuse("tag", "ties", soft=True))
    assert selection.allowed.all()
    assert selection.preference[0] < selection.preference[1]


async def test_an_entry_that_most_rows_have_does_not_match_them_all():
    rows = {str(number): {"tags": ["Tools, Paint & Garden", "Hardware", "Nails"]} for number in range(30)}
    rows["tin"] = {"tags": ["Tools, Paint & Garden", "Hardware", "Paint"]}
    shop = Shop(rows, rule("word_in", "tag", "tags"))
    assert await shop.allowed(want("tag", "paint hardware")) == await shop.allowed(want("tag", "paint")) == {"tin"}
    assert await shop.allowed(want("tag", "garden")) == await shop.allowed(want("tag", "boat hardware")) == set()
    assert len(await shop.allowed(want("tag", "hardware"))) == 31


@pytest.mark.parametrize(("value", "expected"), [("japones", "a"), ("lápiz", "b"), ("sin gluten", "b"), ("gluten", "")])
async def test_spanish_number_and_gender_do_not_matter(value, expected):
    rows = {"a": {"tipo": "Japonesa"}, "b": {"tipo": "Lápices, Sin gluten"}}
    assert await Shop(rows, rule("word_in", "tipo", "tipo"), language="es").allowed(want("tipo", value)) == set(
        expected
    )


async def test_a_word_that_only_qualifies_another_kind_is_a_loose_match():
    tags = ["Dresses", "Summer Dresses", "Dresses & Skirts", "Dress Shirts", "Dress & Trouser Socks", "Shirt Stays"]
    shop = Shop({tag: {"tags": [tag]} for tag in tags}, rule("word_in", "kind", "tags"))
    selection = await shop.select(want("kind", "dress"))
    assert len(shop.among(selection.allowed)) == 5
    assert set(shop.among(selection.loose)) == {"Dress Shirts", "Dress & Trouser Socks"}
    assert not (await shop.select(want("kind", "shirt"))).loose.any()
