"""Messages that are stored, and so may only grow."""
