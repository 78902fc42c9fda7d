import pytest

from kibitz.shared.language.fields import entries, label, readable, truth


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("OutdoorSeating", "outdoor seating"),
        ("review_count", "review count"),
        ("HasTV", "TV"),
        ("WiFi", "wifi"),
        ("imageURLs", "image URLs"),
        ("PRICE_RANGE", "price range"),
        ("Año de cosecha", "año de cosecha"),
        ("is", "is"),
    ],
)
def test_a_label_is_the_name_in_words(name, expected):
    assert label(name) == expected


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (4.0, "4"),
        (True, "yes"),
        ("beer_and_wine", "beer and wine"),
        ("AB_12", "AB_12"),
        (["Pizza", " Pasta"], "Pizza, Pasta"),
        ({"garage": False, "lot": True, "valet": None}, "lot"),
        ({"single": 50, "double": 70}, "single: 50, double: 70"),
    ],
)
def test_values_are_readable(value, expected):
    assert readable(value) == expected


def test_only_a_plain_yes_or_no_is_a_truth():
    assert [truth(value) for value in ("Sí", " NO ", True, "none", 1, None)] == [True, False, True, None, None, None]


def test_entries_split_a_text_and_leave_a_list_as_it_is():
    assert entries("A, B; 1,5 l") == ["A", "B", "1,5 l"]
    assert entries(["Shoes, Bags"]) == ["Shoes, Bags"]
    assert entries({"late_night": True, "lunch": False}) == ["late night"]
    assert entries(None) == []
