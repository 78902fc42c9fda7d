"""A check's result, and the time limit under which it runs."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Literal, NamedTuple

from kibitz.shared.platform.errors import KibitzError
from kibitz.shared.platform.settings import Settings

TIMEOUT_SECONDS = 180


class Finding(NamedTuple):
    level: Literal["ok", "off", "error"]
    text: str
    """Unless all is well, it says what to do."""


Check = Callable[[Settings], Awaitable[Finding]]
"""It may raise a `KibitzError` instead of finding an error."""


async def run_check(check: Check, settings: Settings) -> Finding:
    try:
        return await asyncio.wait_for(check(settings), TIMEOUT_SECONDS)
    except KibitzError as error:
        return Finding("error", str(error))
    except TimeoutError:
        return Finding("error", f"There was no answer in {TIMEOUT_SECONDS} seconds. Check its address.")
