"""What every gateway does with a turn: submit it, follow it and show its result."""
