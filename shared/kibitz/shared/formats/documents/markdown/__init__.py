"""Markdown, in the dialects of site generators, as HTML."""
