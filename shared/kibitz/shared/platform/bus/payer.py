"""The account whose budget and share of the workers a piece of work uses. Calls carry it between services."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from kibitz.shared.platform.users import is_public, user_digest

PAYER_HEADER = "Kibitz-Payer"
CHARGED_TURN_HEADER = "Kibitz-Charged-Turn"
PUBLIC = "public:"
"""The account of the public as a whole. It also begins the payer of each of them."""

payer: ContextVar[str] = ContextVar("payer", default="")
"""As `payer_of` gives it, or nothing for work that no one asked for."""
charged_turn: ContextVar[str] = ContextVar("charged_turn", default="")
"""The id of the turn that the work is for. Unlike the trace's, it is there when tracing is off."""


def payer_of(user: str) -> str:
    return (PUBLIC if is_public(user) else "") + user_digest(user)


@contextmanager
def charged_to(account: str) -> Iterator[None]:
    before = payer.set(account)
    try:
        yield
    finally:
        payer.reset(before)


def payer_for_all(users: Iterable[str]) -> str:
    """The account for background work on several people's messages."""
    return PUBLIC if any(map(is_public, users)) else ""
