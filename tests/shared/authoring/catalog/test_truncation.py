import pytest

from kibitz.shared.authoring.catalog.truncation import truncation_cause

ROWS = [f"p{at},Laptop {at},{1215 + at}" for at in range(40)]
REVIEWS = [f"p{at},Runs cool on day {at} of use." for at in range(40)]


def items(rows, end="\n"):
    return "\n".join(["id,name,price", *rows]) + end


def reviews(rows, end="\n"):
    return "\n".join(["item_id,text", *rows]) + end


@pytest.mark.parametrize("currency", ["", "USD", "EUR", "CHF"])
def test_a_cut_anywhere_in_the_last_price_is_noticed(load_shop, currency):
    old = load_shop(items(ROWS), currency=currency)
    for length in range(1, 5):
        new = load_shop(items(ROWS, end="")[:-length], currency=currency)
        assert "inside the “price” of Laptop 39" in truncation_cause(old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (items(ROWS), items(ROWS[:30])),
        (items(ROWS), items(ROWS[::-1][:20])),
        (items(ROWS), items(["new,Tablet,9", *ROWS[:20]])),
        (items(ROWS), items([*ROWS[:38], "p38,Laptop 38,13"], end="")),
        (items(ROWS), items([*ROWS[:39], "p39,Laptop 39,139"], end="")),
        (items(ROWS[:3]), items(ROWS[:1])),
        ('name,price\nTea,3\nPot,"1,254.50"\n', "name,price\nTea,3\nPot,1"),
        ("name;price\nTea;3,10 €\nPot;12,54 €\n", "name;price\nTea;3,10 €\nPot;12,5"),
        ("price,name\n3,Tea\n9,Blue Heron\n", "price,name\n3,Tea\n9,Blue He"),
        ("price,title\n3,Tea\n9,Blue Heron\n", "price,title\n3,Tea\n9,Blue He"),
        ("id,price,title\n1,3,Tea\n2,9,Blue Heron\n", "id,price,title\n1,3,Tea\n2,9,Blue He"),
        ("name,sold out\nTea,no\nPot,yes\n", "name,sold out\nTea,no\nPot,"),
    ],
)
def test_items_that_are_cut_short(load_shop, old, new):
    assert "cut short" in truncation_cause(load_shop(old), load_shop(new))


@pytest.mark.parametrize(
    "new",
    [
        items(ROWS, end=""),
        items([*ROWS[:39], "p39,Laptop 39,999"], end=""),
        items([*ROWS, "p40,Laptop 40,12"], end=""),
        items([*ROWS[:39], "p39,Laptop 39,12"]),
        items(ROWS[:39], end=""),
        items(ROWS[:37]),
        items(ROWS[30:]),
        items(ROWS[::-1]),
        items([ROWS[20], *ROWS[1:20:2], *ROWS[21:]]),
        items([ROWS[0], *(f"t{at},Tablet {at},9" for at in range(30))]),
        items([row[:-2] for row in ROWS], end=""),
        items([row[:-4] for row in ROWS], end=""),
        items([f"t{at},Tablet {at},9" for at in range(5)]),
    ],
)
def test_ordinary_edits_are_whole(load_shop, new):
    assert truncation_cause(load_shop(items(ROWS)), load_shop(new)) is None


@pytest.mark.parametrize("left", [48, 8, 4, 0])
def test_the_last_item_may_sell_in_a_sheet_that_ends_with_no_line_break(load_shop, left):
    sheet = "name,price,stock\nTea,3,20\nPot,9,{}"
    assert truncation_cause(load_shop(sheet.format(49)), load_shop(sheet.format(left))) is None


@pytest.mark.parametrize("new", [reviews(REVIEWS[:1]), reviews(REVIEWS[:30]), reviews([]), reviews(REVIEWS)[:-9]])
def test_reviews_that_are_cut_short(load_shop, new):
    assert "review" in truncation_cause(load_shop(items(ROWS), reviews(REVIEWS)), load_shop(items(ROWS), new))


@pytest.mark.parametrize(
    ("rows", "new"),
    [(ROWS, reviews(REVIEWS, end="")), (ROWS, reviews(REVIEWS[2:])), (ROWS[30:], reviews(REVIEWS[30:])), (ROWS, None)],
)
def test_reviews_may_go_one_by_one_or_with_their_items_or_their_key(load_shop, rows, new):
    assert truncation_cause(load_shop(items(ROWS), reviews(REVIEWS)), load_shop(items(rows), new)) is None
