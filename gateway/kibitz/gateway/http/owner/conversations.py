"""Reading and searching conversations."""

from typing import Annotated

from fastapi import APIRouter, Path, Query

from kibitz.gateway.http.access import UncachedRoute
from kibitz.gateway.http.context import WithContext
from kibitz.gateway.http.owner.transcripts import Page, Transcript, read_transcript

router = APIRouter(prefix="/owner/api", route_class=UncachedRoute, tags=["owner"])


@router.get("/conversations/{conversation}")
async def read_conversation(
    context: WithContext, conversation: Annotated[str, Path(max_length=64)], page: Annotated[Page, Query()]
) -> Transcript:
    """Up to 50 messages, oldest first."""
    return await read_transcript(context.runtime, conversation, page)
