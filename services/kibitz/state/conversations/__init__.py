"""Conversations, as the owner and staff read and search them."""
