"""A reply, laid out as the messages that Discord will show: text, a card for each item, and files."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from io import BytesIO

import discord

from kibitz.contracts.stored.v1.turn_pb2 import ACTION_RECOMMEND
from kibitz.contracts.v1.turn_pb2 import TURN_STATUS_CANCELLED, TURN_STATUS_FAILED, Turn
from kibitz.gateway.discord import permissions
from kibitz.gateway.discord.outbound.buttons import (
    LONGEST_LINK,
    Button,
    ButtonRow,
    Link,
    answer_rows,
    is_press,
    wording,
)
from kibitz.gateway.discord.outbound.cards import basket_card, item_cards, web_url
from kibitz.gateway.discord.outbound.markdown import MESSAGE_LIMIT, Upload, length, split_messages
from kibitz.gateway.turns.result import public_basket, public_item
from kibitz.shared.agents.turns.items import distinct_names
from kibitz.shared.agents.turns.notices import notices_for
from kibitz.shared.language import markdown

MAX_UPLOAD_BYTES = 10 * 2**20
MOST_TEXT_MESSAGES = 8
_FILES_A_MESSAGE = 10
_MOST_NOTICES = 5
_LONGEST_NOTICE = 300
_UNFINISHED = " …"

CARDS_A_MESSAGE = 4
"""Each has a row of buttons, and the fifth row is for "more"."""


@dataclass(frozen=True)
class MessagePart:
    """One Discord message of a reply."""

    slot: str
    """Such as "text0" or "cards1". It is the same while the reply is streamed, and after a restart."""
    text: str = ""
    cards: Sequence[discord.Embed] = ()
    buttons: Sequence[ButtonRow] = ()
    uploads: Sequence[Upload] = ()

    def files(self) -> list[discord.File]:
        return [discord.File(BytesIO(content), name) for name, content in self.uploads]


def kind_of(message: discord.Message) -> str:
    """The prefix of the slot that a sent message fills."""
    return "text" if message.content else "files" if message.attachments else "cards"


def unfinished_parts(turn: Turn, text: str) -> list[MessagePart]:
    *full, last = split_messages(_heading(turn) + text, [])[:MOST_TEXT_MESSAGES] or [""]
    marked = last + ("\n" if last.endswith("`") else "") + _UNFINISHED
    return _text_parts([*full, marked if length(marked) <= MESSAGE_LIMIT else last])


def answer_parts(
    text: str, uploads: Sequence[Upload] = (), notices: Sequence[str] = (), *, may_attach: bool = True
) -> list[MessagePart]:
    """Text that needs too many messages is cut, and attached whole as a file. So is a long block of code."""
    code: list[Upload] = []
    messages = split_messages(text, code if may_attach else None)
    uploads = [*code, *uploads]
    if len(messages) > MOST_TEXT_MESSAGES:
        uploads, notices = [("reply.md", text.encode()), *uploads], ["The whole reply is in reply.md.", *notices]
    too_large = [_too_large(name) for name, content in uploads if len(content) > MAX_UPLOAD_BYTES]
    messages = messages[:MOST_TEXT_MESSAGES]
    if footer := "\n".join(f"-# {each}" for each in [*notices, *too_large]):
        messages[-1:] = split_messages("\n".join([*messages[-1:], footer]))
    return [*_text_parts(messages), *_file_parts([each for each in uploads if len(each[1]) <= MAX_UPLOAD_BYTES])]


def reply_parts(
    turn: Turn,
    uploads: Sequence[Upload],
    language: str,
    channel_id: int,
    missing: Collection[str],
    *,
    for_owner: bool = False,
    in_shop: bool = False,
) -> list[MessagePart]:
    """For a turn that has ended. What a missing permission rules out is left out, and the reply says so."""
    outcome = turn.outcome
    if turn.status == TURN_STATUS_CANCELLED or not (outcome.text.strip() or uploads or outcome.items):
        return []
    cards = _card_parts(turn, language, in_shop)
    notices = [markdown.plain(each, _LONGEST_NOTICE) for each in notices_for(outcome, owner=for_owner)]
    text = _heading(turn) + outcome.text
    has_files = "attach_files" in missing and any(part.uploads for part in answer_parts(text, uploads))
    wanted = {"read_message_history": True, "embed_links": cards, "attach_files": has_files}
    lacking = [name for name in missing if wanted.get(name)]
    notices[_MOST_NOTICES:] = [permissions.advice(lacking, channel_id)] if lacking else []
    parts = answer_parts(text, uploads, notices, may_attach="attach_files" not in missing)
    if turn.status == TURN_STATUS_FAILED:
        retry = Button("retry", turn.id)
        parts[-1] = replace(parts[-1], buttons=[[(retry, retry.label(language))]])
    texts = [part for part in parts if part.text]
    if texts and outcome.quick_replies:
        texts[-1] = replace(texts[-1], buttons=answer_rows(turn.id, outcome.quick_replies))
    files = [part for part in parts if part.uploads and "attach_files" not in missing]
    return [*texts, *([] if "embed_links" in missing else cards), *files]


def _heading(turn: Turn) -> str:
    """For a button press, which leaves no message of its own, a line that says who pressed what."""
    if not (turn.options.HasField("gesture") or is_press(turn.message.id)):
        return ""
    who = "" if turn.room.owner else f"{markdown.plain(turn.message.name)} · "
    return f"-# {who}{markdown.plain(turn.message.text)}\n"


def _too_large(name: str) -> str:
    return f"{markdown.plain(name, 100)} is left out, for Discord takes {MAX_UPLOAD_BYTES // 2**20} MiB at most."


def _text_parts(messages: Sequence[str]) -> list[MessagePart]:
    return [MessagePart(f"text{number}", text.strip()) for number, text in enumerate(messages)]


def _card_parts(turn: Turn, language: str, in_shop: bool) -> list[MessagePart]:
    messages = list(_offer_messages(turn, language, in_shop)) if turn.outcome.action == ACTION_RECOMMEND else []
    # A question stays the last thing in the reply.
    if (basket := public_basket(turn.outcome)) and basket.lines and not turn.outcome.quick_replies:
        # A longer link is still the embed's own.
        link = web_url(basket.link) or ""
        rows = [[(Link(link), wording(language, "check_out"))]] if 0 < len(link) <= LONGEST_LINK else []
        messages.append(([basket_card(basket, language)], rows))
    return [MessagePart(f"cards{number}", cards=cards, buttons=rows) for number, (cards, rows) in enumerate(messages)]


def _offer_messages(
    turn: Turn, language: str, in_shop: bool
) -> Iterator[tuple[list[discord.Embed], Sequence[ButtonRow]]]:
    items, names = turn.outcome.items, distinct_names(turn.outcome.items)
    for start in range(0, len(items), CARDS_A_MESSAGE):
        positions, rows = range(len(items))[start : start + CARDS_A_MESSAGE], []
        for position in positions:
            accept, reject = Button("accept", turn.id, position), Button("reject", turn.id, position)
            name = names[position] if len(items) > 1 else ""
            rows.append([(accept, accept.label(language, name, in_shop=in_shop)), (reject, reject.label(language))])
        if start + CARDS_A_MESSAGE >= len(items):
            more = Button("more", turn.id)
            rows.append([(more, more.label(language))])
        yield item_cards([(position + 1, public_item(items[position])) for position in positions], language), rows


def _file_parts(uploads: Sequence[Upload]) -> list[MessagePart]:
    batches: list[list[Upload]] = []
    for upload in uploads:
        grown = [*batches[-1], upload] if batches else []
        if 0 < len(grown) <= _FILES_A_MESSAGE and sum(len(content) for _, content in grown) <= MAX_UPLOAD_BYTES:
            batches[-1] = grown
        else:
            batches.append([upload])
    return [MessagePart(f"files{number}", uploads=batch) for number, batch in enumerate(batches)]
