from tests.support.shop_exports import SHOPIFY


def test_shopify_variants_become_one_item_with_what_can_be_bought(load_shop):
    bundle = load_shop(SHOPIFY, currency="USD")
    assert {item.id: item.in_stock for item in bundle.items} == {"tee": True, "cap": True, "bag": False, "pin": False}
    assert bundle.items[0].fields == {
        "Body (HTML)": "Soft cotton.",
        "Vendor": "Acme",
        "Type": "Shirts",
        "Tags": ["summer", "basics"],
        "Size": ["M", "L"],
        "Variant SKU": ["T-S", "T-M", "T-L"],
        "Variant Price": "$12.00 - $14.00",
        "Image Src": "https://example.com/1.jpg",
        "In stock": True,
    }
    assert bundle.items[1].fields["Variant SKU"] == "0042"
