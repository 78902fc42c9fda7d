"""Sets what a message replies to, so that it continues the right conversation."""

from contextlib import suppress

import discord

from kibitz.contracts.stored.v1.message_pb2 import Utterance
from kibitz.contracts.v1.rooms_pb2 import RecordRequest
from kibitz.contracts.v1.rooms_rpc import RoomClient
from kibitz.contracts.v1.state_pb2 import ListTurnsRequest, SubmitRequest, TurnRef
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.contracts.v1.turn_pb2 import TURN_STATUS_PENDING, TURN_STATUS_REPLIED, Room, Turn
from kibitz.gateway.discord.channels import DiscordChannel
from kibitz.gateway.discord.context import BotContext
from kibitz.gateway.discord.inbound.listener import Listener
from kibitz.gateway.discord.inbound.messages import attachments_of, opening_of, quoted_in, utterance_from
from kibitz.shared.platform.errors import NotFoundError

_TURNS_SEARCHED = 20
_AGENT_KEPT_SECONDS = 3 * 3600


class References:
    def __init__(self, context: BotContext, listener: Listener) -> None:
        self._context = context
        self._state = context.runtime.client(StateClient)
        self._listener = listener

    async def reply_to(self, message: discord.Message) -> str:
        """The stored id of the message that it replies to. For a reply of the bot's, that is its turn's id."""
        quoted = quoted_in(message)
        if quoted is None:
            return ""
        return (await self._context.store.stored_ids_of([quoted.id])).get(quoted.id, str(quoted.id))

    async def link(
        self, request: SubmitRequest, message: discord.Message, channel: DiscordChannel
    ) -> discord.Message | None:
        """Sets `reply_to` or `parent_id`. Stores and returns the message that it asks about, if that may be read."""
        quoted = quoted_in(message)
        if quoted and self._context.is_me(quoted.author):
            if channel.is_direct:
                await self._branch(request)
            return None
        if not quoted and not channel.is_direct:
            turns = await self._newest(request.room, _TURNS_SEARCHED)
            request.message.reply_to = _continued(turns, request, channel)
            is_unanswered = not any(each.status == TURN_STATUS_PENDING or _has_reply(each) for each in turns)
            if channel.is_thread and is_unanswered and not await self._open_with_question(request, channel):
                quoted = await opening_of(message.channel)
        if quoted is None or quoted.id == message.id or not await self._may_read(quoted, message):
            return None
        if channel.is_direct:
            return quoted
        said = utterance_from(quoted, self._context.bot_id)
        # An unprompted message is judged by its own words: "thanks" in an old thread does not ask its question again.
        if not (said.text and await self._record(request, said)) or request.options.help_channel:
            return None
        request.options.quoted_id = said.id
        return quoted

    async def _open_with_question(self, request: SubmitRequest, thread: DiscordChannel) -> bool:
        """Whether the thread was opened on a reply of the bot's. If so, that reply's question is stored in it."""
        turn_id = await self._context.store.turn_of(thread.id)
        if turn_id is None:
            return False
        with suppress(NotFoundError):
            asked = (await self._state.get_turn(TurnRef(id=turn_id))).message
            if asked.text and asked.user == request.message.user:
                asked.ClearField("reply_to")
                await self._record(request, asked)
        return True

    async def _record(self, request: SubmitRequest, answered: Utterance) -> bool:
        """False if its author has had it forgotten."""
        rooms = self._context.runtime.client(RoomClient)
        [stored] = (await rooms.record(RecordRequest(room=request.room, messages=[answered]))).messages
        if stored.message.text:
            request.message.reply_to = answered.id
        return bool(stored.message.text)

    async def link_command(self, request: SubmitRequest, channel: DiscordChannel) -> None:
        """A command applies to its sender's own conversation or, in a thread, to the thread's."""
        turns = await self._newest(request.room, _TURNS_SEARCHED)
        about = turns if channel.is_thread else [turn for turn in turns if turn.message.user == request.message.user]
        request.message.reply_to = _last_message_of(about[-1]) if about else ""

    async def _newest(self, room: Room, limit: int) -> list[Turn]:
        return [each.turn for each in (await self._state.list_turns(ListTurnsRequest(room=room, limit=limit))).turns]

    async def _branch(self, request: SubmitRequest) -> None:
        """A reply to an older answer takes the conversation up from there."""
        with suppress(NotFoundError):
            answered = await self._state.get_turn(TurnRef(id=request.message.reply_to))
            is_newest = [turn.id for turn in await self._newest(request.room, 1)] == [answered.id]
            if answered.status == TURN_STATUS_REPLIED and answered.room == request.room and not is_newest:
                request.parent_id = answered.id

    async def _may_read(self, quoted: discord.Message, message: discord.Message) -> bool:
        author = quoted.author
        if author == message.author:
            return True
        is_blocked = author.id in self._context.settings.blocked
        return not (self._context.is_me(author) or is_blocked) and await self._listener.has_consent(author)


async def file_names_of(message: discord.Message) -> list[str] | None:
    """Of its own files and those of the message that it quotes. None if Discord does not give that message."""
    quoted = quoted_in(message)
    if message.type is discord.MessageType.reply and quoted is None:
        return None
    pointed_at = quoted or await opening_of(message.channel)
    return [each.filename for each in (*attachments_of(message), *(attachments_of(pointed_at) if pointed_at else ()))]


def _has_reply(turn: Turn) -> bool:
    return turn.status == TURN_STATUS_REPLIED and bool(turn.outcome.text)


def _last_message_of(turn: Turn) -> str:
    return turn.id if _has_reply(turn) else turn.message.id


def _continued(turns: list[Turn], request: SubmitRequest, channel: DiscordChannel) -> str:
    """The turn that it continues: a thread's newest or, elsewhere, the sender's own if they were handed over."""
    if channel.is_thread and turns:
        return _last_message_of(turns[-1])
    for turn in [turn for turn in turns if turn.message.user == request.message.user][-1:]:
        if turn.outcome.state.delegate and request.message.sent_at - turn.message.sent_at < _AGENT_KEPT_SECONDS:
            return turn.id
    return ""
