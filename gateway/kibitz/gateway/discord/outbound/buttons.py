"""The buttons under a reply. Each carries its turn's id, so any process can handle a press."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple, Self, cast

import discord

from kibitz.gateway.discord.outbound.markdown import truncated
from kibitz.shared.language.loader import LANGUAGES, language_data
from kibitz.shared.language.markdown import one_line

ButtonAction = Literal["accept", "reject", "more", "retry"]

_CUSTOM_ID = re.compile(r"kibitz:(accept|reject|more|retry):([0-9a-f]{32}):([0-9]{1,4})")
_LONGEST_LABEL = 80


class Button(NamedTuple):
    verb: ButtonAction
    turn_id: str
    position: int = 0
    """Of the item, in the turn's offer."""

    @classmethod
    def parse(cls, custom_id: str) -> Self | None:
        found = _CUSTOM_ID.fullmatch(custom_id)
        return cls(cast(ButtonAction, found[1]), found[2], int(found[3])) if found else None

    def label(self, language: str, item_name: str = "") -> str:
        code = language.partition("-")[0]
        said: str = language_data(code if code in LANGUAGES else "en", f"replies.buttons.{self.verb}")
        return f"{said}: {one_line(item_name)}" if item_name else said


ButtonRow = Sequence[tuple[Button, str]]
"""Buttons with their labels."""


def view_of(rows: Sequence[ButtonRow]) -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    for number, row in enumerate(rows):
        for button, label in row:
            style = discord.ButtonStyle.success if button.verb == "accept" else discord.ButtonStyle.secondary
            custom_id = ":".join(["kibitz", *map(str, button)])
            view.add_item(
                discord.ui.Button(style=style, label=truncated(label, _LONGEST_LABEL), custom_id=custom_id, row=number)
            )
    # Otherwise discord.py keeps every view in memory, to dispatch presses to it.
    view.stop()
    return view
