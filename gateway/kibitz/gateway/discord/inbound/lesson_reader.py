"""Reads from Discord what is to be learned: typed text, a message with its question, or a solved thread."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

import discord

from kibitz.contracts.stored.v1.lesson_pb2 import LessonPart
from kibitz.contracts.v1.lessons_pb2 import Lesson
from kibitz.contracts.v1.state_pb2 import SubmitRequest
from kibitz.gateway.commands.command import Teaching
from kibitz.gateway.commands.learn import typed_part, typed_text
from kibitz.gateway.commands.registry import command_in
from kibitz.gateway.discord.channels import DiscordChannel, Person, kibitz_name, role_ids
from kibitz.gateway.discord.context import BotContext
from kibitz.gateway.discord.help_channels import help_channel_of, is_staff
from kibitz.gateway.discord.inbound.access import AccessPolicy
from kibitz.gateway.discord.inbound.lesson_text import as_markdown, part_of, said_in, without_names
from kibitz.gateway.discord.inbound.messages import SAID, attachments_of, download, opening_of, quoted_in
from kibitz.shared.agents.lessons import MESSAGE, THREAD, TYPED
from kibitz.shared.platform.errors import InvalidInputError, TooLargeError

MAX_THREAD_MESSAGES = 200


class LessonReader:
    def __init__(self, context: BotContext, access: AccessPolicy) -> None:
        self._context = context
        self._access = access

    async def for_command(
        self, request: SubmitRequest, channel: object, typed: discord.Message | None, chosen: discord.Message | None
    ) -> Teaching | None:
        """What `/learn` is to teach beside URLs and files. It was `typed`, or run on a `chosen` message, or neither."""
        replied = quoted_in(typed) if typed else None
        if replied and self._context.is_me(replied.author):
            replied = None  # That is only a way to speak to the bot.
        if text := typed_text(request.message.text):
            if typed:
                text = typed_text(said_in(typed, self._context.bot_id))
                return Teaching(await self._lesson_on(request, TYPED, typed, text, replied), str(typed.id))
            lesson = _lesson_in(channel, request, TYPED)
            lesson.parts.append(typed_part(request, as_markdown(text)))
            lesson.parts[0].message_id = f"slash {request.message.id}"
            return Teaching(lesson, request.message.id)
        if len(request.message.text.split()) > 1 or request.options.attachments:
            return None
        if message := chosen or replied:
            return await self._message(request, message)
        settings = self._context.settings
        if isinstance(channel, discord.Thread) and settings.learn_solved and help_channel_of(settings, channel):
            lesson = await self.thread_lesson(channel, THREAD)
            lesson.parts.extend(await self.thread_parts(channel))
            return Teaching(lesson, f"thread {channel.id}")
        return None

    async def _message(self, request: SubmitRequest, message: discord.Message) -> Teaching:
        if self._context.is_me(message.author):
            raise InvalidInputError("I do not learn my own replies. Write the answer after /learn.")
        if not await self._context.has_consent(message.author):
            raise InvalidInputError("Its author has switched memory off, so I keep none of their messages.")
        question = None
        if message.type is discord.MessageType.reply and message.reference and message.reference.message_id:
            with suppress(discord.NotFound, discord.Forbidden):
                question = quoted_in(message) or await message.channel.fetch_message(message.reference.message_id)
        text = said_in(message, self._context.bot_id, [message.author, *([question.author] if question else [])])
        lesson = await self._lesson_on(request, MESSAGE, message, text, question)
        files = [(each.filename, await download(each)) for each in attachments_of(message)]
        return Teaching(lesson, str(message.id), files, part_of(message, LessonPart.KIND_FILE, ""))

    async def _lesson_on(
        self,
        request: SubmitRequest,
        origin: str,
        message: discord.Message,
        answer: str,
        question: discord.Message | None,
    ) -> Lesson:
        lesson = _lesson_in(message.channel, request, origin)
        lesson.link = message.jump_url if message.guild else ""
        if question and (self._context.is_me(question.author) or not await self._context.has_consent(question.author)):
            question = None
        first = question or message
        if isinstance(post := first.channel, discord.Thread) and first.id == post.id:
            lesson.parts.append(part_of(first, LessonPart.KIND_TITLE, without_names(post.name, [first.author])))
        if question:
            asked = said_in(question, self._context.bot_id, [message.author, question.author])
            lesson.parts.extend([part_of(question, LessonPart.KIND_QUESTION, asked)] if asked else [])
        lesson.parts.extend([part_of(message, LessonPart.KIND_ANSWER, answer)] if answer else [])
        return lesson

    async def thread_lesson(self, thread: discord.Thread, origin: str) -> Lesson:
        """With no parts yet."""
        room = await self._context.room(DiscordChannel.of(thread), thread.guild.me)
        return Lesson(room=room, parent=kibitz_name(thread.parent_id), link=thread.jump_url, origin=origin)

    async def thread_parts(
        self, thread: discord.Thread, *, is_vetted: bool = True, only_staff: bool = False
    ) -> list[LessonPart]:
        """Unless staff have just vetted it, it gives only what stood as it does now when staff last wrote there."""
        history = [each async for each in thread.history(limit=MAX_THREAD_MESSAGES + 1, oldest_first=True)]
        if len(history) > MAX_THREAD_MESSAGES:
            raise TooLargeError(
                f"The thread has over {MAX_THREAD_MESSAGES} messages. Reply /learn to the one that has the answer."
            )
        if not any(each.id == thread.id for each in history) and (opening := await opening_of(thread)):
            history.insert(0, opening)
        said = [each for each in history if each.type in SAID and not each.author.bot and not self._is_command(each)]
        if not said:
            return []
        people = {each.author.id: await self._access.as_member(thread.guild, each.author) for each in said}
        staff = {key for key, person in people.items() if self.is_trusted(person, thread)}
        allowed = {key for key, person in people.items() if await self._may_keep(person)}
        seen_at = max((each.created_at for each in said if each.author.id in staff), default=None)

        def was_seen(author_id: int, written_at: datetime) -> bool:
            return is_vetted or author_id in staff or bool(seen_at and written_at <= seen_at)

        # If the question has been deleted, all that is left are answers.
        has_question = said[0].id == thread.id or said[0].author.id == thread.owner_id
        asker, parts = said[0].author.id if has_question else 0, []
        renamed = [each for each in history if each.type is discord.MessageType.channel_name_change]
        naming = renamed[-1] if renamed else said[0]
        if asker in allowed and was_seen(naming.author.id, naming.created_at):
            # It is the asker's whoever typed it, for a title repeats their question.
            parts.append(part_of(said[0], LessonPart.KIND_TITLE, without_names(thread.name, people.values())))
        is_answered = False
        for message in said:
            author = message.author.id
            is_answered = is_answered or author != asker
            kind = LessonPart.KIND_ANSWER if is_answered else LessonPart.KIND_QUESTION
            counts = author in allowed and (not is_answered or author in staff or not only_staff)
            text = said_in(message, self._context.bot_id, people.values())
            if text and counts and was_seen(author, message.edited_at or message.created_at):
                parts.append(part_of(message, kind, text))
        return _with_own_answer(parts) if not is_answered and (is_vetted or asker in staff) else parts

    def is_trusted(self, member: Person, channel: object) -> bool:
        return self._context.is_creator(member) or (
            isinstance(channel, discord.abc.GuildChannel | discord.Thread)
            and is_staff(self._context.settings, member, channel)
        )

    def _is_command(self, message: discord.Message) -> bool:
        return command_in(said_in(message, self._context.bot_id)) is not None

    async def _may_keep(self, member: Person) -> bool:
        is_blocked = self._context.settings.blocked.intersection([member.id, *role_ids(member)])
        return not is_blocked and await self._context.has_consent(member)


def _lesson_in(channel: object, request: SubmitRequest, origin: str) -> Lesson:
    parent = kibitz_name(channel.parent_id) if isinstance(channel, discord.Thread) else ""
    return Lesson(room=request.room, parent=parent, origin=origin)


def _with_own_answer(parts: Sequence[LessonPart]) -> list[LessonPart]:
    """Nobody else wrote, so the asker gave the answer in their later messages."""
    for each in [each for each in parts if each.kind == LessonPart.KIND_QUESTION][1:]:
        each.kind = LessonPart.KIND_ANSWER
    return list(parts)
