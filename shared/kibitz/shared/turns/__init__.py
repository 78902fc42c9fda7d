"""What every gateway does with a turn: hand it in, follow it, and show its result."""
