"""Stored spans, arranged for the terminal and the owner's pages."""
