import json

import pytest

from kibitz.shared.platform.errors import InvalidInputError
from kibitz.shared.quantities import parse_range


def column(bundle, name):
    return [item.fields.get(name) for item in bundle.items]


def test_roles_come_from_spanish_headings_in_any_case(load_shop):
    bundle = load_shop(
        "REFERENCIA;Nombre;DESCRIPCIÓN;Precio (€);Enlace;Imagen;Existencias;Longitud\n"
        "007;Té;Suave;1.250,50;www.example.com/te;https://example.com/a.jpg, https://example.com/b.jpg;0;12,5\n",
        language="es",
    )
    (item,) = bundle.items
    assert (item.id, item.name, item.in_stock) == ("007", "Té", False)
    roles = bundle.agent.catalog.roles.model_dump(exclude_none=True)
    assert {role: item.fields[name] for role, name in roles.items()} == {
        "sku": "007",
        "description": "Suave",
        "price": "1250.50 €",
        "link": "https://www.example.com/te",
        "image": "https://example.com/a.jpg",
    }
    assert item.fields["Longitud"] == 12.5


def test_named_columns_win(load_shop):
    bundle = load_shop("k,Label,name,tariff\nx,Tea,Bob,3\n", columns={"id": "k", "name": "label", "price": "tariff"})
    assert (bundle.items[0].id, bundle.items[0].name, bundle.agent.catalog.roles.price) == ("x", "Tea", "tariff")


def test_ids_come_from_names_when_there_are_none(load_shop):
    bundle = load_shop("Wine,Product type,price\nViña Alta,Red,3\nViña Alta,Red,4\nBrut,Cava,5\n")
    assert [item.id for item in bundle.items] == ["vina-alta", "vina-alta-2", "brut"]


def test_each_column_gets_one_type(load_shop):
    bundle = load_shop(
        "name,vegan,wifi,seats,phone,tags,parking,sizes\n"
        'A,Yes,no,"1,200",0123,"tea, cake","{garage: False, lot: True, valet: None}","[\'S\', \'M\']"\n'
        "B,no,free,4.5,456,tea,n/a,[]\n"
    )
    assert [item.fields for item in bundle.items] == [
        {
            "vegan": True,
            "wifi": "no",
            "seats": 1200,
            "phone": "0123",
            "tags": ["tea", "cake"],
            "parking": {"garage": False, "lot": True},
            "sizes": ["S", "M"],
        },
        {"vegan": False, "wifi": "free", "seats": 4.5, "phone": "456", "tags": ["tea"]},
    ]


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("<p>Soft &amp; <b>warm</b></p><ul><li>Wool</li></ul><script>alert(1)</script>", "Soft & warm\nWool"),
        ("Fits a < b and <3 kg, for R&D", "Fits a < b and <3 kg, for R&D"),
        ("Warm</br>Soft</p>price<quality<br>&amp;lt;", "Warm\nSoft\nprice<quality\n&lt;"),
        ("<table><tr><th>Size<td><a href='https://example.com'>L</a><tr><th>Fit<td>Slim</table>", "Size L\nFit Slim"),
    ],
)
def test_html_becomes_text(load_shop, written, read):
    assert column(load_shop(f'name,description\nA,"{written}"\n'), "description") == [read]


def test_only_web_addresses_are_links(load_shop):
    bundle = load_shop("name,link\nA,https://example.com/a\nB,javascript:alert(1)\n")
    assert column(bundle, "link") == ["https://example.com/a", None]


@pytest.mark.parametrize(
    ("written", "low", "high", "kept"),
    [
        ("12,50 €", 12.5, 12.5, "12.50 €"),
        ("$1,299.00", 1299, 1299, "$1299.00"),
        ("1 299,90 €", 1299.9, 1299.9, "1299.90 €"),
        ("$33.75 - $69.95", 33.75, 69.95, "$33.75 - $69.95"),
        ("9,5-12,5 EUR", 9.5, 12.5, "9.5-12.5 EUR"),
        ("£1,299", 1299, 1299, "£1299"),
    ],
)
def test_a_price_keeps_its_currency_and_parses(load_shop, written, low, high, kept):
    assert column(load_shop(f'name,price\nA,"{written}"\n'), "price") == [kept]
    assert (parse_range(kept).low, parse_range(kept).high) == (low, high)


def test_a_bare_price_takes_the_currency_that_is_known(load_shop):
    assert column(load_shop("name,price\nA,1.250E+01\nB,free\n"), "price") == [12.5, 0]
    assert column(load_shop("name,price\nA,12.5\nB,3-4\n", currency="USD"), "price") == ["$12.50", "$3-$4"]
    assert column(load_shop("name,price,currency\nA,12,CHF\n"), "price") == ["12 CHF"]


def test_an_ambiguous_number_follows_the_file_or_is_reported(load_shop):
    settled = load_shop("name;price\nA;1.299\nB;4,50\n")
    assert (column(settled, "price"), settled.warnings) == ([1299, 4.5], [])
    assert "row 2: “1.299” under “price” was read as 1299" in load_shop("name;price\nA;1.299\n").warnings[0]
    assert column(load_shop("name;price\nA;1.299\n", decimal="."), "price") == [1.299]


@pytest.mark.parametrize(
    ("heading", "offered", "withheld"),
    [
        ("stock", "3", "0"),
        ("Qty", "", "-2"),
        ("In Stock?", "TRUE", "FALSE"),
        ("availability", "in_stock", "https://schema.org/OutOfStock"),
        ("Stock status", "Low stock", "Temporarily sold out"),
        ("Disponible", "Sí", "No disponible"),
        ("Agotado", "no", "x"),
        ("is_open", "1", "0"),
        ("status", "active", "draft"),
    ],
)
def test_stock_in_its_usual_spellings(load_shop, heading, offered, withheld):
    bundle = load_shop(f"name,{heading}\nA,{offered}\nB,{withheld}\n")
    assert ([item.in_stock for item in bundle.items], bundle.warnings) == ([True, False], [])


def test_doubtful_rows_are_reported(load_shop):
    bundle = load_shop("name,price,stock\nA,3,soon\nA,3,soon\nB,ask,1\nTotal,3,1\n")
    assert [item.name for item in bundle.items] == ["A", "B"]
    causes = ["row 5: this looks like a total", "row 3: it repeats", "row 2: “soon”", "row 4: the price “ask”"]
    assert [cause in warning for cause, warning in zip(causes, bundle.warnings, strict=True)] == [True] * 4


def test_one_column_may_hold_both_coordinates(load_shop):
    (item,) = load_shop(json.dumps([{"name": "A", "location": [52.19, -0.12]}])).items
    assert item.fields == {"latitude": 52.19, "longitude": -0.12}


@pytest.mark.parametrize(
    ("items", "keys", "message"),
    [
        ("id,name\n1,A\n\n1,B\n", {}, "items.csv, row 4: the id “1” is already used by row 2"),
        ("id,name\n1,A\n2,\n", {}, "row 3: the item has no name"),
        ("id,name\n", {}, "it has no items"),
        ("Tea,3\nMug,4\n", {}, "no column holds the items' names"),
        ("name,price\nA,1\n", {"columns": {"price": "prise"}}, "no column “prise”.*Did you mean “price”"),
    ],
)
def test_bad_items_get_file_row_and_cause(load_shop, items, keys, message):
    with pytest.raises(InvalidInputError, match=message):
        load_shop(items, **keys)


def test_full_width_numbers_read_like_plain_ones(load_shop):
    plain = 'name,price,rating,weight\nTea,"$1,250.50",4.5,"1,200"\nJam,$3.25,4,-2.5\n'
    wide = 'name,price,rating,weight\nTea,"＄１,２５０.５０",４．５,１，２００\nJam,$３．２５,４,－２．５\n'
    assert column(load_shop(wide), "price") == ["$1250.50", "$3.25"]
    assert load_shop(wide).items == load_shop(plain).items


def test_dates_saved_as_day_counts_are_warned_of(load_shop):
    bundle = load_shop("name,Release date,mileage,Date built\nVan,45123,45000,1999\nCar,45200,52000,2004\n")
    (warning,) = [warning for warning in bundle.warnings if "If it is a date" in warning]
    assert "“45123” under “Release date”" in warning


def test_an_empty_column_of_names_is_named_as_the_cause(load_shop):
    with pytest.raises(InvalidInputError, match="“name” is empty in every row"):
        load_shop("id,name,price\n1,,3\n2,,4\n")
