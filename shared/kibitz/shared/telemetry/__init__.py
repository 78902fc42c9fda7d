"""One trace a turn, and logs that point into it."""
