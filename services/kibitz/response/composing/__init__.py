"""Composes a reply from metadata, quotes and phrase files, with no model."""
