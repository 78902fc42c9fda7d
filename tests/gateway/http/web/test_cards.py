from kibitz.contracts.stored.v1.catalog_pb2 import Item
from kibitz.gateway.http.web.offers import card_of
from kibitz.gateway.http.web.rendering import typeset, typeset_offer

CARDS = [card_of(Item(id="1", name="Pots & *Pans*", unsupported=["quiet"])), card_of(Item(id="2", name="Nook"))]
NAMES = [card.name for card in CARDS]
REASONS = "**Pots & \\*Pans\\*** is a good match.\n\nTry **Nook** too."


def test_only_the_offers_own_paragraphs_are_set_apart():
    before, after = "**Nook** opens at nine.\n\nHere is what I suggest.", "Which do you like?"
    html = typeset_offer(f"{before}\n\n{REASONS}\n\n{after}", NAMES)
    assert html == f'{typeset(before)}<details class="reasons" open>{typeset(REASONS)}</details>{typeset(after)}'


def test_an_offer_of_another_shape_stays_whole():
    text = "**Nook** is a good match.\n\nSo is the other."
    assert typeset_offer(text, NAMES) == typeset(text)


def test_a_card_keeps_the_doubts_of_a_paragraph_that_may_be_folded():
    assert [card.unconfirmed for card in CARDS] == [["quiet"], []]
