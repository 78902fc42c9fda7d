"""Conducts one turn, and chooses the action."""
