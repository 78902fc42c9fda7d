"""One discord.py client, with its events wired to the gateway's parts."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import AsyncExitStack
from functools import partial
from typing import Self

import discord

from kibitz.contracts.stored.v1.events_pb2 import TurnCompleted
from kibitz.gateway.discord.context import BotContext
from kibitz.gateway.discord.errors import EXPECTED_ERRORS, Job, with_retries
from kibitz.gateway.discord.inbound.access import AccessPolicy
from kibitz.gateway.discord.inbound.addressee import AddresseeDetector
from kibitz.gateway.discord.inbound.button_presses import ButtonHandler
from kibitz.gateway.discord.inbound.commands import CommandHandler
from kibitz.gateway.discord.inbound.help_questions import HelpQuestions
from kibitz.gateway.discord.inbound.inbox import Inbox, SerialQueues
from kibitz.gateway.discord.inbound.lesson_reader import LessonReader
from kibitz.gateway.discord.inbound.lesson_updates import LessonUpdater
from kibitz.gateway.discord.inbound.listener import Listener
from kibitz.gateway.discord.inbound.ratings import Ratings
from kibitz.gateway.discord.inbound.references import References
from kibitz.gateway.discord.inbound.revisions import Revisions
from kibitz.gateway.discord.inbound.router import MessageRouter
from kibitz.gateway.discord.inbound.solved_threads import SolvedThreads
from kibitz.gateway.discord.inbound.staff_answers import StaffAnswers
from kibitz.gateway.discord.outbound.help_threads import HelpThreads
from kibitz.gateway.discord.outbound.pushing import push_forever
from kibitz.gateway.discord.outbound.replies import ReplyDelivery
from kibitz.gateway.discord.outbound.responder import Responder
from kibitz.gateway.discord.outbound.staff_channel import StaffChannel
from kibitz.gateway.discord.outbound.staff_replies import StaffReplies
from kibitz.gateway.discord.settings import DiscordSettings
from kibitz.gateway.discord.staff import Staff
from kibitz.gateway.discord.storage.deliveries import DeliveryStore
from kibitz.shared.agents.outbox import REPLY, STAFF_CHANNEL
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.errors import UnavailableError
from kibitz.shared.platform.tasks import DRAIN_SECONDS, Tasks, repeat

log = logging.getLogger(__name__)

_CLEAN_UP_SECONDS = 600
_SAVE_SECONDS = 10
_EVENTS_AT_ONCE = 16
_INBOX_DRAIN_SECONDS = 3


class Bot:
    """On exit, the replies under way finish. Messages that come meanwhile are read at the next start."""

    def __init__(
        self, runtime: Runtime, settings: DiscordSettings, agent_names: Sequence[str], client: discord.Client
    ) -> None:
        self._context = context = BotContext(runtime, settings, agent_names, client, DeliveryStore(runtime))
        self._inbox_tasks, self._tasks = Tasks(_INBOX_DRAIN_SECONDS), Tasks(DRAIN_SECONDS)
        self._resources = AsyncExitStack()
        self._is_open = False
        self._ready = asyncio.Event()

        responder, access, addressee = Responder(context), AccessPolicy(context), AddresseeDetector(context)
        self._listener = Listener(context, responder)
        references = References(context, self._listener)
        lesson_reader = LessonReader(context, access)
        self._lessons = LessonUpdater(context, access, lesson_reader)
        self._solved = SolvedThreads(context, lesson_reader, self._lessons)
        commands = CommandHandler(context, access, references, lesson_reader, responder, self._tasks)
        self.tree = commands.tree
        staff = Staff(context, access)
        self._help = HelpQuestions(context, staff, responder)
        self._replies = ReplyDelivery(context, responder, HelpThreads(context, staff), self._tasks)
        self._buttons = ButtonHandler(context, access, self._replies)
        self._ratings = Ratings(context, access)
        answers = StaffAnswers(context, staff)
        self._senders = {REPLY: StaffReplies(context, answers).send, STAFF_CHANNEL: StaffChannel(context).send}
        router = MessageRouter(
            context,
            access,
            addressee,
            self._help,
            answers,
            self._listener,
            references,
            commands,
            self._replies,
            responder,
        )
        self._inbox = Inbox(context, router.route, self._inbox_tasks)
        self._revisions = Revisions(context, self._lessons)
        self._revision_queues: SerialQueues[int] = SerialQueues(self._tasks)

    async def __aenter__(self) -> Self:
        enter, runtime = self._resources.enter_async_context, self._context.runtime
        await enter(self._tasks)
        await enter(runtime.bus.consume(TurnCompleted, self._replies.on_completed, _EVENTS_AT_ONCE))
        await enter(self._inbox_tasks)
        self._background = await enter(Tasks())
        self._background.spawn(repeat(_SAVE_SECONDS, self._inbox.save, UnavailableError))
        self._background.spawn(repeat(_CLEAN_UP_SECONDS, self._context.store.drop_old_claims, UnavailableError))
        for route, send in self._senders.items():
            self._background.spawn(push_forever(self._context, route, send, self._ready))
        for name in dir(self):
            if name.startswith("on_"):
                setattr(self._context.client, name, getattr(self, name))
                # discord.py's timer for `ready` outlives the client, and fails if a closed one has a handler.
                self._resources.callback(delattr, self._context.client, name)
        self._is_open = True
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.drain()

    async def drain(self) -> None:
        self._is_open = False
        if self._tasks:
            log.info("Finishing the replies that are under way")
        await self._resources.aclose()

    def _in_background(self, job: Job) -> None:
        if self._is_open:
            self._background.spawn(with_retries(job))

    async def on_connect(self) -> None:
        """A new session, to which Discord replays nothing."""
        if self._context.settings.shards == 1:
            await self.on_shard_connect(0)

    async def on_shard_connect(self, shard_id: int) -> None:
        self._inbox.mark_behind(lambda server_id: (server_id >> 22) % self._context.settings.shards == shard_id)
        if shard_id == 0:
            self._in_background(self._catch_up_on_direct_chats)

    async def _catch_up_on_direct_chats(self) -> None:
        await self._revisions.compare_messages(await self._inbox.catch_up_on_direct_chats())
        await with_retries(partial(self._lessons.catch_up, None))

    async def _catch_up_on(self, server: discord.Guild) -> None:
        if channels := await self._inbox.catch_up_on_server(server):
            await with_retries(partial(self._revisions.compare_messages, channels))
            await with_retries(partial(self._revisions.compare_channels, server))
            await self._solved.catch_up(server)
            await with_retries(partial(self._lessons.catch_up, server))

    async def register_commands(self) -> None:
        """Call it after logging in. Slash commands belong to the application, so one process registers them."""
        if self._context.settings.has_first_shard:
            try:
                await self.tree.sync()
            except EXPECTED_ERRORS as error:
                log.error("Discord did not take the slash commands. Typed ones work. %s", error)

    async def on_ready(self) -> None:
        """discord.py does not announce a server that arrives just as it stops waiting for them."""
        for server in self._context.client.guilds:
            if not server.unavailable:
                await self.on_guild_available(server)
        self._ready.set()
        self._help.check_setup()

    async def on_guild_available(self, server: discord.Guild) -> None:
        self._in_background(partial(self._catch_up_on, server))
        self._in_background(partial(self._listener.announce_in, server))

    async def on_guild_join(self, server: discord.Guild) -> None:
        await self.on_guild_available(server)
        self._help.check_setup()

    async def on_guild_unavailable(self, server: discord.Guild) -> None:
        self._inbox.mark_behind(server.id.__eq__)

    on_guild_remove = on_guild_unavailable

    async def on_message(self, message: discord.Message) -> None:
        if self._is_open:
            self._inbox.receive(message)

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        if self._is_open and interaction.type is discord.InteractionType.component:
            self._tasks.spawn(self._buttons.handle(interaction))

    async def on_raw_reaction_add(self, event: discord.RawReactionActionEvent) -> None:
        if self._is_open and self._ratings.may_count(event):
            self._revision_queues.add(event.user_id, partial(self._ratings.changed, event))

    on_raw_reaction_remove = on_raw_reaction_add

    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        # A link's preview arrives as an edit too, and a bot may edit every second.
        author = event.message.author
        if event.message.edited_at and (not author.bot or author.id in self._context.settings.allowed_bots):
            self._revise(
                event.guild_id, event.channel_id, event.message_id, partial(self._revisions.edited, event.message)
            )

    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        forget = partial(self._revisions.deleted, event.channel_id, [event.message_id])
        self._revise(event.guild_id, event.channel_id, event.message_id, forget)

    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        forget = partial(self._revisions.deleted, event.channel_id, event.message_ids)
        self._revise(event.guild_id, event.channel_id, event.channel_id, forget)

    async def on_raw_thread_delete(self, event: discord.RawThreadDeleteEvent) -> None:
        forget = partial(self._revisions.channel_deleted, event.thread_id)
        self._revise(event.guild_id, event.thread_id, event.thread_id, forget)

    async def on_guild_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        self._revise(channel.guild.id, channel.id, channel.id, partial(self._revisions.channel_deleted, channel.id))

    async def on_thread_update(self, before: discord.Thread, thread: discord.Thread) -> None:
        if (before is thread or before.name != thread.name) and isinstance(thread.parent, discord.ForumChannel):
            self._revise(thread.guild.id, thread.id, thread.id, partial(self._revisions.retitled, thread))
        is_just_tagged = self._solved.tag_on(before) is None
        self._revise(
            thread.guild.id, thread.id, thread.id, partial(self._solved.changed, thread, is_just_tagged=is_just_tagged)
        )

    async def on_thread_join(self, thread: discord.Thread) -> None:
        """discord.py's name, too, for a change to a thread that it had not cached, such as an archived one."""
        await self.on_thread_update(thread, thread)

    async def on_guild_channel_update(self, _: object, channel: discord.abc.GuildChannel) -> None:
        if isinstance(channel, discord.ForumChannel):
            self._in_background(partial(self._solved.compare_forum, channel))

    async def on_guild_role_update(self, _: object, role: discord.Role) -> None:
        if role.is_default():
            self._in_background(partial(self._solved.catch_up, role.guild))

    def _revise(self, server_id: int | None, channel_id: int, subject_id: int, job: Job) -> None:
        """Waits until the message is stored, then runs in its own queue, so an outage of memory delays no reply."""

        async def hand_over() -> None:
            self._revision_queues.add(subject_id, job)

        if self._is_open:
            self._inbox.add(server_id, channel_id, hand_over)
