"""The base class of tools written as classes, compatible with ChatBE's."""

from collections.abc import Callable
from typing import Any

from kibitz.shared.plugins.signatures import Signature


class BaseTool:
    name: str
    description: str = ""
    """For the model."""
    user_description: str = ""
    usable_by_bot: bool = True
    disable_all_other_tools: bool = False

    def __init__(self, func: Callable[..., Any] | None = None, **kwargs: Any) -> None:
        self.func = func or self._run
        self._signature = Signature(self.func, refuses_others=False)
        self.args = self._signature.schema()
        """The JSON Schema of the arguments, which a subclass may go on to edit."""

    def on_enable(self, *args: Any, **kwargs: Any) -> Any:
        """Called when a person switches the tool on."""

    def on_disable(self, *args: Any, **kwargs: Any) -> Any:
        """Called when a person switches the tool off."""

    def run(self, tool_input: dict[str, Any]) -> Any:
        return self.func(**self._signature.arguments(tool_input))

    def _run(self, *args: Any, **kwargs: Any) -> Any:
        """Called when the model uses the tool."""
