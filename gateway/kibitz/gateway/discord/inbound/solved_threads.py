"""Learns the posts of help forums that are tagged as solved, while everyone in the server can read them."""

import logging
from collections.abc import Sequence
from functools import partial

import discord

from kibitz.contracts.v1.lessons_pb2 import Lesson, ListLessonsRequest
from kibitz.gateway.discord.channels import DiscordChannel, discord_id_of, kibitz_name
from kibitz.gateway.discord.context import BotContext
from kibitz.gateway.discord.errors import with_retries
from kibitz.gateway.discord.help_channels import help_channel_of, is_among
from kibitz.gateway.discord.inbound.lesson_reader import LessonReader
from kibitz.gateway.discord.inbound.lesson_updates import LessonUpdater
from kibitz.gateway.discord.permissions import is_open_to_all, may_read_history
from kibitz.gateway.lessons import find_lessons, lesson_id, put_lesson, teach
from kibitz.shared.agents.lessons import TAG, THREAD, UNTAGGED
from kibitz.shared.platform.errors import TooLargeError

log = logging.getLogger(__name__)


class SolvedThreads:
    """After an error, each method is safe to call again."""

    def __init__(self, context: BotContext, reader: LessonReader, updater: LessonUpdater) -> None:
        self._context = context
        self._settings = context.settings
        self._runtime = context.runtime
        self._reader = reader
        self._updater = updater

    def tag_on(self, thread: discord.Thread) -> discord.ForumTag | None:
        return next((tag for tag in thread.applied_tags if is_among([self._settings.solved_tag], tag)), None)

    async def changed(self, thread: discord.Thread, *, is_just_tagged: bool = False) -> None:
        async with self._updater.lock:
            found = await find_lessons(self._runtime, ListLessonsRequest(place=kibitz_name(thread.id)))
            whole = [each for each in found if each.origin in (TAG, THREAD, UNTAGGED)]
            tag = self.tag_on(thread) if is_open_to_all(thread.parent) else None
            for lesson in found:
                if lesson.origin == TAG and not tag:
                    await self._untag(lesson)
                else:
                    await self._updater.retitle(lesson, thread)
            # One that a creator has taught or taken away is left so, until staff tag it anew.
            is_vetted = bool(tag and tag.moderated and is_just_tagged)
            if tag and self._may_learn(thread) and (is_vetted or all(each.origin == UNTAGGED for each in whole)):
                await self._learn(thread, is_vetted, only_staff=not tag.moderated)

    def _may_learn(self, channel: discord.Thread | discord.ForumChannel) -> bool:
        is_blocked = self._settings.blocked.intersection(DiscordChannel.of(channel).ids)
        is_read = may_read_history(channel) and self._context.client.intents.message_content
        return (
            bool(self._settings.learn_solved and help_channel_of(self._settings, channel) and is_read)
            and not is_blocked
        )

    async def _learn(self, thread: discord.Thread, is_vetted: bool, only_staff: bool) -> None:
        """One with no answer is stored too, empty, so that it is not read again at every start."""
        lesson = await self._reader.thread_lesson(thread, TAG)
        lesson.agent, lesson.id = lesson.room.agent, lesson_id(lesson.room.agent, lesson.room, f"thread {thread.id}")
        try:
            lesson.parts.extend(await self._reader.thread_parts(thread, is_vetted=is_vetted, only_staff=only_staff))
        except TooLargeError as error:
            log.warning("%s is not learned. %s", thread.jump_url, error)
        if not (await teach(self._runtime, lesson)).is_known:
            log.info("%s is tagged as solved, but has no answer that staff gave or saw.", thread.jump_url)

    async def catch_up(self, server: discord.Guild) -> None:
        """Finds tags that came or went, and forums that were opened or closed, with no event for their posts."""
        for forum in server.forums:
            await with_retries(partial(self.compare_forum, forum))

    async def compare_forum(self, forum: discord.ForumChannel) -> None:
        place = ListLessonsRequest(place=kibitz_name(forum.id), without_parts=True)
        stored = [each for each in await find_lessons(self._runtime, place) if each.origin in (TAG, THREAD)]
        if not is_open_to_all(forum):
            await self._withdraw([each for each in stored if each.origin == TAG])
        elif self._may_learn(forum) or (stored and may_read_history(forum)):
            origins = {discord_id_of(each.room.name): each.origin for each in stored}
            for thread in [*forum.threads, *[each async for each in forum.archived_threads(limit=None)]]:
                origin, is_tagged = origins.get(thread.id), bool(self.tag_on(thread))
                if (is_tagged and origin is None and self._may_learn(thread)) or (origin == TAG and not is_tagged):
                    await with_retries(partial(self._fetch_and_compare, thread.id))

    async def _fetch_and_compare(self, thread_id: int) -> None:
        """Anew, for thousands of threads take long, and its tag may have gone since it was listed."""
        if isinstance(thread := await self._context.client.fetch_channel(thread_id), discord.Thread):
            await self.changed(thread)

    async def _withdraw(self, listed: Sequence[Lesson]) -> None:
        for each in listed:
            async with self._updater.lock:
                for lesson in await find_lessons(self._runtime, ListLessonsRequest(place=each.room.name)):
                    if lesson.origin == TAG:
                        await self._untag(lesson)

    async def _untag(self, lesson: Lesson) -> None:
        lesson.origin, lesson.is_known = UNTAGGED, False
        await put_lesson(self._runtime, lesson)
