"""An MCP server that does arithmetic on dates."""

from datetime import date

from mcp.server import MCPServer

server = MCPServer("calendar")


@server.tool()
def weekday(day: date) -> str:
    """The day of the week that a date falls on."""
    return f"{day:%A}"


@server.tool()
def days_between(first: date, last: date) -> int:
    """How many days there are from one date to another."""
    return (last - first).days


if __name__ == "__main__":
    server.run()
