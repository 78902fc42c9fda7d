"""Reading and searching conversations."""

from datetime import UTC, datetime
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query
from pydantic import AfterValidator, AwareDatetime, BaseModel, Field

from kibitz.contracts.v1.conversations_pb2 import SearchConversationsRequest
from kibitz.contracts.v1.conversations_rpc import ConversationsClient
from kibitz.gateway.http.access import UncachedRoute
from kibitz.gateway.http.context import WithContext
from kibitz.gateway.http.owner.transcripts import Page, Transcript, read_transcript
from kibitz.shared.platform.storable import storable

router = APIRouter(prefix="/owner/api/conversations", route_class=UncachedRoute, tags=["owner"])

_Text = Annotated[str, Field(max_length=500), AfterValidator(storable)]


class Search(BaseModel):
    """One message must pass them all."""

    words: _Text = ""
    person: _Text = Field("", description="An id, or a name in a channel.")
    agent: _Text = ""
    outcome: _Text = ""
    since: AwareDatetime | None = None
    until: AwareDatetime | None = None
    before: int = Field(0, ge=0, lt=2**53, description="As the page before gave it.")


class FoundConversation(BaseModel):
    id: str
    agent: str
    channel: str | None
    user: str
    name: str
    number: int = Field(description="Of the message that was found.")
    excerpt: str
    sent_at: datetime
    outcome: str | None


class FoundConversations(BaseModel):
    conversations: list[FoundConversation] = Field(description="One may come again on a later page.")
    start: int = Field(description="As `before`, gives this page again, whatever has been said since.")
    before: int | None = Field(description="Gives the next page. Null on the last.")
    is_incomplete: bool = Field(description="Some messages are not indexed yet.")


class AgentNames(BaseModel):
    agents: list[str]


@router.get("")
async def search_conversations(context: WithContext, search: Annotated[Search, Query()]) -> FoundConversations:
    """Up to 30, newest first."""
    # Zero would mean no limit.
    times: dict[str, Any] = {name: time.timestamp() or -1 for name, time in search if isinstance(time, datetime)}
    request = SearchConversationsRequest(**{**search.model_dump(), **times})
    found = await context.runtime.client(ConversationsClient).search_conversations(request)
    conversations = [
        FoundConversation(
            id=each.id,
            agent=each.room.agent,
            channel=None if each.room.owner else each.room.name,
            user=each.user,
            name=each.name,
            number=each.number,
            excerpt=each.excerpt,
            sent_at=datetime.fromtimestamp(each.sent_at, UTC),
            outcome=each.outcome or None,
        )
        for each in found.conversations
    ]
    return FoundConversations(
        conversations=conversations, start=found.start, before=found.before or None, is_incomplete=found.is_incomplete
    )


@router.get("/agents")
async def agents_to_search(context: WithContext) -> AgentNames:
    return AgentNames(agents=[ref.name for ref in await context.runtime.agents.in_service()])


@router.get("/{conversation}")
async def read_conversation(
    context: WithContext, conversation: Annotated[str, Path(max_length=64)], page: Annotated[Page, Query()]
) -> Transcript:
    """Up to 50 messages, oldest first."""
    return await read_transcript(context.runtime, conversation, page)
