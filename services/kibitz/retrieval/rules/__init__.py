"""Decides which items a conversation allows."""
