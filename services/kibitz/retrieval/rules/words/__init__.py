"""Matching by words."""
