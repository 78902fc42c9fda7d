"""Stands where a shop would ask its own order system."""

ORDERS = {
    "1041": {"status": "delivered", "contents": "Wren Solo Tent"},
    "1042": {"status": "with the courier", "contents": "Plover Duo Tent", "arrives": "within two working days"},
}


def find_order(number: str) -> dict[str, str]:
    return ORDERS.get(number.strip().removeprefix("#"), {"status": "there is no order with that number"})
