"""Reading what a person sent, in a process that can be stopped."""

from collections.abc import Callable

from kibitz.shared.errors import InvalidInputError
from kibitz.shared.workers.processes import Result, TooHeavyError, Worker


async def read_in(worker: Worker, name: str, read: Callable[[], Result]) -> Result:
    try:
        return await worker.run(read)
    except TooHeavyError as error:
        raise InvalidInputError(f"{name}: it {error} to read. Split it.") from None
