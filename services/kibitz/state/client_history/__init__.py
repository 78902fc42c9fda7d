"""Chats whose clients resend the whole history with every message."""
