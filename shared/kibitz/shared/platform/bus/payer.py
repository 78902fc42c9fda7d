"""Whose budget, and whose share of the workers, the work counts against. It follows it from service to service."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from kibitz.shared.platform.users import is_public, user_digest

PAYER_HEADER = "Kibitz-Payer"
PUBLIC = "public:"
"""The account of the public as a whole. It also begins the payer of each of them."""

payer: ContextVar[str] = ContextVar("payer", default="")
"""As `payer_of` gives it, or nothing for work that no one asked for."""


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
    """For work that people's messages cause, though none of them asked for it."""
    return PUBLIC if any(map(is_public, users)) else ""
