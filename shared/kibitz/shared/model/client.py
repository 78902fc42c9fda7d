"""Calls a model. Every retry of a model call happens here."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager, nullcontext
from typing import TYPE_CHECKING, Self

from kibitz.contracts.v1.common_pb2 import Usage
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.models import Role
from kibitz.shared.errors import ModelError
from kibitz.shared.model import json_output
from kibitz.shared.model.call import Call
from kibitz.shared.model.choice import DEFAULT_MODEL, Choice, Server, choose, default_server, has_model
from kibitz.shared.model.completion import Completion
from kibitz.shared.model.failures import AttemptError
from kibitz.shared.model.json_output import Shape
from kibitz.shared.model.messages import Event, Finished, Message, Text, Tool
from kibitz.shared.model.meter import Meter
from kibitz.shared.model.patience import Patience
from kibitz.shared.model.profiles import JsonMode, Profile, profile_for
from kibitz.shared.model.spans import call_span, note_first_chunk, record_content
from kibitz.shared.model.usage import add_usage
from kibitz.shared.runtime import Runtime
from kibitz.shared.settings import Settings
from kibitz.shared.telemetry import names

__all__ = ["DEFAULT_MODEL", "REPLY_TOKENS", "ModelClient"]

if TYPE_CHECKING:
    from kibitz.shared.model.endpoint import Endpoint

REPLY_TOKENS = 4096


class ModelClient:
    """Both kinds of call fit the prompt to the window, raise `ModelError`, and add to `usage` however they end.

    They use the agent's model for the `role`, unless `model` names another. Ask `available` first.
    """

    def __init__(self, settings: Settings, meter: Meter | None = None) -> None:
        self._settings = settings
        self._meter = meter
        self._endpoints: dict[Server, Endpoint] = {}
        self._connecting = asyncio.Lock()
        self._json_modes: dict[Choice, JsonMode] = {}
        self._without_tools: set[Choice] = set()
        # A misspelt profile stops the start, not a conversation.
        profile_for("", "", settings.model_profile, None)

    @classmethod
    async def metered(cls, runtime: Runtime) -> "ModelClient":
        """A service's client, open until the service stops. Its calls count toward the daily limits."""
        client: ModelClient = cls(runtime.settings, await runtime.enter(Meter.open(runtime)))
        return await runtime.enter(client)

    async def __aenter__(self) -> Self:
        if self._settings.has_model:
            await self._endpoint(default_server(self._settings))
        return self

    async def __aexit__(self, *_: object) -> None:
        for endpoint in self._endpoints.values():
            await endpoint.close()

    def available(self, agent: Agent, role: Role = "reply") -> bool:
        return has_model(agent, self._settings, role)

    def profile(self, agent: Agent, model: str | None = None, role: Role = "reply") -> Profile:
        return choose(agent, self._settings, role, model).profile

    def stream(
        self,
        messages: Sequence[Message],
        *,
        agent: Agent,
        usage: Usage,
        role: Role = "reply",
        model: str | None = None,
        max_tokens: int = REPLY_TOKENS,
        tools: Sequence[Tool] = (),
        tool_choice: str | None = None,
    ) -> AsyncGenerator[Event, None]:
        """Closing the generator cancels the call.

        `tool_choice` is `auto`, `none`, `required` or a tool's name; some servers ignore it. Where the profile
        `prefills`, the messages may end with a partial assistant message, and the events are what follows it.
        """
        choice = choose(agent, self._settings, role, model)
        if choice in self._without_tools:
            tools = [tool for tool in tools if not tool.is_optional]
        return self._run(Call(choice, list(messages), max_tokens, agent.temperature, tools, tool_choice), usage)

    async def structured(
        self,
        messages: Sequence[Message],
        shape: type[Shape],
        *,
        agent: Agent,
        usage: Usage,
        role: Role = "reply",
        model: str | None = None,
        max_tokens: int = 1024,
    ) -> Shape:
        """The model may never see the schema, so the prompt must explain it. A bad answer is not asked for again."""
        choice = choose(agent, self._settings, role, model)
        json_mode = self._json_modes.get(choice, choice.profile.json_mode)
        call = Call(choice, list(messages), max_tokens, temperature=0, shape=shape, json_mode=json_mode)
        events = [event async for event in self._run(call, usage)]
        try:
            return json_output.parse("".join(event.text for event in events if isinstance(event, Text)), shape)
        except ModelError:
            if events[-1] == Finished("length"):
                raise ModelError("The model ran out of tokens before its JSON answer was complete.") from None
            raise

    async def _endpoint(self, server: Server) -> "Endpoint":
        def connect() -> "Endpoint":
            from kibitz.shared.model.endpoint import Endpoint  # The SDK takes a second to import.

            return Endpoint(server)

        if server not in self._endpoints:
            async with self._connecting:
                self._endpoints[server] = self._endpoints.get(server) or await asyncio.to_thread(connect)
        return self._endpoints[server]

    async def _run(self, call: Call, usage: Usage) -> AsyncGenerator[Event, None]:
        endpoint = await self._endpoint(call.choice.server)
        async with self._metering(usage) as spent:
            with call_span(call.choice.model, spent) as span:
                while True:
                    prompt = call.prompt()
                    completion = Completion(prompt, call.output_tokens)
                    patience = Patience(call.choice.server, self._settings)
                    try:
                        async with aclosing(endpoint.chunks(call.body(prompt), patience)) as chunks:
                            async for chunk in chunks:
                                if text := completion.read(chunk):
                                    if len(text) == len(completion.text):
                                        note_first_chunk(span)
                                    yield Text(text)
                                patience.note(chunk, text)
                        finished = completion.finish()
                        break
                    except asyncio.CancelledError:
                        completion.was_stopped = True
                        raise
                    except AttemptError as failure:
                        wait = None if completion.text else call.recover(failure)
                        if wait is None:
                            raise failure.error from None
                    finally:
                        completion.add_tokens_to(spent)
                        if self._settings.trace_content:
                            record_content(span, prompt, completion.text)
                    await asyncio.sleep(wait)
                span.set_attribute(names.GEN_AI_FINISH_REASONS, [finished.reason])
        self._learn_from(call)
        for tool_call in completion.tool_calls:
            yield tool_call
        yield finished

    def _learn_from(self, call: Call) -> None:
        """A simpler request that worked is the one to start with next time."""
        if call.shape and call.json_mode != call.profile.json_mode:
            self._json_modes[call.choice] = call.json_mode
        if call.dropped_tools:
            self._without_tools.add(call.choice)

    @asynccontextmanager
    async def _metering(self, total: Usage) -> AsyncIterator[Usage]:
        """Gives one call's usage to fill in."""
        spent = Usage(model_calls=1)
        async with self._meter.counting(spent) if self._meter else nullcontext():
            try:
                yield spent
            finally:
                add_usage(total, spent)
