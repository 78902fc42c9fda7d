"""The process that a plugin, a module or an MCP client runs in."""
