"""The shape of the model's answer. The prompt explains each field."""

from typing import Literal

from pydantic import BaseModel


class Change(BaseModel):
    key: str
    value: str
    how: Literal["must", "prefer", "avoid", "drop"]


class MessageReading(BaseModel):
    intents: list[Literal["preference", "question", "accept", "reject", "more"]]
    changes: list[Change] = []
    items: list[int] = []
    questions: list[str] = []
    standalone: str = ""
    enriching: list[str] = []
