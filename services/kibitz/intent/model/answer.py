"""The shapes of the model's answers. The prompts explain each field."""

from typing import Literal

from pydantic import BaseModel


class Change(BaseModel):
    key: str
    value: str
    how: Literal["must", "prefer", "avoid", "drop"]


class MessageReading(BaseModel):
    intents: list[Literal["preference", "question", "accept", "reject", "more", "other"]]
    changes: list[Change] = []
    items: list[int] = []
    questions: list[str] = []
    standalone: str = ""
    enriching: list[str] = []


class Rewriting(BaseModel):
    standalone: str
    enriching: list[str] = []
