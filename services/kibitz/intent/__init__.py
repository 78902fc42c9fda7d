"""Understands a message: its intents, constraints, items and questions."""
