"""The model calls of a sleep, which share one token budget."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, Field

from kibitz.contracts.stored.v1.message_pb2 import Usage
from kibitz.memory_sleep.prompt_builder import as_line, prompt
from kibitz.shared.agents.agent import Agent
from kibitz.shared.models.chat.client import ModelClient
from kibitz.shared.models.chat.context_window import prompt_tokens
from kibitz.shared.models.chat.json_output import Shape
from kibitz.shared.models.chat.messages import Message

MESSAGE_TOKENS = 600
_NOTE_TOKENS = 100
_FACTS_TOKENS, _VERDICT_TOKENS = 800, 30

Feeling = Literal["likes", "dislikes", "none"]
Relation = Literal["same", "changed", "different"]


class Claim(BaseModel):
    text: str
    about: Literal["speaker", "world"]
    topic: str
    feeling: Feeling


class Claims(BaseModel):
    # Stops a small model that repeats itself, and fails no answer that has more.
    memories: list[Claim] = Field(json_schema_extra={"maxItems": 10})


class RelationVerdict(BaseModel):
    relation: Relation


class FeelingVerdict(BaseModel):
    feeling: Feeling


class OutOfTokensError(Exception):
    pass


class SleepModel:
    def __init__(self, model: ModelClient, agent: Agent, usage: Usage) -> None:
        self._model = model
        self._agent = agent
        self._usage = usage

    async def claims(self, texts: Sequence[str], from_tool: bool) -> list[Claim]:
        material = "\n".join(f"- {as_line(text, MESSAGE_TOKENS)}" for text in texts)
        return (await self._ask(prompt("facts", material, from_tool=from_tool), Claims, _FACTS_TOKENS)).memories

    async def relation(self, old: str, new: str) -> Relation:
        material = f"Old: {as_line(old, _NOTE_TOKENS)}\nNew: {as_line(new, _NOTE_TOKENS)}"
        return (await self._ask(prompt("relation", material), RelationVerdict, _VERDICT_TOKENS)).relation

    async def feeling(self, topic: str, notes: Sequence[str]) -> Feeling:
        material = "\n".join([f"Topic: {topic}", *(f"- {as_line(note, _NOTE_TOKENS)}" for note in notes)])
        return (await self._ask(prompt("feeling", material), FeelingVerdict, _VERDICT_TOKENS)).feeling

    async def _ask(self, messages: list[Message], shape: type[Shape], max_tokens: int) -> Shape:
        spent = self._usage.input_tokens + self._usage.output_tokens
        if spent + prompt_tokens(messages) + max_tokens > self._agent.memory.sleep_tokens:
            raise OutOfTokensError
        return await self._model.structured(
            messages, shape, agent=self._agent, usage=self._usage, role="sleep", max_tokens=max_tokens
        )
