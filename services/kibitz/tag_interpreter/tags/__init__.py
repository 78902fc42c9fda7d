"""What each tag does."""
