"""Answers small talk in a few words, and steers back to the catalog."""

import re

from kibitz.contracts.v1.common_pb2 import DialogueState
from kibitz.response import markdown
from kibitz.response.composing.phrasebook import Phrasebook
from kibitz.shared.agents.agent import CatalogSpec
from kibitz.shared.language import words

_KINDS = ("farewell", "thanks", "abilities", "greeting")


def small_talk(text: str, state: DialogueState, catalog: CatalogSpec, say: Phrasebook, *, is_last: bool) -> str:
    message = " ".join(words(text))
    kind = next((kind for kind in _KINDS if re.search(say.phrases[f"{kind}_pattern"], message)), "not_understood")
    if kind == "not_understood" and catalog.replies.not_understood:
        return catalog.replies.not_understood
    domain = markdown.plain(catalog.domain) if catalog.domain != CatalogSpec().domain else say("any_domain")
    reply = say(kind, domain=domain)
    if kind == "farewell" or not is_last:
        return reply
    return f"{reply} {say('steer_on' if state.recommended else 'steer_first')}"
