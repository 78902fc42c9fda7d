"""What a site's or a shop's answer means, and when to ask again."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from http import HTTPStatus

from kibitz.shared.platform.errors import InvalidInputError
from kibitz.shared.web.fetch import Fetched
from kibitz.shared.web.retry_after import retry_after

MAX_WAIT_SECONDS = 60
"""If a server asks for a longer wait, the read is given up."""


class SiteError(InvalidInputError):
    def __init__(self, message: str, wait_seconds: float = 0) -> None:
        super().__init__(message)
        self.wait_seconds = wait_seconds
        """For how long the server asked to be left alone."""


class LockedError(SiteError):
    pass


class NotThereError(SiteError):
    """The address has nothing, or something else than was asked for."""


class MissingError(NotThereError):
    """The server says that there is no such page."""


class PassingError(SiteError):
    """Another try may succeed."""


def check_status(name: str, fetched: Fetched) -> None:
    status = fetched.status
    answered = f"{name}: the server answered {status}"
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.PAYMENT_REQUIRED, HTTPStatus.FORBIDDEN, HTTPStatus.LOCKED):
        raise LockedError(f"{answered}. It is locked with a password, or a firewall keeps Kibitz out.")
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        raise PassingError(f"{answered}. It is limiting the rate of requests.", retry_after(fetched.headers))
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        raise PassingError(f"{answered}. It is down.", retry_after(fetched.headers))
    if status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
        raise MissingError(f"{answered}.")
    if status != HTTPStatus.OK:
        raise NotThereError(f"{answered}.")


async def with_retries(request: Callable[[], Awaitable[Fetched]], waits: Sequence[float]) -> Fetched:
    for wait in waits:
        try:
            return await request()
        except PassingError as error:
            if error.wait_seconds > MAX_WAIT_SECONDS:
                raise
            await asyncio.sleep(max(wait, error.wait_seconds))
    return await request()
