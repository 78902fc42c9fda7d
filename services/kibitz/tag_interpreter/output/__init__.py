"""Puts the parts of a reply in order, and lays them out as Markdown."""
