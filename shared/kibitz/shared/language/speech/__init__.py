"""Which words of a message are someone else's."""
