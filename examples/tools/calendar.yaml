# One line makes an MCP server's tools the agent's own.
title: Calendar
description: Counts the days between dates, and names the weekday of any date.
samples: ["Which day of the week is 1 March 2030?"]
prompt: You answer questions about dates with your tools. It is now {now}.
mcp: python calendar_server.py
