"""Searches catalogs and their reviews."""
