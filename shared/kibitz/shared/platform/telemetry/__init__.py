"""One trace a turn, metrics, and logs that point into the trace."""
