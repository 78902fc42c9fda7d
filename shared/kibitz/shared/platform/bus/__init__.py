"""How services reach each other: calls, durable events and best-effort signals."""
