"""Model-labelled messages, none of which is among the classifier's examples."""

import pytest

from kibitz.intent.local.meanings import meaning_classifier
from kibitz.shared.agents.agent import Agent
from kibitz.shared.models.encoders.loader import encoder_for
from kibitz.shared.platform.settings import Settings

KINDS = "yes", "giving_up"
MESSAGES = {
    ("en", "returning"): (
        "could the bot take over again|just give me the ai|i'm happy with the chatbot for now|"
        "leave it, no human needed|back to automatic answers|i don't want to wait for someone|assistant?|"
        "cancel the handover|"
        "let the assistant try|no need for staff now|get me back to that bot|ok forget it",
        "anything but the bot|i never want that chatbot again|the bot misquoted the price|cancel the second item|"
        "is anybody reading this|don't hand me back|my bot token leaked|i'm back, sorry|the assistant was no use|"
        "i don't need a bag|can you look at order 9|when do you reopen|forget what i said about blue|"
        "i need a real person|it was a gift for my assistant|still nothing",
    ),
    ("es", "returning"): (
        "que conteste el bot|regresa al asistente|no necesito ya a nadie|prefiero la ia|mejor déjalo|dame el chatbot",
        "el bot se equivocó de precio|no quiero más chatbot|cancela el segundo artículo|¿me lee alguien?|"
        "no necesito bolsa|necesito una persona real|¿cuándo abrís?|ya estoy aquí",
    ),
    ("en", "consenting"): (
        "yes pls|yeah sure|that'd be good|go for it",
        "no it's ok|yes the red one|ok and do you sell socks",
    ),
    ("es", "consenting"): ("sí porfa|claro que sí|sí, pásame", "no, déjalo|sí, el rojo|muchas gracias"),
}


@pytest.mark.parametrize(("language", "table"), MESSAGES)
def test_most_ways_of_saying_it_are_heard_and_hardly_anything_else(language, table):
    encoder = encoder_for(Agent(name="any", language=language), Settings())
    classifier = meaning_classifier(language, encoder, f"handoffs.{table}")
    meant, others = (each.split("|") for each in MESSAGES[language, table])
    assert len([text for text in meant if not classifier.holds(text, KINDS)]) <= len(meant) // 5
    assert len([text for text in others if classifier.holds(text, KINDS)]) <= len(others) // 8
