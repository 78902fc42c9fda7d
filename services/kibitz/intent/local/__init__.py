"""Reads a message with no language model."""
