"""Answers small talk in a few words, and steers back to the catalog."""

import re

from kibitz.contracts.v1.common_pb2 import DialogueState
from kibitz.response.composing.phrasebook import Phrasebook
from kibitz.response.passages import Addendum, Brief, Passage
from kibitz.shared import markdown
from kibitz.shared.agents.agent import CatalogSpec
from kibitz.shared.language import words

_KINDS = ("farewell", "thanks", "abilities", "greeting", "noted")


def small_talk(text: str, state: DialogueState, catalog: CatalogSpec, say: Phrasebook, *, is_last: bool) -> Passage:
    message = " ".join(words(text))
    kind = next((kind for kind in _KINDS if re.search(say.phrases[f"{kind}_pattern"], message)), "not_understood")
    steers = [say("steer_on" if state.recommended else "steer_first")] if is_last and kind != "farewell" else []
    brief = Brief(addenda=tuple(map(Addendum, steers)))
    if kind == "not_understood" and catalog.replies.not_understood:
        return Passage(catalog.replies.not_understood, brief)
    domain = markdown.plain(catalog.domain) if catalog.domain != CatalogSpec().domain else say("any_domain")
    return Passage(" ".join([say(kind, domain=domain), *steers]), brief)
