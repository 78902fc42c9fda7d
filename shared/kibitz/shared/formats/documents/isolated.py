"""Reading what a person sent, in a process that can be stopped."""

from collections.abc import Awaitable

from kibitz.shared.platform.errors import InvalidInputError
from kibitz.shared.platform.workers.processes import Result, TooHeavyError


async def naming_the_file(name: str, reading: Awaitable[Result]) -> Result:
    try:
        return await reading
    except TooHeavyError as error:
        raise InvalidInputError(f"{name}: it {error} to read. Split it.") from None
