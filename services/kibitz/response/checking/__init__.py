"""Decides which of a model's sentences a person may see."""
