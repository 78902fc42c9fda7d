"""A rating as the APIs and the pages have it."""

from typing import Literal

from pydantic import BaseModel

from kibitz.contracts.v1 import outcomes_pb2
from kibitz.contracts.v1.outcomes_rpc import OutcomeClient
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.agents.turns.submission import check_name
from kibitz.shared.platform.storable import storable

_NUMBERS = {"up": 1, "down": -1, None: 0}
_NAMES = {number: name for name, number in _NUMBERS.items()}


class Rating(BaseModel):
    rating: Literal["up", "down"] | None
    comment: str = ""


class PersonsRating(Rating):
    user: str


def public_rating(stored: outcomes_pb2.Rating) -> PersonsRating:
    return PersonsRating(user=stored.user, rating=_NAMES[stored.rating], comment=stored.comment)


async def rate(runtime: Runtime, turn_id: str, user: str, given: Rating) -> PersonsRating:
    """A `rating` of None withdraws the person's."""
    check_name("turn", turn_id)
    check_name("user", user)
    request = outcomes_pb2.Rating(
        turn_id=turn_id, user=user, rating=_NUMBERS[given.rating], comment=storable(given.comment)
    )
    return public_rating(await runtime.client(OutcomeClient).rate(request))
