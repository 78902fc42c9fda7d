"""Finds entries by their words and their meaning."""
