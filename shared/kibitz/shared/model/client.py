"""Calls a model. Every retry of a model call happens here."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from typing import Self

from kibitz.contracts.v1.common_pb2 import Usage
from kibitz.shared.agents.agent import Agent
from kibitz.shared.errors import ModelError
from kibitz.shared.model import json_output
from kibitz.shared.model.call import Call
from kibitz.shared.model.completion import Completion
from kibitz.shared.model.failures import AttemptError
from kibitz.shared.model.json_output import Shape
from kibitz.shared.model.messages import Event, Finished, Message, Text, Tool
from kibitz.shared.model.profiles import JsonMode, Profile, profile_for
from kibitz.shared.model.spans import call_span, record_content
from kibitz.shared.settings import Settings
from kibitz.shared.telemetry import names

DEFAULT_MODEL = "gpt-5.4-mini"


class ModelClient:
    """Both kinds of call fit the prompt to the window, raise `ModelError`, and add to `usage` however they end."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._default_model = settings.model or DEFAULT_MODEL
        self._json_modes: dict[str, JsonMode] = {}
        profile_for(self._default_model, settings)  # A misspelt profile stops the start, not a conversation.

    async def __aenter__(self) -> Self:
        await asyncio.to_thread(self._connect)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._endpoint.close()

    def _connect(self) -> None:
        from kibitz.shared.model.endpoint import Endpoint  # The SDK takes a second to import.

        key = self._settings.openai_api_key
        url, timeout = self._settings.openai_base_url, self._settings.model_timeout
        self._endpoint = Endpoint(url, key.get_secret_value().strip() if key else None, timeout)

    def profile(self, agent: Agent, model: str | None = None) -> Profile:
        return profile_for(self._model_name(agent, model), self._settings)

    def stream(
        self,
        messages: Sequence[Message],
        *,
        agent: Agent,
        usage: Usage,
        model: str | None = None,
        max_tokens: int = 4096,
        tools: Sequence[Tool] = (),
        tool_choice: str | None = None,
    ) -> AsyncGenerator[Event, None]:
        """Closing the generator cancels the call.

        `tool_choice` is `auto`, `none`, `required` or a tool's name; some servers ignore it. Where the profile
        `prefills`, the messages may end with a partial assistant message, and the events are what follows it.
        """
        name, profile = self._model_name(agent, model), self.profile(agent, model)
        return self._run(Call(name, profile, list(messages), max_tokens, agent.temperature, tools, tool_choice), usage)

    async def structured(
        self,
        messages: Sequence[Message],
        shape: type[Shape],
        *,
        agent: Agent,
        usage: Usage,
        model: str | None = None,
        max_tokens: int = 1024,
    ) -> Shape:
        """The model may never see the schema, so the prompt must explain it. A bad answer is not asked for again."""
        name, profile = self._model_name(agent, model), self.profile(agent, model)
        json_mode = self._json_modes.get(name, profile.json_mode)
        call = Call(name, profile, list(messages), max_tokens, temperature=0, shape=shape, json_mode=json_mode)
        events = [event async for event in self._run(call, usage)]
        if call.json_mode != call.profile.json_mode:
            self._json_modes[call.model] = call.json_mode
        try:
            return json_output.parse("".join(event.text for event in events if isinstance(event, Text)), shape)
        except ModelError:
            if events[-1] == Finished("length"):
                raise ModelError("The model ran out of tokens before its JSON answer was complete.") from None
            raise

    def _model_name(self, agent: Agent, model: str | None) -> str:
        return model or agent.model or self._default_model

    async def _run(self, call: Call, usage: Usage) -> AsyncGenerator[Event, None]:
        usage.model_calls += 1
        with call_span(call.model, usage) as span:
            while True:
                prompt = call.prompt()
                completion = Completion(prompt, call.output_tokens)
                try:
                    async with aclosing(self._endpoint.chunks(call.body(prompt))) as chunks:
                        async for chunk in chunks:
                            if text := completion.read(chunk):
                                yield Text(text)
                    finished = completion.finish()
                    break
                except AttemptError as failure:
                    wait = None if completion.text else call.recover(failure)
                    if wait is None:
                        raise failure.error from None
                finally:
                    completion.add_tokens_to(usage)
                    if self._settings.trace_content:
                        record_content(span, prompt, completion.text)
                await asyncio.sleep(wait)
            span.set_attribute(names.GEN_AI_FINISH_REASONS, [finished.reason])
        for tool_call in completion.tool_calls:
            yield tool_call
        yield finished
