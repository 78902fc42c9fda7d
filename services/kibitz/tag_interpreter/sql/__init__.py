"""Tables in memory, and read-only queries over them."""
