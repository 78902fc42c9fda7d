"""The real discord.py client and every service, in this process, against simcord."""

import uuid
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from datetime import UTC, datetime

import discord
import simcord

from kibitz.cli.services import SERVICES, running
from kibitz.cli.sources import load_sources
from kibitz.contracts.stored.v1.events_pb2 import RoomUnsorted
from kibitz.contracts.v1.rooms_pb2 import ListMessagesRequest, ListRoomsRequest
from kibitz.contracts.v1.rooms_rpc import RoomClient
from kibitz.gateway.discord.bot import Bot
from kibitz.gateway.discord.connection import new_client, using_urls_of
from kibitz.gateway.discord.settings import DiscordSettings
from kibitz.gateway.publisher import Publisher
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.runtime import Host
from tests.support.waiting import until

# Should a request ever get past simcord, it stays on this machine.
_NOWHERE = DiscordSettings(api_url="http://127.0.0.1:1/api/v10", gateway_url="ws://127.0.0.1:1")


def answer_of(result):
    """The one message that a command or a press was answered with."""
    return result.followups[-1] if result.followups else result.response


class World:
    def __init__(self):
        self.env = self.host = self.runtime = self.model = self.agent_names = None
        self._bot = AsyncExitStack()

    def now(self):
        return (self.env.now() if self.env else datetime(2026, 1, 1, tzinfo=UTC)).timestamp()

    @classmethod
    @asynccontextmanager
    async def open(cls, settings, paths, model):
        world, sources = cls(), load_sources(paths)
        world.model, world.agent_names = model, [source.name for source in sources]
        async with (
            Host.open(settings, world.now) as world.host,
            running(world.host, SERVICES),
            Runtime("test", world.host) as world.runtime,
        ):
            publisher = Publisher(world.runtime)
            for source in sources:
                await publisher.prepare(await publisher.publish(source.bundle))
            with using_urls_of(_NOWHERE):
                async with simcord.run(new_client(_NOWHERE), settle_timeout=90) as world.env, world._bot:
                    yield world

    async def start(self, creators=(), reads_content=True, **settings):
        """Starts the bot, or restarts it, with those Discord settings."""
        await self.stop()
        chosen = DiscordSettings(**settings)
        listed = self.host.settings.model_copy(update={"creators": tuple(str(each.id) for each in creators)})
        runtime = await self._bot.enter_async_context(Runtime("discord", replace(self.host, settings=listed)))
        client = new_client(chosen, reads_content=reads_content)
        bot = await self._bot.enter_async_context(Bot(runtime, chosen, self.agent_names, client))
        # Where simcord looks for it, to give it its own transport.
        client.tree = bot.tree
        await self.env.restart_bot(client)
        with self.env.time_context():
            await bot.register_commands()

    async def stop(self):
        await self._bot.aclose()

    def server(self):
        return Server(self)

    @property
    def bot_id(self):
        return self.env.bot.user.id

    @property
    def bot(self):
        """A mention of it."""
        return f"<@{self.bot_id}>"

    async def send_files(self, user, text, *files):
        """In a direct message, for which simcord has no such verb."""
        backend = self.env.backend
        stored = [backend.cdn.store_attachment(backend.snowflake(), user.id, *file, None) for file in files]
        await user.send_dm(text, attachments=stored)

    def said_in(self, channel):
        """The bot's messages that everyone there can see."""
        return [each for each in channel.history() if each.author.id == self.bot_id and not each.flags.ephemeral]

    def texts_in(self, channel):
        return [each.content for each in self.said_in(channel)]

    async def stored_in(self, channel):
        """The texts on record, the bot's own too."""
        room_client, texts = self.runtime.client(RoomClient), []
        for room in (await room_client.list_rooms(ListRoomsRequest(names=[f"discord:{channel.id}"]))).rooms:
            await self.runtime.bus.publish(RoomUnsorted(room_id=room.id))

            async def sorted_page(room=room):
                page = await room_client.list_messages(ListMessagesRequest(room_id=room.id))
                return page.read_up_to >= room.last_number and page

            texts += [each.message.text for each in (await until(sorted_page)).messages]
        return texts


class Server:
    def __init__(self, world):
        self._env = world.env
        self.guild = world.env.create_guild()
        self.id = self.guild.id

    def channel(self, *, category=None, **denied_to_the_bot):
        overwrites = {self._env.bot.user: discord.PermissionOverwrite(**denied_to_the_bot)} if denied_to_the_bot else {}
        return self.guild.create_text_channel(uuid.uuid4().hex, overwrites=overwrites, category=category)

    async def post(self, forum, author, title, body="", attachments=()):
        """A person's forum post, for which simcord has no verb. Its first message has the thread's id."""
        backend = self._env.backend
        made = backend.create_thread(forum.id, title, author.id, broadcast=False)
        opening = backend.prepare_message(
            made.id, author.id, title, attachments=backend.store_attachments(made.id, attachments)
        )
        opening.id, opening.content = made.id, body
        backend.announce_thread_create(made)
        backend.commit_message(opening)
        await self._env.settle()
        return next(each for each in forum.threads if each.id == made.id)

    def member(self, name, *roles, bot=False):
        return self.guild.add_member(self._env.create_user(name, bot=bot), roles=roles)

    async def thread(self, channel, owner, *, on=None, private=False):
        kind = discord.ChannelType.private_thread if private else discord.ChannelType.public_thread
        made = self._env.backend.create_thread(channel.id, "thread", owner.id, type=kind.value, message_id=on and on.id)
        if private:
            self._env.backend.add_thread_member(made.id, self._env.bot.user.id)
        await self._env.settle()
        return next(each for each in channel.threads if each.id == made.id)
