"""What a check is, and what it finds."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Literal, NamedTuple

from kibitz.shared.platform.errors import KibitzError
from kibitz.shared.platform.settings import Settings

PATIENCE_SECONDS = 180


class Finding(NamedTuple):
    level: Literal["ok", "off", "error"]
    text: str
    """Unless all is well, it says what to do."""


Check = Callable[[Settings], Awaitable[Finding]]
"""It may raise a `KibitzError` instead of finding an error."""


async def examine(check: Check, settings: Settings) -> Finding:
    try:
        return await asyncio.wait_for(check(settings), PATIENCE_SECONDS)
    except KibitzError as error:
        return Finding("error", str(error))
    except TimeoutError:
        return Finding("error", f"There was no answer in {PATIENCE_SECONDS} seconds. Check its address.")
