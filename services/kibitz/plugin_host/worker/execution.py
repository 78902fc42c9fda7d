"""Runs a plugin's functions, sync or async, and turns their results into text."""

import asyncio
import inspect
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from pydantic_core import to_json

from kibitz.plugin_host.protocol import MAX_RESULT_CHARACTERS, ToolRequest, ToolSpec

# The host makes the final cut, after it has hidden secrets that a cut could split.
_MAX_CHARACTERS = 4 * MAX_RESULT_CHARACTERS


@dataclass(frozen=True)
class LoadedTool:
    spec: ToolSpec
    answer: Callable[[ToolRequest], object]


@cache
def background_loop() -> asyncio.AbstractEventLoop:
    """It runs between requests too, so that a plugin's connections and tasks live on."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


def resolved(result: Any) -> Any:
    if inspect.iscoroutine(result):
        return asyncio.run_coroutine_threadsafe(result, background_loop()).result()
    return result


def as_text(result: object) -> str:
    if result is None:
        return ""
    text = result if isinstance(result, str) else to_json(result, fallback=str).decode()
    return text[:_MAX_CHARACTERS].encode(errors="replace").decode()
