"""A recommendation as the page shows it: cards, and the paragraphs that say the same."""

from collections.abc import Sequence

from kibitz.contracts.v1 import catalog_pb2
from kibitz.gateway.http.web.typesetting import typeset
from kibitz.shared.markdown import bold
from kibitz.shared.turns.result import Item, public_item

_PARAGRAPH_BREAK = "\n\n"


class Card(Item):
    unconfirmed: list[str]
    """What was asked for, and neither a field nor a review speaks to."""


def card_of(item: catalog_pb2.Item) -> Card:
    return Card(**dict(public_item(item)), unconfirmed=list(item.unsupported))


def typeset_offer(text: str, cards: Sequence[Card]) -> str:
    """An offer has a paragraph for each item, in order. They are set apart, so that a narrow page can fold them."""
    paragraphs, names = text.split(_PARAGRAPH_BREAK), [bold(card.name) for card in cards]
    # An answer about the same items may come before the offer.
    for start in range(len(paragraphs) - len(names), -1, -1):
        end = start + len(names)
        if all(name in paragraph for name, paragraph in zip(names, paragraphs[start:end], strict=True)):
            parts = paragraphs[:start], paragraphs[start:end], paragraphs[end:]
            before, reasons, after = (typeset(_PARAGRAPH_BREAK.join(part)) for part in parts)
            return f'{before}<details class="reasons" open>{reasons}</details>{after}'
    return typeset(text)
