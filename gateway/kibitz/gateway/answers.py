"""The owner's answers and word meanings as JSON, for the owner's routes, their export and `kibitz eval`."""

from datetime import UTC, datetime
from typing import Literal, Self

from pydantic import BaseModel, Field

from kibitz.contracts.v1.corrections_pb2 import Correction
from kibitz.shared.platform.storable import storable


class Answer(BaseModel):
    agent: str
    kind: Literal["answer", "meaning"] = "answer"
    wordings: list[str] = Field(description="Of the question, or of the word.")
    text: str = Field(description="The answer in Markdown, or what the word means.")

    def correction(self, correction_id: str = "") -> Correction:
        return Correction(
            id=correction_id,
            agent=self.agent,
            is_meaning=self.kind == "meaning",
            wordings=map(storable, self.wordings),
            text=storable(self.text),
        )


class KeptAnswer(Answer):
    id: str = ""
    visitors_wordings: list[str] = Field([], description="Those that go when a visitor's message does.")
    updated_at: datetime | None = None

    @classmethod
    def of(cls, correction: Correction) -> Self:
        return cls(
            id=correction.id,
            agent=correction.agent,
            kind="meaning" if correction.is_meaning else "answer",
            wordings=list(correction.wordings),
            text=correction.text,
            visitors_wordings=list(correction.visitors_wordings),
            updated_at=datetime.fromtimestamp(correction.updated_at, UTC),
        )


class Answers(BaseModel):
    answers: list[KeptAnswer]
