"""Runs manifest actions, plugins and MCP servers."""
