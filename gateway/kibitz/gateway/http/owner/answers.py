"""The owner's answers and word meanings."""

from typing import Annotated

from fastapi import APIRouter, Path, Query
from pydantic import BaseModel, Field

from kibitz.contracts.v1.corrections_pb2 import CorrectionRef, ListCorrectionsRequest, PutCorrectionRequest
from kibitz.contracts.v1.corrections_rpc import CorrectionClient
from kibitz.gateway.answers import Answer, Answers, KeptAnswer
from kibitz.gateway.http.access import UncachedRoute
from kibitz.gateway.http.context import GatewayContext, WithContext
from kibitz.shared.agents.turns.submission import MAX_NAME_CHARACTERS
from kibitz.shared.platform.storable import storable

router = APIRouter(prefix="/owner/api", route_class=UncachedRoute, tags=["owner"])

AnswerId = Annotated[str, Path(pattern="^[0-9a-f]{32}$")]
SourceId = Annotated[str, Field(pattern=r"^[\w-]{0,64}$")]


class NewAnswer(Answer):
    turn: SourceId = Field("", description="The turn that it corrects.")
    conversation: SourceId = Field("", description="The conversation that it was written in.")
    gap: int = Field(0, ge=0, lt=2**63, description="The gap that it closes.")
    is_impersonal: bool = Field(False, description="It holds nothing personal, and its wordings are the owner's.")


class AnswerFilters(BaseModel):
    agent: str = Field("", max_length=MAX_NAME_CHARACTERS)
    search: str = Field("", max_length=200)
    offset: int = Field(0, ge=0, le=10**6)
    limit: int = Field(0, ge=0, le=10**6, description="With none, all of them: the export.")


@router.get("/answers")
async def list_answers(context: WithContext, filters: Annotated[AnswerFilters, Query()]) -> Answers:
    """Those that have lost their question come first, and then the newest."""
    request = ListCorrectionsRequest(
        agent=storable(filters.agent), search=storable(filters.search), offset=filters.offset, limit=filters.limit
    )
    found = await context.runtime.client(CorrectionClient).list_corrections(request)
    return Answers(answers=[*map(KeptAnswer.of, found.corrections)])


@router.post("/answers", status_code=201)
async def keep_answer(context: WithContext, answer: NewAnswer) -> KeptAnswer:
    """It applies from the next turn on."""
    return await _put(context, answer)


@router.put("/answers/{answer_id}")
async def change_answer(context: WithContext, answer_id: AnswerId, answer: NewAnswer) -> KeptAnswer:
    return await _put(context, answer, answer_id)


@router.delete("/answers/{answer_id}", status_code=204)
async def delete_answer(context: WithContext, answer_id: AnswerId) -> None:
    await context.runtime.client(CorrectionClient).delete_correction(CorrectionRef(id=answer_id))


async def _put(context: GatewayContext, answer: NewAnswer, answer_id: str = "") -> KeptAnswer:
    await context.agent(answer.agent)
    request = PutCorrectionRequest(
        correction=answer.correction(answer_id),
        turn_id=answer.turn,
        conversation_id=answer.conversation,
        gap_id=answer.gap,
        is_impersonal=answer.is_impersonal,
    )
    return KeptAnswer.of(await context.runtime.client(CorrectionClient).put_correction(request))
