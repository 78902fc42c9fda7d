from datetime import UTC, datetime, timedelta

import pytest

from kibitz.shared.platform.errors import InvalidInputError
from tests.support.shop_exports import WOOCOMMERCE


def test_woocommerce_variations_join_their_parent_at_the_price_paid(load_shop):
    hoodie, belt, sock = load_shop(WOOCOMMERCE).items
    assert hoodie.fields == {
        "SKU": ["hood", "hood-r", "hood-b", "hood-t"],
        "Description": "Warm.",
        "Categories": ["Clothing", "Tops"],
        "Images": "https://example.com/h.jpg",
        "Color": ["Red", "Blue"],
        "Price": "35 - 45",
        "In stock": True,
    }
    assert (belt.fields["Price"], belt.fields["Description"], sock.in_stock) == (20, "Leather.", False)


def test_a_sale_with_dates_holds_on_its_days(load_shop):
    before, after = (datetime.now(UTC).date() + timedelta(days=days) for days in (-2, 2))
    sales = [f"{before} 0:00:00,{after} 23:59:59", f",{after}", f"{after},", f",{before}", "1/2/27,"]
    shop = load_shop(
        "ID,Name,Parent,Regular price,Sale price,Date sale price starts,Date sale price ends\n"
        + "".join(f"{at},Belt {at},,20,15,{days}\n" for at, days in enumerate(sales))
    )
    assert [item.fields["Price"] for item in shop.items] == [15, 15, 20, 20, 20]
    assert "row 6: a day of the sale is not written as" in shop.warnings[0]


def test_an_attribute_can_be_private(load_shop):
    assert "Red" not in str(load_shop(WOOCOMMERCE, private=["color"]).items)


def test_a_variation_without_its_parent_is_an_error(load_shop):
    with pytest.raises(InvalidInputError, match="row 4: its parent “id:99”"):
        load_shop(WOOCOMMERCE.replace("id:10", "id:99"))
