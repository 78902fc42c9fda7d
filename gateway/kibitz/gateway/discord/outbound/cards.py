"""A recommended item as an embed, with its evidence."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

import discord

from kibitz.contracts.stored.v1.catalog_pb2 import Item
from kibitz.gateway.discord.outbound.markdown import length, truncated
from kibitz.shared.language import markdown

CARDS_A_MESSAGE = 4
"""Each has a row of buttons, and the fifth row is for "more"."""

# Four cards stay within the 6,000 characters that a message's embeds may have.
_LONGEST_TITLE = 250
_LONGEST_BODY = 1200
_LONGEST_URL = 2000
_WEB_ADDRESS = re.compile(r"https?://[\w-]+(\.[\w-]+)+(:\d+)?([/?#]|$)")
_MOST_FACTS = 4
_MOST_QUOTES = 3
_COLOUR = discord.Colour.teal()


def cards_of(numbered: Sequence[tuple[int, Item]]) -> list[discord.Embed]:
    """The embeds of one message. A repeated link is dropped, since Discord shows only one embed for each link."""
    cards: list[discord.Embed] = []
    for number, item in numbered:
        card = _card_of(item, number)
        if any(card.url == earlier.url for earlier in cards):
            card.url = None
        cards.append(card)
    return cards


def _card_of(item: Item, number: int) -> discord.Embed:
    body = ""
    # Whole paragraphs only, for a quote that is cut short could say something else.
    for paragraph in filter(None, _paragraphs(item)):
        if length(body + paragraph) <= _LONGEST_BODY:
            body += f"{paragraph}\n\n"
    title = truncated(f"{number}. {markdown.plain(item.name, 120)}", _LONGEST_TITLE)
    card = discord.Embed(title=title, description=body.strip() or None, url=_url(item.link), colour=_COLOUR)
    return card.set_thumbnail(url=_url(item.image))


def _paragraphs(item: Item) -> Iterator[str]:
    facts = [f"{fact.label}: {fact.value}" for fact in item.facts if fact.value != item.price][:_MOST_FACTS]
    distance = f"{item.distance_km:.1f} km" if item.HasField("distance_km") else ""
    yield " · ".join(markdown.plain(each, 100) for each in (item.price, distance, *facts) if each)
    yield " · ".join(f"\N{BLACK QUESTION MARK ORNAMENT} {markdown.plain(key, 60)}" for key in item.unknown)
    quotes = [f"> {markdown.quote(each.text)}" for each in item.evidence[:_MOST_QUOTES]]
    objections = [f"> \N{THUMBS DOWN SIGN} {markdown.quote(each.text)}" for each in item.objections[:1]]
    yield from [*quotes[:1], *objections, *quotes[1:]]


def _url(address: str) -> str | None:
    """None if it is malformed, since Discord would refuse the whole message."""
    address = quote(address.strip(), safe="%/:?#[]@!$&'()*+,;=~")
    return address if _WEB_ADDRESS.match(address) and len(address) <= _LONGEST_URL else None
