"""Measures of quality and speed. Nothing here ships."""
