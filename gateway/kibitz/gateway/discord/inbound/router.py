"""Decides, once for each message, whether it is answered, run as a command, stored, refused or ignored."""

import logging
from contextlib import suppress
from functools import partial

import discord
import sqlalchemy as sa
from cachetools import LRUCache

from kibitz.contracts.v1.rooms_pb2 import RecordRequest
from kibitz.contracts.v1.rooms_rpc import RoomClient
from kibitz.contracts.v1.state_pb2 import SubmitRequest
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.contracts.v1.turn_pb2 import TURN_STATUS_CANCELLED, Turn
from kibitz.gateway.commands import debug
from kibitz.gateway.commands.registry import command_in
from kibitz.gateway.discord import permissions
from kibitz.gateway.discord.channels import DiscordChannel, kibitz_name
from kibitz.gateway.discord.context import CACHE_SIZE, BotContext
from kibitz.gateway.discord.errors import error_text, is_transient
from kibitz.gateway.discord.inbound.access import AccessPolicy
from kibitz.gateway.discord.inbound.addressee import AddresseeDetector, Addressing
from kibitz.gateway.discord.inbound.commands import CommandHandler
from kibitz.gateway.discord.inbound.help_questions import HelpQuestions, thread_for
from kibitz.gateway.discord.inbound.listener import Listener
from kibitz.gateway.discord.inbound.messages import (
    SAID,
    attach,
    attachments_of,
    submit_request,
    utterance_from,
    within_limit,
)
from kibitz.gateway.discord.inbound.references import References
from kibitz.gateway.discord.inbound.staff_answers import StaffAnswers
from kibitz.gateway.discord.outbound.replies import ReplyDelivery
from kibitz.gateway.discord.outbound.responder import Responder
from kibitz.gateway.discord.storage import cursors
from kibitz.gateway.message_edits import forget_messages
from kibitz.gateway.turns.client import TurnClient, discarding_files_if_refused
from kibitz.shared.platform.errors import InvalidInputError, KibitzError

log = logging.getLogger(__name__)


class MessageRouter:
    def __init__(
        self,
        context: BotContext,
        access: AccessPolicy,
        addressee: AddresseeDetector,
        help_questions: HelpQuestions,
        staff_answers: StaffAnswers,
        listener: Listener,
        references: References,
        commands: CommandHandler,
        replies: ReplyDelivery,
        responder: Responder,
    ) -> None:
        self._context = context
        self._runtime = context.runtime
        self._access = access
        self._addressee = addressee
        self._help_questions = help_questions
        self._staff_answers = staff_answers
        self._listener = listener
        self._references = references
        self._commands = commands
        self._replies = replies
        self._responder = responder
        self._routed: LRUCache[int, None] = LRUCache(CACHE_SIZE)

    async def route(self, message: discord.Message) -> None:
        """Call it for one message of a channel at a time. After an error, it is safe to call again."""
        if message.id in self._routed or message.type not in SAID or message.flags.ephemeral:
            return
        addressing = Addressing.OTHER
        if not self._context.is_me(message.author):
            channel = await self._channel_of(message)
            addressing = await self._help_questions.classify(message, await self._addressee.classify(message, channel))
            if await self._staff_answers.note(message, channel):
                addressing = Addressing.OTHER
            try:
                await self._handle(message, channel, addressing)
            except KibitzError as error:
                if is_transient(error):
                    raise
                log.info("Message %d was refused: %s", message.id, error.code)
                if addressing in (Addressing.ADDRESSED, Addressing.FOLLOW_UP):
                    await self._responder.reply(message, error_text(error))
                await self._mark_read(message, channel)
        self._addressee.update(message, addressing)
        self._routed[message.id] = None

    async def _channel_of(self, message: discord.Message) -> DiscordChannel:
        if isinstance(message.channel, discord.PartialMessageable) and message.channel.guild_id:
            # What is set for a channel holds for its threads, so the parent must be known.
            fetched = await self._context.client.fetch_channel(message.channel.id)
            if isinstance(fetched, discord.Thread | discord.TextChannel):
                message.channel = fetched
        return DiscordChannel.of(message.channel)

    async def _handle(self, message: discord.Message, channel: DiscordChannel, addressing: Addressing) -> None:
        is_heard = (
            addressing is not Addressing.ADDRESSED and not message.author.bot and await self._listener.hears(message)
        )
        if not is_heard and addressing in (Addressing.NEAR, Addressing.OTHER):
            return
        if message.guild and isinstance(message.author, discord.User) and not message.webhook_id:
            message.author = await self._access.as_member(message.guild, message.author)
        said = utterance_from(message, self._context.bot_id)
        request = await submit_request(self._context, channel, said, message.author)
        if addressing is Addressing.ADDRESSED:
            await self._addressed(message, channel, request)
        elif request.message.text and not await self._access.refusal(message.author, channel):
            request.message.reply_to = await self._references.reply_to(message)
            if addressing is Addressing.HELP_QUESTION:
                await self._help_question(message, channel)
                addressing = Addressing.OTHER
            await self._unaddressed(message, channel, request, addressing, is_heard)

    async def _addressed(self, message: discord.Message, channel: DiscordChannel, request: SubmitRequest) -> None:
        command = None if message.author.bot else command_in(request.message.text)
        direct_command = command.name if command and channel.is_direct else ""
        if refusal := await self._access.refusal(message.author, channel, direct_command):
            # In a channel, a refusal would be a way to make the bot speak where it should not.
            if channel.is_direct and self._responder.is_first_time(message.author.id, str(refusal)):
                raise refusal
            await self._mark_read(message, channel)
        elif self._access.is_too_fast(message.author, message):
            if self._responder.is_first_time(message.author.id, f"too fast at {message.created_at:%F %R}"):
                raise self._access.rate_limit_error()
            await self._mark_read(message, channel)
        elif command:
            # Before it runs, so that catching up does not repeat a command such as /restart.
            await self._mark_read(message, channel)
            await self._commands.run_typed(command, request, message, channel)
        elif missing := permissions.missing_to_speak(message.channel):
            await self._responder.cannot_speak(message.author.id, permissions.advice(missing, channel.id))
            await self._mark_read(message, channel)
        elif request.message.text:
            request.message.reply_to = await self._references.reply_to(message)
            quoted = await self._references.link(request, message, channel)
            await self._submit(message, channel, request, attachments_of(message), quoted)
        elif not self._context.client.intents.message_content:
            raise InvalidInputError(f"I cannot read that. Mention me in it. {permissions.NO_CONTENT_INTENT}")

    async def _help_question(self, message: discord.Message, channel: DiscordChannel) -> None:
        """It is stored in its thread's room, so that the follow-ups there find it and its answer."""
        if self._access.is_too_fast(message.author, message) or not await self._listener.has_consent(message.author):
            return
        thread, said = thread_for(message, channel), utterance_from(message, self._context.bot_id)
        request = await submit_request(self._context, thread, said, message.author)
        request.options.help_channel = kibitz_name(thread.parent_id)
        if message.id != thread.id:
            request.message.reply_to = await self._references.reply_to(message)
            await self._references.link(request, message, thread)
        await self._submit(message, thread, request, within_limit(attachments_of(message)))
        if thread != channel:
            await self._mark_read(message, channel)

    async def _unaddressed(
        self,
        message: discord.Message,
        channel: DiscordChannel,
        request: SubmitRequest,
        addressing: Addressing,
        is_heard: bool,
    ) -> None:
        if addressing is not Addressing.OTHER and not self._access.is_too_fast(message.author, message):
            request.only_if_for_bot = True
            files = attachments_of(message) if addressing is Addressing.FOLLOW_UP else []
            await self._submit(message, channel, request, files, keep_if_ignored=is_heard)
        elif is_heard:
            await self._runtime.client(RoomClient).record(RecordRequest(room=request.room, messages=[request.message]))
            await self._mark_read(message, channel)

    async def _submit(
        self,
        message: discord.Message,
        channel: DiscordChannel,
        request: SubmitRequest,
        files: list[discord.Attachment],
        quoted: discord.Message | None = None,
        *,
        keep_if_ignored: bool = True,
    ) -> None:
        debugs = self._context.is_creator(message.author) and debug.take_flag(request)

        async def on_ended(turn: Turn) -> None:
            if turn.status == TURN_STATUS_CANCELLED and not keep_if_ignored:
                await forget_messages(self._runtime, turn.room, [turn.message.id])
            elif debugs:
                await self._responder.privately(message, await debug.report(self._runtime, turn))

        request.confirms_delivery = True
        async with discarding_files_if_refused(self._runtime, request.message.user, request.options.attachments):
            state = self._runtime.client(StateClient)
            await attach(state, request, files)
            if quoted:
                owner = kibitz_name(quoted.author.id) if request.options.quoted_id else ""
                await attach(state, request, within_limit(attachments_of(quoted)), owner)
            turn = await self._replies.begin(
                TurnClient(self._runtime).follow(request),
                is_addressed=not request.only_if_for_bot,
                on_ended=on_ended if debugs or not keep_if_ignored else None,
            )
        await self._mark_read(message, channel, turn.room_id)

    async def _mark_read(self, message: discord.Message, channel: DiscordChannel, room_id: int | None = None) -> None:
        if channel.is_direct:
            advance = partial(cursors.advance_direct_chat, room_id=room_id)
        else:
            advance = partial(cursors.advance_channel, parent_id=channel.parent_id)
        with suppress(sa.exc.IntegrityError):  # The person has just been erased.
            await self._runtime.database.transact(lambda db: advance(db, channel.id, message.id))
