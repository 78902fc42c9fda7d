import pytest

from kibitz.contracts.stored.v1.catalog_pb2 import Item
from kibitz.gateway.http.web.exchanges import card_of, needs_key
from kibitz.gateway.http.web.rendering import render_markdown, render_offer

CARDS = [card_of(Item(id="1", name="Pots & *Pans*", unsupported=["quiet"])), card_of(Item(id="2", name="Nook"))]
NAMES = [card.name for card in CARDS]
REASONS = "**Pots & \\*Pans\\*** is a good match.\n\nTry **Nook** too."


def test_only_the_offers_own_paragraphs_are_set_apart():
    before, after = "**Nook** opens at nine.\n\nHere is what I suggest.", "Which do you like?"
    html = render_offer(f"{before}\n\n{REASONS}\n\n{after}", NAMES)
    reasons = f'<details class="reasons" open>{render_markdown(REASONS)}</details>'
    assert html == render_markdown(before) + reasons + render_markdown(after)


def test_an_offer_of_another_shape_stays_whole():
    text = "**Nook** is a good match.\n\nSo is the other."
    assert render_offer(text, NAMES) == render_markdown(text)


def test_a_card_keeps_the_doubts_of_a_paragraph_that_may_be_folded():
    assert [card.unconfirmed for card in CARDS] == [["quiet"], []]


@pytest.mark.parametrize("value", ["yes", "False", "Sí", "verdadero", "4", "at least 4.5", "XL"])
def test_a_chip_names_the_key_of_a_value_that_means_nothing_alone(value):
    assert needs_key(value)


@pytest.mark.parametrize("value", ["italian", "nordic", "under $40", "menos de 30 €"])
def test_a_chip_shows_any_other_value_alone(value):
    assert not needs_key(value)
