"""The decorators and classes that declare a plugin. A decorated function stays plain, so tests can call it."""

from collections.abc import Callable
from typing import Any, Literal, TypeVar, get_args

from pydantic import BaseModel, ConfigDict

from kibitz.shared.platform.errors import KibitzError

Event = Literal[
    "connected", "greeted", "message", "replied", "disconnected", "model_changed", "enabled", "disabled", "forgotten"
]
Function = TypeVar("Function", bound=Callable[..., Any])

ENTRY_POINTS = "kibitz.plugins"
BUILT_IN = ("web_search", "read_page", "places", "ask_file", "make_image")
"""A manifest names these, and the plugins installed under `ENTRY_POINTS`, without a path."""
IS_TOOL = "__kibitz_tool__"
EVENTS = "__kibitz_events__"


class ToolError(KibitzError):
    """A failure of a tool, whose message is given to the model unchanged."""

    code = "tool_error"


class Options(BaseModel):
    """A parameter whose type is a subclass gets what the manifest says under the plugin's name."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


def tool(function: Function) -> Function:
    """Offers the function to the model, which is shown its name, its docstring and its signature."""
    setattr(function, IS_TOOL, True)
    return function


def on(*events: Event) -> Callable[[Function], Function]:
    """Calls the function at those events. Text that it returns goes into the person's prompt."""
    if not events or any(event not in get_args(Event) for event in events):
        raise ToolError(f"`on` takes the names of events: {', '.join(get_args(Event))}.")

    def mark(function: Function) -> Function:
        setattr(function, EVENTS, (*getattr(function, EVENTS, ()), *events))
        return function

    return mark
