"""One message of Discord's: it is answered, obeyed, stored, refused or passed over, and only once."""

import logging
from contextlib import suppress
from functools import partial

import discord
import sqlalchemy as sa

from kibitz.contracts.v1.archive_pb2 import RecordRequest
from kibitz.contracts.v1.archive_rpc import ArchiveClient
from kibitz.contracts.v1.state_pb2 import SubmitRequest
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.contracts.v1.turn_pb2 import TURN_STATUS_CANCELLED, Turn
from kibitz.gateway.commands import debugging
from kibitz.gateway.commands.registry import command_in
from kibitz.gateway.discord import cursors, permissions
from kibitz.gateway.discord.access import Access
from kibitz.gateway.discord.attention import Attention, Stance
from kibitz.gateway.discord.commands import Commands
from kibitz.gateway.discord.faults import explained, may_pass
from kibitz.gateway.discord.linking import Linking
from kibitz.gateway.discord.listening import Listening
from kibitz.gateway.discord.members import Members
from kibitz.gateway.discord.places import Place, Setup
from kibitz.gateway.discord.reading import attach, attachments_of, request_from, utterance_from
from kibitz.gateway.discord.recent import Recent
from kibitz.gateway.discord.replies import Replies
from kibitz.gateway.discord.telling import Teller
from kibitz.gateway.refusals import discarding_files_if_refused
from kibitz.gateway.revisions import forget_messages
from kibitz.gateway.turns.following import Turns
from kibitz.shared.platform.errors import InvalidInputError, KibitzError

log = logging.getLogger(__name__)

_SAID = (discord.MessageType.default, discord.MessageType.reply)


class Intake:
    def __init__(
        self,
        setup: Setup,
        access: Access,
        members: Members,
        attention: Attention,
        listening: Listening,
        linking: Linking,
        commands: Commands,
        replies: Replies,
        teller: Teller,
    ) -> None:
        self._setup = setup
        self._runtime = setup.runtime
        self._access = access
        self._members = members
        self._attention = attention
        self._listening = listening
        self._linking = linking
        self._commands = commands
        self._replies = replies
        self._teller = teller
        self._taken: Recent[int, None] = Recent()

    async def take(self, message: discord.Message) -> None:
        """A channel's messages must come one at a time. After an error, it is safe to call again."""
        if message.id in self._taken or message.type not in _SAID or message.flags.ephemeral:
            return
        stance = Stance.OTHER
        if not self._setup.is_me(message.author):
            place = await self._place_of(message)
            stance = await self._attention.judge(message, place)
            try:
                await self._handle(message, place, stance)
            except KibitzError as error:
                if may_pass(error):
                    raise
                await self._refuse(message, place, stance, error)
        self._attention.note(message, stance)
        self._taken[message.id] = None

    async def _place_of(self, message: discord.Message) -> Place:
        channel = message.channel
        if isinstance(channel, discord.PartialMessageable) and channel.guild_id:
            # What is set for a channel holds for its threads, so the parent must be known.
            fetched = await self._setup.client.fetch_channel(channel.id)
            message.channel = fetched if isinstance(fetched, discord.Thread | discord.TextChannel) else channel
        return Place.of(message.channel)

    async def _handle(self, message: discord.Message, place: Place, stance: Stance) -> None:
        is_heard = stance is not Stance.ADDRESSED and not message.author.bot and await self._listening.hears(message)
        if not is_heard and stance not in (Stance.ADDRESSED, Stance.FOLLOW_UP):
            return
        if message.guild and isinstance(message.author, discord.User) and not message.webhook_id:
            message.author = await self._members.as_member(message.guild, message.author)
        request = request_from(
            await self._setup.room(place, message.author), utterance_from(message, self._setup.bot_id), message.author
        )
        if stance is Stance.ADDRESSED:
            await self._addressed(message, place, request)
        elif request.message.text and not await self._access.refusal(message.author, place):
            request.message.reply_to = await self._linking.reply_to(message)
            await self._unaddressed(message, place, request, stance, is_heard)

    async def _addressed(self, message: discord.Message, place: Place, request: SubmitRequest) -> None:
        command = None if message.author.bot else command_in(request.message.text)
        if refusal := await self._commands.refusal(command, message.author, place):
            # In a channel, a refusal would be a way to make the bot speak where it should not.
            if place.is_direct and self._teller.is_news(message.author.id, str(refusal)):
                raise refusal
            await self._advance(message, place)
        elif self._access.is_too_fast(message.author, message.id, message.created_at):
            if self._teller.is_news(message.author.id, f"too fast at {message.created_at:%F %R}"):
                raise self._access.too_fast()
            await self._advance(message, place)
        elif command:
            # First, for a command such as /restart must not be met again when catching up.
            await self._advance(message, place)
            await self._commands.typed(command, request, message, place)
        elif missing := permissions.missing_in(message.channel) & permissions.TO_SPEAK:
            await self._teller.cannot_speak(message.author.id, permissions.advice(missing, place.id))
            await self._advance(message, place)
        elif request.message.text:
            request.message.reply_to = await self._linking.reply_to(message)
            pointed_at = await self._linking.link(request, message, place)
            await self._submit(message, place, request, [*attachments_of(message), *pointed_at])
        elif not self._setup.client.intents.message_content:
            raise InvalidInputError(f"I cannot read that. Mention me in it. {permissions.NO_CONTENT_INTENT}")

    async def _unaddressed(
        self, message: discord.Message, place: Place, request: SubmitRequest, stance: Stance, is_heard: bool
    ) -> None:
        if stance is not Stance.OTHER and not self._access.is_too_fast(message.author, message.id, message.created_at):
            request.only_if_for_bot = True
            files = attachments_of(message) if stance is Stance.FOLLOW_UP else []
            await self._submit(message, place, request, files, kept_anyway=is_heard)
        elif is_heard:
            await self._record(message, place, request)

    async def _submit(
        self,
        message: discord.Message,
        place: Place,
        request: SubmitRequest,
        files: list[discord.Attachment],
        *,
        kept_anyway: bool = True,
    ) -> None:
        debugs = self._setup.is_creator(message.author) and debugging.take_flag(request)

        async def afterwards(turn: Turn) -> None:
            if turn.status == TURN_STATUS_CANCELLED and not kept_anyway:
                await forget_messages(self._runtime, turn.room, [turn.message.id])
            elif debugs:
                await self._teller.privately(message, await debugging.report(self._runtime, turn))

        request.confirms_delivery = True
        async with discarding_files_if_refused(self._runtime, request.message.user, request.options.attachments):
            await attach(self._runtime.client(StateClient), request, files)
            turn = await self._replies.begin(
                Turns(self._runtime).follow(request),
                certain=not request.only_if_for_bot,
                afterwards=afterwards if debugs or not kept_anyway else None,
            )
        await self._advance(message, place, turn.room_id)

    async def _record(self, message: discord.Message, place: Place, request: SubmitRequest) -> None:
        await self._runtime.client(ArchiveClient).record(RecordRequest(room=request.room, messages=[request.message]))
        await self._advance(message, place)

    async def _refuse(self, message: discord.Message, place: Place, stance: Stance, error: KibitzError) -> None:
        log.info("Message %d was refused: %s", message.id, error.code)
        if stance in (Stance.ADDRESSED, Stance.FOLLOW_UP):
            await self._teller.reply(message, explained(error))
        await self._advance(message, place)

    async def _advance(self, message: discord.Message, place: Place, room_id: int | None = None) -> None:
        if place.is_direct:
            advance = partial(cursors.advance_direct_chat, room_id=room_id)
        else:
            advance = partial(cursors.advance_channel, parent_id=place.parent_id)
        with suppress(sa.exc.IntegrityError):  # The person has just been erased.
            await self._runtime.database.transact(lambda db: advance(db, place.id, message.id))
