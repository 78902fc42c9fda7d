"""Reads tags out of a stream, and keeps them out of all other text."""
