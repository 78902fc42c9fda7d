"""The schema of every service, for both databases. A migration that was released never changes."""
