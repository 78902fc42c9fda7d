"""Chat commands, defined once for every gateway."""
