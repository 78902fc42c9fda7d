"""Matching and comparing by amounts."""
