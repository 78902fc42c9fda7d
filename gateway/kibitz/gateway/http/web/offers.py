"""A recommendation's cards."""

from kibitz.contracts.stored.v1 import catalog_pb2
from kibitz.gateway.turns.result import Item, public_item


class Card(Item):
    unconfirmed: list[str]
    """What was asked for, and neither a field nor a review speaks to."""


def card_of(item: catalog_pb2.Item) -> Card:
    return Card(**dict(public_item(item)), unconfirmed=list(item.unsupported))
