"""A reply, laid out as the messages that Discord will show: text, a card for each item, and files."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from io import BytesIO
from urllib.parse import quote

import discord

from kibitz.contracts.stored.v1.catalog_pb2 import Item
from kibitz.contracts.stored.v1.turn_pb2 import ACTION_RECOMMEND
from kibitz.contracts.v1.turn_pb2 import TURN_STATUS_CANCELLED, TURN_STATUS_FAILED, Turn
from kibitz.gateway.discord import permissions
from kibitz.gateway.discord.outbound.buttons import Button, ButtonRow
from kibitz.gateway.discord.outbound.markdown import MESSAGE_LIMIT, length, split_messages, truncated
from kibitz.shared.agents.turns.notices import notices_for
from kibitz.shared.language import markdown

MAX_UPLOAD_BYTES = 10 * 2**20
MOST_TEXT_MESSAGES = 8
_FILES_A_MESSAGE = 10
_MOST_NOTICES = 5
_LONGEST_NOTICE = 300
_UNFINISHED = " …"

Upload = tuple[str, bytes]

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
    *full, last = split_messages(_heading(turn) + text)[:MOST_TEXT_MESSAGES] or [""]
    marked = last + ("\n" if last.endswith("`") else "") + _UNFINISHED
    return _text_parts([*full, marked if length(marked) <= MESSAGE_LIMIT else last])


def answer_parts(text: str, uploads: Sequence[Upload] = (), notices: Sequence[str] = ()) -> list[MessagePart]:
    """Text that needs too many messages is cut, and attached whole as a file."""
    messages = split_messages(text)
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
) -> list[MessagePart]:
    """For a turn that has ended. What a missing permission rules out is left out, and the reply says so."""
    outcome = turn.outcome
    if turn.status == TURN_STATUS_CANCELLED or not (outcome.text.strip() or uploads or outcome.items):
        return []
    cards = list(_card_parts(turn, language)) if outcome.action == ACTION_RECOMMEND else []
    notices = [markdown.plain(each, _LONGEST_NOTICE) for each in notices_for(outcome, owner=for_owner)]
    text = _heading(turn) + outcome.text
    has_files = uploads or len(split_messages(text)) > MOST_TEXT_MESSAGES
    wanted = {"read_message_history": True, "embed_links": cards, "attach_files": has_files}
    lacking = [name for name in missing if wanted.get(name)]
    notices[_MOST_NOTICES:] = [permissions.advice(lacking, channel_id)] if lacking else []
    parts = answer_parts(text, uploads, notices)
    if turn.status == TURN_STATUS_FAILED:
        retry = Button("retry", turn.id)
        parts[-1] = replace(parts[-1], buttons=[[(retry, retry.label(language))]])
    texts = [part for part in parts if part.text]
    files = [part for part in parts if part.uploads and "attach_files" not in missing]
    return [*texts, *([] if "embed_links" in missing else cards), *files]


def _heading(turn: Turn) -> str:
    """For a button press, which leaves no message of its own, a line that says who pressed what."""
    if not turn.options.HasField("gesture"):
        return ""
    who = "" if turn.room.owner else f"{markdown.plain(turn.message.name)} · "
    return f"-# {who}{markdown.plain(turn.message.text)}\n"


def _too_large(name: str) -> str:
    return f"{markdown.plain(name, 100)} is left out, for Discord takes {MAX_UPLOAD_BYTES // 2**20} MiB at most."


def _text_parts(messages: Sequence[str]) -> list[MessagePart]:
    return [MessagePart(f"text{number}", text.strip()) for number, text in enumerate(messages)]


def _card_parts(turn: Turn, language: str) -> Iterator[MessagePart]:
    items = list(enumerate(turn.outcome.items))
    for start in range(0, len(items), CARDS_A_MESSAGE):
        shown, rows = items[start : start + CARDS_A_MESSAGE], []
        for position, item in shown:
            accept, reject = Button("accept", turn.id, position), Button("reject", turn.id, position)
            name = item.name if len(items) > 1 else ""
            rows.append([(accept, accept.label(language, name)), (reject, reject.label(language))])
        if start + CARDS_A_MESSAGE >= len(items):
            more = Button("more", turn.id)
            rows.append([(more, more.label(language))])
        cards = _cards_of([(position + 1, item) for position, item in shown])
        yield MessagePart(f"cards{start // CARDS_A_MESSAGE}", cards=cards, buttons=rows)


def _file_parts(uploads: Sequence[Upload]) -> list[MessagePart]:
    batches: list[list[Upload]] = []
    for upload in uploads:
        grown = [*batches[-1], upload] if batches else []
        if 0 < len(grown) <= _FILES_A_MESSAGE and sum(len(content) for _, content in grown) <= MAX_UPLOAD_BYTES:
            batches[-1] = grown
        else:
            batches.append([upload])
    return [MessagePart(f"files{number}", uploads=batch) for number, batch in enumerate(batches)]


def _cards_of(numbered: Sequence[tuple[int, Item]]) -> list[discord.Embed]:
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
