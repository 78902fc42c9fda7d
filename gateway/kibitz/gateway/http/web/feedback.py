"""What a visitor makes of a reply: a rating, and the links that they open."""

from typing import Annotated, Literal

from fastapi import APIRouter
from pydantic import AfterValidator, BaseModel, Field

from kibitz.contracts.v1.outcomes_pb2 import Click
from kibitz.contracts.v1.outcomes_rpc import OutcomeClient
from kibitz.gateway.http.web.messages import own_turn
from kibitz.gateway.http.web.visitors import AsVisitor, PageRoute
from kibitz.gateway.ratings import Rating, rate
from kibitz.shared.platform.storable import storable

router = APIRouter(route_class=PageRoute)


class OpenedLink(BaseModel):
    """It has no address. The browser follows the link itself, so nothing here can redirect."""

    kind: Literal["product", "cart", "citation"]
    target: Annotated[str, Field(max_length=2000), AfterValidator(storable)] = ""


@router.put("/turns/{turn}/rating", status_code=204)
async def rate_reply(turn: str, rating: Rating, visitor: AsVisitor) -> None:
    await own_turn(turn, visitor)
    await rate(visitor.site.runtime, turn, visitor.user, rating)


@router.post("/turns/{turn}/clicks", status_code=204)
async def note_click(turn: str, link: OpenedLink, visitor: AsVisitor) -> None:
    await own_turn(turn, visitor)
    click = Click(turn_id=turn, user=visitor.user, kind=link.kind, target=link.target)
    await visitor.site.runtime.client(OutcomeClient).note_click(click)
