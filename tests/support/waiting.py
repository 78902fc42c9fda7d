import asyncio
import inspect


async def until(check, seconds=90):
    """Gives the first true result of `check`, which may be a coroutine function."""
    async with asyncio.timeout(seconds):
        while True:
            result = check()
            if result := await result if inspect.isawaitable(result) else result:
                return result
            await asyncio.sleep(0.02)
