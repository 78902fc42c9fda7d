"""The interface that plugins are written to."""

from kibitz.shared.plugins.base_tool import BaseTool
from kibitz.shared.plugins.context import Context, Excerpt, Upload
from kibitz.shared.plugins.declarations import Options, ToolError, on, tool

__all__ = ["BaseTool", "Context", "Excerpt", "Options", "ToolError", "Upload", "on", "tool"]
