"""Native function calls, as opposed to tags."""
