"""Applies the owner's answers and word meanings to a message, and tells which questions ask the same."""
