"""The MCP client. It is in a worker too, so that a server cannot flood the host."""
