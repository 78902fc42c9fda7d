"""Turns what people said into memories and sentiments."""
