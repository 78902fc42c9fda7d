"""Runs the shared chat commands, as slash commands and as typed text."""

import asyncio
import gzip
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import discord
from discord import app_commands

from kibitz.contracts.v1.state_pb2 import SubmitRequest
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.gateway.commands.command import ChatCommand, Invocation
from kibitz.gateway.commands.learn import LEARN
from kibitz.gateway.commands.registry import COMMANDS, run_command, suggest
from kibitz.gateway.discord.channels import DiscordChannel
from kibitz.gateway.discord.context import BotContext
from kibitz.gateway.discord.errors import EXPECTED_ERRORS, error_text
from kibitz.gateway.discord.inbound.access import AccessPolicy
from kibitz.gateway.discord.inbound.lesson_reader import LessonReader
from kibitz.gateway.discord.inbound.messages import attach, interaction_request
from kibitz.gateway.discord.inbound.references import References
from kibitz.gateway.discord.outbound.layout import MAX_UPLOAD_BYTES, MessagePart, answer_parts
from kibitz.gateway.discord.outbound.responder import Responder, is_accepted
from kibitz.shared.language.markdown import clip
from kibitz.shared.platform.bus.deadline import deadline
from kibitz.shared.platform.errors import KibitzError
from kibitz.shared.platform.tasks import Tasks

LEARN_MENU = "Learn this"

_LONGEST_LINE = 100
_MOST_CHOICES = 25
_CHOICES_SECONDS = 2
_IN_ORDER_SECONDS = 3
_DEFER_SECONDS = 1
_HOW_TO_TALK = "Mention me, reply to me, or send me a direct message. I read the files that you attach.\n\n"


class CommandHandler:
    def __init__(
        self,
        context: BotContext,
        access: AccessPolicy,
        references: References,
        lessons: LessonReader,
        responder: Responder,
        tasks: Tasks,
    ) -> None:
        self._context = context
        self._runtime = context.runtime
        self._access = access
        self._references = references
        self._lessons = lessons
        self._responder = responder
        self._tasks = tasks
        self.tree = app_commands.CommandTree(
            context.client,
            allowed_contexts=app_commands.AppCommandContext(guild=True, dm_channel=True, private_channel=False),
            allowed_installs=app_commands.AppInstallationType(guild=True, user=False),
        )
        for command in COMMANDS.values():
            self.tree.add_command(self._slash_command(command))

        async def learn_message(interaction: discord.Interaction, message: discord.Message) -> None:
            await self._tasks.spawn(self._run_slash(LEARN, interaction, "", [], message))

        # A slash command cannot be a reply.
        self.tree.add_command(app_commands.ContextMenu(name=LEARN_MENU, callback=learn_message))

    async def run_typed(
        self, command: ChatCommand, request: SubmitRequest, message: discord.Message, channel: DiscordChannel
    ) -> None:
        """Waits a few seconds for the command, so that a quick one ends before the channel's next message."""

        async def run_and_answer() -> None:
            try:
                parts = await self._run(command, request, message, channel, message.attachments)
            except KibitzError as error:
                parts = answer_parts(error_text(error))
            if command.private and not channel.is_direct:
                await self._responder.privately(message, parts, ", or pick the command from the list that / opens")
            else:
                await self._responder.reply(message, parts)

        if await self._context.store.claim_command(message.id):
            await asyncio.wait([self._tasks.spawn(run_and_answer())], timeout=_IN_ORDER_SECONDS)
        else:  # Another replica runs it, and this one must not go ahead with the next message either.
            await asyncio.sleep(_IN_ORDER_SECONDS)

    def _slash_command(self, command: ChatCommand) -> app_commands.Command[Any, ..., None]:
        async def with_file(
            interaction: discord.Interaction, arguments: str = "", file: discord.Attachment | None = None
        ) -> None:
            await self._tasks.spawn(self._run_slash(command, interaction, arguments, [file] if file else []))

        async def with_arguments(interaction: discord.Interaction, arguments: str = "") -> None:
            await with_file(interaction, arguments)

        async def alone(interaction: discord.Interaction) -> None:
            await with_file(interaction)

        async def choices(interaction: discord.Interaction, typed: str) -> list[app_commands.Choice[str]]:
            found = await self._choices(command, interaction, typed)
            return [app_commands.Choice(name=each, value=each) for each in found]

        callback: Any = with_file if command.takes_files else with_arguments if command.arguments else alone
        described = {"arguments": clip(command.arguments.strip("[]"), _LONGEST_LINE)} if command.arguments else {}
        app_commands.describe(**described, **({"file": "A document"} if command.takes_files else {}))(callback)
        summary = clip(("Creators only. " if command.creator_only else "") + command.summary, _LONGEST_LINE)
        slash: app_commands.Command[Any, ..., None] = app_commands.Command(
            name=command.name, description=summary, callback=callback
        )
        if command.choices:
            slash.autocomplete("arguments")(choices)
        return slash

    async def _run_slash(
        self,
        command: ChatCommand,
        interaction: discord.Interaction,
        arguments: str,
        files: Sequence[discord.Attachment],
        chosen: discord.Message | None = None,
    ) -> None:
        person, channel = interaction.user, DiscordChannel.of_interaction(interaction)
        refusal: KibitzError | None = await self._access.refusal(person, channel, command.name)
        if self._access.is_too_fast(person, interaction):
            refusal = self._access.rate_limit_error()
        if refusal:
            await is_accepted(interaction.response.send_message(str(refusal), ephemeral=True))
            return

        async def answer() -> tuple[list[MessagePart], bool]:
            try:
                request = await interaction_request(self._context, interaction, f"/{command.name} {arguments}".strip())
                return await self._run(command, request, interaction, channel, files, chosen), private
            except KibitzError as error:
                return answer_parts(error_text(error)), True

        # With no arguments, a command that takes them only lists the choices.
        private = command.private or bool(command.arguments and not arguments.strip())
        # Deferred before it runs, so that a repeated event is refused. Public commands are turns, which run once.
        if private and not await is_accepted(interaction.response.defer(ephemeral=True, thinking=True)):
            return
        answering = self._tasks.spawn(answer())
        # Deferring fixes who sees the answer, so it is put off: an error is for the sender alone.
        is_slow = not private and not (await asyncio.wait([answering], timeout=_DEFER_SECONDS))[0]
        if not is_slow or await is_accepted(interaction.response.defer(thinking=True)):
            await self._responder.respond(interaction, *await answering)

    async def _run(
        self,
        command: ChatCommand,
        request: SubmitRequest,
        event: discord.Message | discord.Interaction,
        channel: DiscordChannel,
        files: Sequence[discord.Attachment],
        chosen: discord.Message | None = None,
    ) -> list[MessagePart]:
        person, typed = (event.author, event) if isinstance(event, discord.Message) else (event.user, None)
        creator = self._context.is_creator(person)
        if command.takes_files and (creator or not command.creator_only):
            await attach(self._runtime.client(StateClient), request, files)
        if not command.private and not channel.is_direct:
            await self._references.link_command(request, channel)
        agents = await self._context.agents_for(channel, person)
        teaching = None
        if command is LEARN and creator:
            teaching = await self._lessons.for_command(request, event.channel, typed, chosen)
        answer = await run_command(command, self._runtime, request, agents, creator=creator, teaching=teaching)
        uploads = [answer.download] if answer.download else []
        if answer.download and len(answer.download[1]) > MAX_UPLOAD_BYTES:
            name, content = answer.download
            uploads = [(f"{name}.gz", await asyncio.to_thread(gzip.compress, content))]
        return answer_parts((_HOW_TO_TALK if command.name == "help" else "") + (answer.text or "Done."), uploads)

    async def _choices(self, command: ChatCommand, interaction: discord.Interaction, typed: str) -> list[str]:
        person, channel = interaction.user, DiscordChannel.of_interaction(interaction)
        with suppress(*EXPECTED_ERRORS):
            async with deadline(_CHOICES_SECONDS, "Finding the choices"):
                if not await self._access.refusal(person, channel, command.name):
                    request = await interaction_request(self._context, interaction, f"/{command.name}")
                    names, creator = await self._context.agents_for(channel, person), self._context.is_creator(person)
                    found = await suggest(command, Invocation(self._runtime, request, typed, names, creator))
                    return [each for each in found if 0 < len(each) <= _LONGEST_LINE][:_MOST_CHOICES]
        return []
