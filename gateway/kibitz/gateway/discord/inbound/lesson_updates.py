"""Applies Discord's edits and deletions to the lessons that were learned from those messages."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import partial

import discord

from kibitz.contracts.stored.v1.lesson_pb2 import LessonPart
from kibitz.contracts.v1.lessons_pb2 import Lesson, ListLessonsRequest
from kibitz.gateway.commands.learn import typed_text
from kibitz.gateway.discord.channels import Person, discord_id_of, kibitz_name
from kibitz.gateway.discord.context import BotContext
from kibitz.gateway.discord.errors import with_retries
from kibitz.gateway.discord.inbound.access import AccessPolicy
from kibitz.gateway.discord.inbound.lesson_reader import MAX_THREAD_MESSAGES, LessonReader
from kibitz.gateway.discord.inbound.lesson_text import edited_at, said_in, without_names
from kibitz.gateway.discord.inbound.messages import attachments_of
from kibitz.gateway.discord.permissions import may_read_history
from kibitz.gateway.lessons import find_lessons, note_erased_lessons, note_lessons, put_lesson
from kibitz.shared.agents.lessons import MESSAGE, TYPED
from kibitz.shared.language.markdown import one_line
from kibitz.shared.language.text import words


class LessonUpdater:
    """After an error, each method is safe to call again."""

    def __init__(self, context: BotContext, access: AccessPolicy, reader: LessonReader) -> None:
        self.lock = asyncio.Lock()
        """Held from reading Discord to storing what was read, so that a deletion meanwhile comes after."""
        self._context = context
        self._access = access
        self._reader = reader

    async def edited(self, message: discord.Message) -> None:
        async with self.lock:
            for lesson in await self._find(message.channel.id, [message.id]):
                await self._revise(lesson, {message.id: message})

    async def deleted(self, channel_id: int, message_ids: Collection[int]) -> None:
        async with self.lock:
            for lesson in await self._find(channel_id, message_ids):
                await self._revise(lesson, dict.fromkeys(message_ids))
        await note_erased_lessons(self._context.runtime)  # Blanking a stored message has taken it from its lesson.

    async def channel_deleted(self, channel_id: int) -> None:
        async with self.lock:
            for lesson in await self._find(channel_id):
                await self._keep(lesson, [])

    async def retitle(self, lesson: Lesson, thread: discord.Thread) -> None:
        """The caller holds the lock."""
        parts = list(lesson.parts)
        if not parts or parts[0].kind != LessonPart.KIND_TITLE or parts[0].text == thread.name:
            return
        title = without_names(thread.name, await self._people_in(lesson, thread.guild))
        renamers = [
            await self._access.as_member(thread.guild, each.author)
            async for each in thread.history(limit=MAX_THREAD_MESSAGES)
            if each.type is discord.MessageType.channel_name_change and each.content == thread.name
        ]
        is_trusted = bool(renamers) and self._reader.is_trusted(renamers[0], thread)
        await self._keep(lesson, [*_edited(parts[0], title, is_trusted), *parts[1:]])

    async def catch_up(self, server: discord.Guild | None) -> None:
        """Finds what was changed while the bot was away, however old the message. With no server, in direct chats."""
        found = await find_lessons(self._context.runtime, ListLessonsRequest(without_parts=True))
        own = [each for each in found if each.name and (f"/{server.id}/" in each.link if server else each.room.owner)]
        for agent in {each.agent for each in own}:  # A process may have ended between storing a lesson and this.
            await note_lessons(self._context.runtime, agent)
        # Discord bans an address that is refused too often.
        hidden = {kibitz_name(each.id) for each in (server.channels if server else ()) if not may_read_history(each)}
        own = [each for each in own if hidden.isdisjoint([each.room.name, each.parent])]
        for channel_id in dict.fromkeys(filter(None, (discord_id_of(each.room.name) for each in reversed(own)))):
            await with_retries(partial(self._compare, channel_id))

    async def _compare(self, channel_id: int) -> None:
        try:
            channel = await self._context.client.fetch_channel(channel_id)
        except discord.NotFound:
            await self.channel_deleted(channel_id)
            return
        if not isinstance(channel, discord.abc.Messageable) or not may_read_history(channel):
            return
        async with self.lock:
            for lesson in await self._find(channel_id):
                if lesson.room.name == kibitz_name(channel_id):
                    revised = await self._revise(lesson, await _as_they_are(lesson, channel))
                    if isinstance(channel, discord.Thread):
                        await self.retitle(revised, channel)

    async def _find(self, channel_id: int, message_ids: Collection[int] = ()) -> list[Lesson]:
        request = ListLessonsRequest(place=kibitz_name(channel_id), message_ids=map(str, message_ids))
        return await find_lessons(self._context.runtime, request)

    async def _revise(self, lesson: Lesson, messages: Mapping[int, discord.Message | None]) -> Lesson:
        """A message that is gone is None."""
        by_id, parts = {str(key): each for key, each in messages.items()}, []
        for part in lesson.parts:
            if part.message_id not in by_id:
                parts.append(part)
            elif message := by_id[part.message_id]:
                parts += await self._part_now(lesson, part, message)
        return await self._keep(lesson, parts)

    async def _part_now(self, lesson: Lesson, part: LessonPart, message: discord.Message) -> list[LessonPart]:
        if part.file:
            return [part] if part.file in {one_line(each.filename) for each in attachments_of(message)} else []
        if part.kind == LessonPart.KIND_TITLE or edited_at(message) <= part.edited_at:
            return [part]
        server, is_typed = message.guild, lesson.origin == TYPED and part.kind == LessonPart.KIND_ANSWER
        text = said_in(message, self._context.bot_id, [] if is_typed else await self._people_in(lesson, server))
        author = await self._access.as_member(server, message.author) if server else message.author
        parts = _edited(part, typed_text(text) if is_typed else text, self._reader.is_trusted(author, message.channel))
        for each in parts:
            each.edited_at = edited_at(message)
        return parts

    async def _people_in(self, lesson: Lesson, server: discord.Guild | None) -> list[Person]:
        people: list[Person] = []
        for user_id in filter(None, {discord_id_of(part.user) for part in lesson.parts}):
            with suppress(discord.NotFound):
                user = await self._context.client.fetch_user(user_id)
                people.append(await self._access.as_member(server, user) if server else user)
        return people

    async def _keep(self, lesson: Lesson, parts: Sequence[LessonPart]) -> Lesson:
        if list(parts) == list(lesson.parts):
            return lesson
        changed = Lesson()
        changed.CopyFrom(lesson)
        changed.ClearField("parts")
        changed.parts.extend(parts)
        return await put_lesson(self._context.runtime, changed)


def _edited(part: LessonPart, text: str, is_trusted: bool) -> list[LessonPart]:
    """Nobody has vetted a stranger's edit. What it adds is not learned, and if it takes words out, the part goes."""
    if not text or not (is_trusted or set(words(part.text)) <= set(words(text))):
        return []
    edited = LessonPart()
    edited.CopyFrom(part)
    edited.text = text if is_trusted else part.text
    return [edited]


async def _as_they_are(lesson: Lesson, channel: discord.abc.Messageable) -> dict[int, discord.Message | None]:
    found: dict[int, discord.Message | None] = {}
    if lesson.origin not in (TYPED, MESSAGE):
        found = {each.id: each async for each in channel.history(limit=MAX_THREAD_MESSAGES, oldest_first=True)}
    # A slash command has no message to look for.
    ids = {int(part.message_id) for part in lesson.parts if part.message_id.isdecimal()}
    for message_id in ids - found.keys():
        holder = channel
        if isinstance(channel, discord.Thread) and message_id == channel.id:
            holder = channel.parent if isinstance(channel.parent, discord.TextChannel) else channel
        try:
            found[message_id] = await holder.fetch_message(message_id)
        except discord.NotFound:
            found[message_id] = None
    return found
