"""Searches catalogs, their reviews, and documents."""
