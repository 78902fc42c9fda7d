"""What the person types, or pipes in."""

import asyncio
import os
import sys
import threading
from collections.abc import AsyncIterator, Iterable
from contextlib import suppress

from kibitz.gateway.terminal.screen import Screen


async def typed_lines(commands: Iterable[str]) -> AsyncIterator[str]:
    from prompt_toolkit import PromptSession
    from prompt_toolkit.completion import WordCompleter

    completer = WordCompleter(list(commands), sentence=True)
    session: PromptSession[str] = PromptSession(
        [("bold ansigreen", "› ")], completer=completer, complete_while_typing=False, reserve_space_for_menu=0
    )
    while True:
        try:
            if text := (await session.prompt_async(handle_sigint=False)).strip():
                yield text
        except (EOFError, KeyboardInterrupt):
            return


async def piped_lines(screen: Screen) -> AsyncIterator[str]:
    """Echoes each line, so that the output is a transcript."""
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[bytes] = asyncio.Queue()
    # Python aborts if it ends while a thread is reading `sys.stdin` itself.
    pipe = os.fdopen(sys.stdin.fileno(), "rb", closefd=False)

    def read_line() -> None:
        line = pipe.readline()
        with suppress(RuntimeError):  # The chat has ended meanwhile.
            loop.call_soon_threadsafe(lines.put_nowait, line)

    while True:
        # A daemon, because a pool's thread that waits on an open pipe would keep the process from ending.
        threading.Thread(target=read_line, daemon=True).start()
        if not (line := await lines.get()):
            return
        if text := line.decode("utf-8-sig", errors="replace").strip():
            screen.line(f"> {text}")
            yield text
