"""Parses the tags in a model's output, and escapes them in all other text."""
